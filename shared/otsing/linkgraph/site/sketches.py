"""How alike two texts are, by one-bit minimum hashes of their 16-byte stretches.

Bytes need no knowledge of a language's words. See Li and König, "b-bit minwise hashing", and Li,
Owen and Zhang, "One permutation hashing".
"""

import numpy as np
from numpy.typing import NDArray

_BITS = 256
_SHINGLE = 16  # bytes
_MOST_SHINGLES = 32 * _BITS  # of a long text, only about so many of the least can be a bin's least
_BINS = np.arange(_BITS, dtype=np.uint64)
_EMPTY = 2**64 - 1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_LAYOUT = bytes.maketrans(b"123456789\n\t", b"000000000  ")  # figures are compared apart


def sketch(text: str) -> str:
    """In hex. Empty for a text that is too short to have one."""
    data = text.encode(errors="replace").lower().translate(_LAYOUT)
    if len(data) < _SHINGLE:
        return ""
    halves = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    shingles = _mixed(halves[:-8] * _GOLDEN_RATIO ^ halves[8:])
    if len(shingles) > _MOST_SHINGLES:
        least_ones = shingles[shingles < _EMPTY // len(shingles) * _MOST_SHINGLES]
        shingles = least_ones if len(least_ones) else shingles
    least = np.full(_BITS, _EMPTY, np.uint64)
    np.minimum.at(least, shingles % _BITS, shingles)
    filled = np.flatnonzero(least != _EMPTY)
    least = least[filled[filled.searchsorted(_BINS) % len(filled)]]  # an empty bin borrows
    return np.packbits(_mixed(least ^ _BINS) & 1).tobytes().hex()


def similarity(one: str, other: str) -> float:
    """About the share of their stretches that two texts have in common (Jaccard's index)."""
    if not (one and other):
        return 0
    return 1 - 2 * (int(one, 16) ^ int(other, 16)).bit_count() / _BITS


def _mixed(values: NDArray[np.integer]) -> NDArray[np.integer]:
    """Every bit of a value moves every bit of its result."""
    for _ in range(2):
        values = (values ^ values >> 32) * _GOLDEN_RATIO
    return values ^ values >> 32
