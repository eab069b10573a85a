"""A page's vectors as bytes: the id of their model, and then one signed byte for each number."""

from collections.abc import Iterable

import numpy as np

from otsing.semantic.encoder import Floats


def pack(model: str, vectors: Iterable[Floats]) -> bytes:
    """Only a vector's direction matters, so each is scaled to use the whole range of a byte."""
    scaled = (vector * (127 / max(np.abs(vector).max(), 1e-12)) for vector in vectors)
    return model.encode() + b"".join(each.round().astype(np.int8).tobytes() for each in scaled)


def similarity(model: str, packed: bytes, query: Floats) -> float | None:
    """How like a query a page is, from -1 to 1. None if its vectors are another model's.

    It is the mean of two cosines: the lead's, which says what the page as a whole is about, and the
    best of any passage. By the best alone, long pages would win just for having more passages.
    """
    if not packed.startswith(model.encode()):
        return None
    vectors = np.frombuffer(packed, np.int8, offset=len(model)).astype(np.float32)
    rows = vectors.reshape(-1, len(query))
    cosines = rows @ query / np.sqrt(np.vecdot(rows, rows)).clip(min=1)
    return float(cosines[0] + cosines.max()) / 2
