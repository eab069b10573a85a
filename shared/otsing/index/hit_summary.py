"""All that folding needs of a page, as one binary value.

A search reads this for a thousand pages, and OpenSearch hands over one such value in a fraction
of the time that it takes to look up several keywords.
"""

from binascii import a2b_base64, b2a_base64


def write(url: str, fingerprint: str, canonical: str, rank: int) -> str:
    return b2a_base64(f"{url}\n{fingerprint}\n{canonical}\n{rank}".encode(), newline=False).decode()


def read(card: str) -> tuple[str, str, str, int]:
    url, fingerprint, canonical, rank = a2b_base64(card + "==").decode().split("\n")
    return url, fingerprint, canonical, int(rank)
