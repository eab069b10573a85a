"""Makes the fingerprints that `fingerprints.alike` compares: one-bit minimum hashes of triples.

Two texts that share the part J of their word triples differ in about 64 * (1 - J) bits. See Li and
König, "b-bit minwise hashing", and Li, Owen and Zhang, "One permutation hashing".
"""

from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from otsing.analysis.fingerprints import BITS

_TINY = 5  # words; a shorter text says too little to have a sketch
_SHORT = 40  # words; a shorter text is a duplicate only word for word
_LONG = 150  # words; a shorter text may be a site's standard notice, so the title must agree
_BINS = np.arange(BITS, dtype=np.uint64)
_EMPTY = np.uint64(2**64 - 1)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Hashes(NamedTuple):
    """Both are "" for a page that has no text to tell it by. Their forms are stored."""

    fingerprint: str = ""  # for `fingerprints.alike`
    sketch: str = ""  # for `fingerprints.agree`: of word pairs, whatever the title and the length


def hashes(title: str, text: str) -> Hashes:
    words = text.lower().encode(errors="replace").split()
    if not words:
        return Hashes()
    name = crc32(title.lower().encode(errors="replace"))
    each = np.fromiter(map(crc32, words), np.uint64, len(words))
    pairs = _mixed(each[:-1] << 32 | each[1:])
    if len(words) < _SHORT:
        digest = blake2b(b"%d %s" % (name, b" ".join(words)), digest_size=BITS // 8).digest()
        shingles = np.concatenate((pairs, _mixed(each)))  # so few pairs alone would say little
    else:
        digest = _minimum_hashes(_mixed(pairs[:-1] ^ each[2:]), name if len(words) < _LONG else 0)
        shingles = pairs
    sketch = _minimum_hashes(shingles).hex() if len(words) >= _TINY else ""
    return Hashes(f"{digest.hex()}{name:08x}", sketch)


def fingerprint(title: str, text: str) -> str:
    return hashes(title, text).fingerprint


def _minimum_hashes(shingles: NDArray[np.integer], salt: int = 0) -> bytes:
    least = np.full(BITS, _EMPTY)
    np.minimum.at(least, shingles % BITS, shingles)
    filled = np.flatnonzero(least != _EMPTY)
    least = least[filled[filled.searchsorted(_BINS) % len(filled)]]  # an empty bin borrows
    return np.packbits(_mixed(least ^ _BINS ^ salt * BITS) & 1).tobytes()


def _mixed(values: NDArray[np.integer]) -> NDArray[np.integer]:
    """Every bit of a value moves every bit of its result."""
    for _ in range(2):
        values = (values ^ values >> 32) * _GOLDEN_RATIO
    return values ^ values >> 32
