"""Telling duplicates by their fingerprints: BITS of the text in hex, then a hash of the title."""

from collections.abc import Iterator, Sequence

BITS = 128
_DIGITS = BITS // 4
_DUPLICATE = 2  # bits in which long duplicates may differ, whatever their titles
_NEAR_DUPLICATE = 7  # and with the same title: about 90% of the text is the same
_AGREEING = 40  # bits in which sketches may differ: over half of each text is in the other
# Of eight parts, near-duplicates are equal in one at least. Only those are compared.
_BANDS = [slice(_DIGITS), *(slice(at, at + _DIGITS // 8) for at in range(0, _DIGITS, _DIGITS // 8))]


def of_text(fingerprint: str) -> str:
    """The start of a fingerprint, which duplicates share even under different titles."""
    return fingerprint[:_DIGITS]


def alike(fingerprints: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of pairs of duplicates, in linear time: enough to join each set of them."""
    for band in _BANDS:
        bands = [each[band] for each in fingerprints]
        latest: dict[str, int] = {}
        for place, value in enumerate(bands if len(set(bands)) < len(bands) else ()):
            if value in latest and _are_duplicates(
                fingerprints[place], fingerprints[latest[value]]
            ):
                yield latest[value], place
            latest[value] = place


def agree(sketch: str, other: str) -> bool:
    """Whether two texts are alike enough to believe a canonical link between them.

    A page has no sketch if it has next to no text, or was indexed before format 3. Between two
    such pages nothing speaks against the link.
    """
    if not sketch or not other:
        return sketch == other
    return (int(sketch, 16) ^ int(other, 16)).bit_count() <= _AGREEING


def _are_duplicates(one: str, other: str) -> bool:
    if not one:
        return False
    allowed = _NEAR_DUPLICATE if one[_DIGITS:] == other[_DIGITS:] else _DUPLICATE
    return (int(of_text(one), 16) ^ int(of_text(other), 16)).bit_count() <= allowed
