"""Fingerprints of texts, alike when the texts are: 128 one-bit minimum hashes of word triples.

Two texts that share the part J of their triples differ in about 64 * (1 - J) bits. See Li and
König, "b-bit minwise hashing", and Li, Owen and Zhang, "One permutation hashing".
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from zlib import crc32

_BITS = 128
_DIGITS = _BITS // 4
_ENOUGH = 6 * _BITS  # of the least hashes, to leave hardly a bin empty
_SHORT = 40  # words; a shorter text is a copy only word for word
_LONG = 150  # words; a shorter text may be a site's standard notice, so the title must agree
_COPY = 2  # bits in which long copies may differ, whatever their titles
_NEAR_COPY = 7  # and with the same title: about 90% of the text is the same
# Of eight parts, near-copies are equal in one at least. Only pages that share one are compared.
_BANDS = [slice(_DIGITS), *(slice(at, at + _DIGITS // 8) for at in range(0, _DIGITS, _DIGITS // 8))]


def fingerprint(title: str, text: str) -> str:
    """A page's fingerprint, or "" if it has no text to tell it by. This form is stored."""
    words = text.lower().encode(errors="replace").split()
    if not words:
        return ""
    name = crc32(title.lower().encode(errors="replace"))
    if len(words) < _SHORT:
        digest = blake2b(b"%d %s" % (name, b" ".join(words)), digest_size=_BITS // 8).hexdigest()
    else:
        digest = _minimum_hashes(words, salt=name if len(words) < _LONG else 0)
    return f"{digest}{name:08x}"


def of_text(fingerprint: str) -> str:
    """The start of a fingerprint, which copies share even under different titles."""
    return fingerprint[:_DIGITS]


def _minimum_hashes(words: list[bytes], salt: int) -> str:
    triples = map(b" ".join, zip(words, words[1:], words[2:], strict=False))
    ceiling = 2**32 * _ENOUGH // len(words)  # spares sorting the rest
    hashes = sorted([value for value in map(crc32, triples) if value < ceiling])
    least = {value % _BITS: value for value in reversed(hashes or [crc32(b" ".join(words))])}
    filled, bits = sorted(least), 0
    for place in range(_BITS):
        value = least[filled[bisect_left(filled, place) % len(filled)]]  # an empty bin borrows
        bit = blake2b(b"%d %d %d" % (salt, place, value), digest_size=1).digest()[0] & 1
        bits = bits << 1 | bit
    return f"{bits:032x}"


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
