"""The pages, prefixes and sites that the operator has blocked."""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from otsing.model import urls
from otsing.model.gate import Blocks, Gate
from otsing.model.row import IndexKey, Row
from otsing.model.settings import Settings
from otsing.storage import Table
from otsing.storage.rows import Change, Rows

PARTITION = "blocks"

_LOG_ID = "main"
_LOGGED_IDS = 100
_MAX_SORT_KEY = 1024  # DynamoDB's limit, in bytes
_LISTED_AT_ONCE = 10_000
_REREAD_SECONDS = 60  # for a writer that was killed before it could log its change


@dataclass(frozen=True)
class Block(Row):
    kind = "block"

    target: str  # a URL, or a site
    at: float = 0
    prefixes: tuple[str, ...] = ()  # those that are blocked on a site
    only_prefixes: bool = False  # the rest of the site is not blocked

    @property
    def id(self) -> str:
        return urls.page_id(self.target) if "/" in self.target else self.target

    @property
    def targets(self) -> list[str]:
        """As `Blocks.of` takes them."""
        prefixes = [f"{prefix}*" for prefix in self.prefixes]
        return prefixes if self.only_prefixes else [self.target, *prefixes]

    def index_key(self) -> IndexKey:
        """A page is listed under its URL, so that listing the blocks need not read their rows."""
        fits = len(self.target) <= _MAX_SORT_KEY
        return IndexKey(PARTITION, self.target if fits else self.id)


@dataclass(frozen=True)
class BlockLog(Row):
    """Changes with the blocks, so that one read tells whether they have."""

    kind = "block-log"

    changes: int = 0
    latest: tuple[str, ...] = ()  # ids of rows, which the table's lagging index may not list yet


class _Read(NamedTuple):
    log: BlockLog
    at: float
    blocks: Blocks


_last_read: WeakKeyDictionary[Table, _Read] = WeakKeyDictionary()


def gate(rows: Rows, settings: Settings) -> Gate:
    return Gate(settings.logins, in_force(rows))


def blocked(rows: Rows, asked: Collection[str]) -> set[str]:
    """Those of these URLs that are blocked: themselves, by a prefix or with their site."""
    return set(filter(in_force(rows).covers, asked)) if asked else set()


def in_force(rows: Rows) -> Blocks:
    """All the blocks. While they do not change, this costs one read of a small row."""
    log, now, last = _log(rows), time.monotonic(), _last_read.get(rows.table)
    if last is None or last.log != log or now - last.at > _REREAD_SECONDS:
        found = Blocks.of(targets(rows))
        kept = last.blocks if last and last.blocks == found else found  # quick to compare again
        last = _last_read[rows.table] = _Read(log, now, kept)
    return last.blocks


def targets(rows: Rows) -> Iterator[str]:
    """What is blocked, as it was stored. Twins may each be there."""
    latest = set(_log(rows).latest)
    unread, after = set(latest), ""
    while True:
        entries = rows.table.query(PARTITION, after=after, limit=_LISTED_AT_ONCE)
        for key, sort_key in entries:
            id = key.partition(":")[2]
            if "/" in sort_key and id not in latest:
                yield sort_key
            else:
                unread.add(id)
        if len(entries) < _LISTED_AT_ONCE:
            break
        after = entries[-1].sort_key
    for row in rows.get_many(Block, unread).values():
        yield from row.targets


def change(rows: Rows, changes: Mapping[str, Change[Block]]) -> bool:
    """The only way to write blocks. Returns whether any of these rows changed."""
    changed = [id for id, (old, new) in rows.update_many(Block, changes).items() if old != new]

    def logged(log: BlockLog | None) -> BlockLog:
        log = log or BlockLog()
        return BlockLog(log.changes + 1, (*log.latest, *changed)[-_LOGGED_IDS:])

    if changed:
        rows.change(BlockLog, _LOG_ID, logged)
    return bool(changed)


def _log(rows: Rows) -> BlockLog:
    return rows.get(BlockLog, _LOG_ID) or BlockLog()
