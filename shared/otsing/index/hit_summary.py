"""All that ordering and collapsing the results need of a page, as one binary value.

A search reads this for a thousand pages, and OpenSearch hands over one such value in a fraction
of the time that it takes to look up several keywords.
"""

from binascii import a2b_base64, b2a_base64
from typing import NamedTuple

_SINCE_FORMAT_3 = ("", "", "", "")  # in place of the lines that an older summary lacks


class HitSummary(NamedTuple):
    url: str
    fingerprint: str = ""
    canonical: str = ""
    rank: int = 0
    language: str = ""  # of the text, as detected
    claimed_language: str = ""  # what the page's hreflang link or its address says
    date: int | None = None  # `fields.DATE`, in seconds since 1970
    sketch: str = ""  # tells whether a canonical link joins texts that agree


def write(summary: HitSummary) -> str:
    lines = "\n".join("" if value is None else str(value) for value in summary)
    return b2a_base64(lines.encode(), newline=False).decode()


def read(stored: str) -> HitSummary:
    url, fingerprint, canonical, rank, *rest = a2b_base64(stored + "==").decode().split("\n")
    language, claimed, date, sketch = (*rest, *_SINCE_FORMAT_3)[: len(_SINCE_FORMAT_3)]
    return HitSummary(
        url,
        fingerprint,
        canonical,
        int(rank),
        language,
        claimed,
        int(date) if date else None,
        sketch,
    )
