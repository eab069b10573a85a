"""Names and texts as numbers, which SQL joins and counts faster."""

import hashlib


def number(*names: object) -> int:
    """A signed 64-bit hash."""
    data = "\0".join(map(str, names)).encode(errors="replace")
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True)


def small_number(text: str) -> int:
    """A 48-bit hash, so that a sum of thousands still fits a `bigint`."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=6).digest())
