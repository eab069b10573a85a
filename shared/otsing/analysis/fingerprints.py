"""Telling copies by their fingerprints: BITS of the text in hex, then a hash of the title."""

from collections.abc import Iterator, Sequence

BITS = 128
_DIGITS = BITS // 4
_COPY = 2  # bits in which long copies may differ, whatever their titles
_NEAR_COPY = 7  # and with the same title: about 90% of the text is the same
# Of eight parts, near-copies are equal in one at least. Only pages that share one are compared.
_BANDS = [slice(_DIGITS), *(slice(at, at + _DIGITS // 8) for at in range(0, _DIGITS, _DIGITS // 8))]


def of_text(fingerprint: str) -> str:
    """The start of a fingerprint, which copies share even under different titles."""
    return fingerprint[:_DIGITS]


def alike(fingerprints: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of pairs of copies, in linear time: enough pairs to join each set of them."""
    for band in _BANDS:
        keys = [each[band] for each in fingerprints]
        latest: dict[str, int] = {}
        for place, key in enumerate(keys if len(set(keys)) < len(keys) else ()):
            if key in latest and _are_copies(fingerprints[place], fingerprints[latest[key]]):
                yield latest[key], place
            latest[key] = place


def _are_copies(one: str, other: str) -> bool:
    if not one:
        return False
    allowed = _NEAR_COPY if one[_DIGITS:] == other[_DIGITS:] else _COPY
    return (int(of_text(one), 16) ^ int(of_text(other), 16)).bit_count() <= allowed
