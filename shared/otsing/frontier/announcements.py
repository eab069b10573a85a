"""The URLs that sites have announced by IndexNow, until their host's fetcher takes them.

Anyone can send an announcement, so each key has a bounded share of its host's inbox, and unknown
keys can use up nothing that a verified one needs.
"""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from typing import NamedTuple

from otsing.model.chunking import chunks
from otsing.model.clock import DAY
from otsing.model.host_record import HostRecord
from otsing.model.indexnow import MAX_URLS, Announcement, Key
from otsing.model.row import Row
from otsing.storage.rows import Rows

MAX_TRIES = 5  # of a host's unknown keys, in `TRYING_SECONDS`
TRYING_SECONDS = 600

_URLS_A_PART = 100  # of the longest kind fit in a row
_MAX_PARTS, _MAX_UNVERIFIED_PARTS = 1000, MAX_URLS // _URLS_A_PART  # that wait under one key
_MAX_KEYS = 10  # verified ones, of one host


@dataclass(frozen=True)
class Announced(Row):
    """A part of an announcement."""

    kind = "announced"

    key: Key
    urls: tuple[str, ...]
    at: float


class WrongKey(NamedTuple):
    id: str
    location: str
    fault: str


@dataclass(frozen=True)
class Inbox(Row):
    """The row's id is the host. Keys are named by `Key.id`."""

    kind = "inbox"

    waiting: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # `Announced` ids, by key
    verified: Mapping[str, float] = field(default_factory=dict)  # when each key's file was read
    tries: tuple[float, ...] = ()  # when the latest unknown keys came
    wrong: WrongKey | None = None  # the latest

    def needs_check(self, key: str, now: float) -> bool:
        """A verified key's file is read again daily, so that removing the file revokes it."""
        return key not in self.verified or abs(now - self.verified[key]) > DAY

    def next_part(self) -> str | None:
        keys = sorted(self.waiting, key=lambda key: key not in self.verified)
        return self.waiting[keys[0]][0] if keys else None


def receive(rows: Rows, announcement: Announcement, now: float) -> HTTPStatus:
    """The status depends on the key alone, and never on what is known of a URL."""
    name, key, every = announcement.host, announcement.key, announcement.urls
    if not (host := rows.get(HostRecord, name)) or host.robots_only:
        return HTTPStatus.ACCEPTED
    parts = {
        uuid.uuid4().hex[:16]: Announced(key, tuple(part), now)
        for part in chunks(every, _URLS_A_PART)
    }
    added = partial(_with_parts, key.id, tuple(parts), now)
    seen = read(rows, name)
    if added(seen) != seen:
        rows.put_missing(Announced, parts)
        old, new = rows.update_many(Inbox, {name: lambda old: added(old or Inbox())})[name]
        if new != old:
            flag(rows, name, now)
            return HTTPStatus.OK if key.id in seen.verified else HTTPStatus.ACCEPTED
        rows.change_many(Announced, dict.fromkeys(parts, lambda _: None))
    is_wrong = seen.wrong and seen.wrong.id == key.id
    return HTTPStatus.FORBIDDEN if is_wrong else HTTPStatus.TOO_MANY_REQUESTS


def read(rows: Rows, host: str) -> Inbox:
    return rows.get(Inbox, host) or Inbox()


def flag(rows: Rows, host: str, now: float) -> None:
    """Have the host's next batch look in its inbox, and have one sent if none is on its way."""

    def flagged(old: HostRecord | None) -> HostRecord | None:
        return old and replace(old.woken(now), has_announcements=True)

    rows.change(HostRecord, host, flagged)


def unflag(rows: Rows, host: str, now: float) -> None:
    """The inbox is read afterwards, in case an announcement has just come."""
    rows.change(HostRecord, host, lambda old: old and replace(old, has_announcements=False))
    if read(rows, host).waiting:
        flag(rows, host, now)


def verify(rows: Rows, host: str, key: Key, now: float) -> None:
    def change(old: Inbox) -> Inbox:
        latest = sorted({**old.verified, key.id: now}.items(), key=lambda pair: pair[1])
        return replace(old, verified=dict(latest[-_MAX_KEYS:]), wrong=None)

    _change(rows, host, change)


def refuse(rows: Rows, host: str, key: Key, fault: str) -> None:
    """Forget a key, with all that waits under it."""

    def change(old: Inbox) -> Inbox:
        verified = {id: at for id, at in old.verified.items() if id != key.id}
        return replace(old, verified=verified, wrong=WrongKey(key.id, key.location, fault))

    _change(rows, host, change)
    remove(rows, host, read(rows, host).waiting.get(key.id, ()))


def remove(rows: Rows, host: str, parts: tuple[str, ...]) -> None:
    def change(old: Inbox) -> Inbox:
        left = {key: tuple(x for x in ids if x not in parts) for key, ids in old.waiting.items()}
        return replace(old, waiting={key: ids for key, ids in left.items() if ids})

    rows.change_many(Announced, dict.fromkeys(parts, lambda _: None))
    _change(rows, host, change)


def _change(rows: Rows, host: str, change: Callable[[Inbox], Inbox]) -> None:
    rows.change(Inbox, host, lambda old: change(old or Inbox()))


def _with_parts(key: str, parts: tuple[str, ...], now: float, inbox: Inbox) -> Inbox:
    """Unchanged if there is no room for them."""
    ids, tries = (*inbox.waiting.get(key, ()), *parts), inbox.tries
    if len(ids) > (_MAX_PARTS if key in inbox.verified else _MAX_UNVERIFIED_PARTS):
        return inbox
    if key not in inbox.verified and key not in inbox.waiting:
        tries = (*(at for at in tries if abs(now - at) < TRYING_SECONDS), now)
        unchecked = inbox.waiting.keys() - inbox.verified.keys()
        if len(tries) > MAX_TRIES or len(unchecked) >= MAX_TRIES:
            return inbox
    return replace(inbox, waiting={**inbox.waiting, key: ids}, tries=tries)
