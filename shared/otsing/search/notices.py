"""What an answer may say about how it came to be. The texts are fixed, to be translatable."""

from enum import StrEnum

from otsing.search.limits import DEPTH


class Notice(StrEnum):
    UNQUOTED = "The phrase was not found, so it was searched for without its quotes."
    TOO_DEEP = f"Only the first {DEPTH:,} results can be shown; narrow the query to see others."
