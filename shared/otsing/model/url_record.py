"""What the table knows of one URL, kept under its page id and listed in its host's lane."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from otsing.model import urls
from otsing.model.clock import DAY, HOUR
from otsing.model.row import Position, Row, time_place

FULL_ALLOWANCE = 1000.0
UNKNOWN_COPY = "?"  # a digest for a copy that may be there, and that no visit will match


class Shelf(StrEnum):
    """The parts of a host's lane."""

    AGAIN = "a"  # due now, by request: in crawl order
    NEW = "n"  # never visited: in crawl order
    TIMED = "t"  # by the time of the next visit
    PARKED = "z"  # out of scope or blocked

    @property
    def end(self) -> str:
        return self + "~"


@dataclass(frozen=True)
class UrlRecord(Row):
    kind = "url"

    url: str
    shelf: Shelf = Shelf.NEW
    due_at: float = 0  # on the timed shelf

    # How it was found, and its standing in the crawl order.
    priority: str = ""  # the lowest goes first
    depth: int = 0
    found_at: float = 0  # when the page that links to it was fetched
    link_number: int = 0
    score: float = 0
    linkers: str = ""  # marks of the pages that have added to the score
    hops: int = 0  # redirects that led here
    seed: bool = False
    allowance: float = FULL_ALLOWANCE  # see traps.py
    parent_gist: str = ""

    # The last visit.
    visited_at: float = 0
    cause: str = ""  # why it gave no page; empty if it did
    detail: str = ""
    moved_to: str = ""
    unannounced: bool = False  # the link log has yet to hear of a change to moved_to
    interval: float = 0  # seconds between visits, learnt from how often it changes
    attempts: int = 0  # of a visit that is not over
    failures: int = 0  # visits in a row
    failing_since: float = 0

    # The copy.
    digest: str = ""  # empty if none is stored
    refused: str = ""  # the digest of content that was not worth keeping
    size: int = 0
    confirmed_at: float = 0  # when the server last gave or vouched for it
    etag: str = ""
    last_modified: str = ""

    @cached_property
    def id(self) -> str:
        return urls.page_id(self.url)

    @property
    def host(self) -> str:
        return urls.host(self.url)

    @property
    def stored(self) -> bool:
        return bool(self.digest)

    def is_due(self, now: float) -> bool:
        return self.due_at <= now if self.shelf is Shelf.TIMED else self.shelf is not Shelf.PARKED

    def position(self) -> Position:
        order = {Shelf.TIMED: time_place(self.due_at), Shelf.PARKED: ""}
        place = order.get(self.shelf, self.priority)
        return Position(lane(self.host), f"{self.shelf}{place} {self.id[:12]}")

    def tallies(self) -> Mapping[str, int]:
        """All that `status` reports, so that it never has to count rows."""
        tallies = {"known": 1}
        if self.shelf is not Shelf.PARKED:
            hour = math.ceil(self.due_at / HOUR) if self.shelf is Shelf.TIMED else 0
            tallies[f"due:{hour}"] = 1
        if self.stored:
            tallies |= {"stored": 1, "bytes": self.size, f"day:{int(self.confirmed_at // DAY)}": 1}
        if self.cause:
            tallies[f"cause:{self.cause}"] = 1
        return tallies


def lane(host: str) -> str:
    return f"urls:{host}"
