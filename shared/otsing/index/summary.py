"""All that ordering and folding the results need of a page, as one binary value.

OpenSearch hands over one such value in a fraction of the time that several keywords take.
"""

from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from typing import NamedTuple

from pydantic_core import from_json, to_json


class Summary(NamedTuple):
    url: str
    site: str
    group: int = 0  # `fields.GROUP`
    series: int = 0  # `fields.SERIES`
    edition_place: int = 0  # its `standing.places`
    copy_place: int = 0
    edition_names: Sequence[str] = ()
    rank: int = 0
    language: str = ""  # of the text, as detected
    claimed_language: str = ""  # what the page's hreflang link or its address says
    date: int | None = None  # `fields.DATE`, in seconds since 1970


def pack(summary: Summary) -> str:
    return b2a_base64(to_json(tuple(summary)), newline=False).decode()


def unpack(stored: str) -> Summary:
    return Summary._make(from_json(a2b_base64(stored + "==")))  # OpenSearch leaves the padding off
