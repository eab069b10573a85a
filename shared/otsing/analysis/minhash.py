"""Makes the fingerprints that `fingerprints.alike` compares: one-bit minimum hashes of triples.

Two texts that share the part J of their word triples differ in about 64 * (1 - J) bits. See Li and
König, "b-bit minwise hashing", and Li, Owen and Zhang, "One permutation hashing".
"""

from hashlib import blake2b
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from otsing.analysis.fingerprints import BITS

_SHORT = 40  # words; a shorter text is a duplicate only word for word
_LONG = 150  # words; a shorter text may be a site's standard notice, so the title must agree
_BINS = np.arange(BITS, dtype=np.uint64)
_EMPTY = np.uint64(2**64 - 1)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def fingerprint(title: str, text: str) -> str:
    """A page's fingerprint, or "" if it has no text to tell it by. This form is stored."""
    words = text.lower().encode(errors="replace").split()
    if not words:
        return ""
    name = crc32(title.lower().encode(errors="replace"))
    if len(words) < _SHORT:
        digest = blake2b(b"%d %s" % (name, b" ".join(words)), digest_size=BITS // 8).digest()
    else:
        digest = _minimum_hashes(words, salt=name if len(words) < _LONG else 0)
    return f"{digest.hex()}{name:08x}"


def _minimum_hashes(words: list[bytes], salt: int) -> bytes:
    each = np.fromiter(map(crc32, words), np.uint64, len(words))
    triples = _mixed(_mixed(each[:-2] << 32 | each[1:-1]) ^ each[2:])
    least = np.full(BITS, _EMPTY)
    np.minimum.at(least, triples % BITS, triples)
    filled = np.flatnonzero(least != _EMPTY)
    least = least[filled[filled.searchsorted(_BINS) % len(filled)]]  # an empty bin borrows
    return np.packbits(_mixed(least ^ _BINS ^ salt * BITS) & 1).tobytes()


def _mixed(values: NDArray[np.integer]) -> NDArray[np.integer]:
    """Every bit of a value moves every bit of its result."""
    for _ in range(2):
        values = (values ^ values >> 32) * _GOLDEN_RATIO
    return values ^ values >> 32
