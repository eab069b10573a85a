"""Each origin's robots.txt: a row that says how it was fetched, and the file in the bucket."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from otsing.model import urls
from otsing.model.clock import DAY, HOUR, is_future
from otsing.model.row import Row
from otsing.parse import robots
from otsing.storage import Bucket
from otsing.storage.rows import Rows

ATTEMPTS = 3  # in quick succession, before the origin's due URLs count as failed
_CACHED = 4096  # parsed files


@dataclass(frozen=True)
class RobotsRecord(Row):
    kind = "robots"

    origin: str
    checked_at: float = 0
    digest: str = ""  # of the file; empty if there is none
    failures: int = 0  # in a row; while there are any, nothing may be fetched
    cause: str = ""
    detail: str = ""
    next_url: str = ""  # where a redirect has led, until that is fetched
    hops: int = 0

    @property
    def url(self) -> str:
        return f"{self.origin}/robots.txt"

    def is_fresh(self, now: float) -> bool:
        """RFC 9309 section 2.4 allows a day. A failure is believed for less."""
        if self.next_url or 0 < self.failures < ATTEMPTS:
            return False
        doublings = min(self.failures - ATTEMPTS, 10)
        lifetime = min(300 * 2.0**doublings, HOUR) if self.failures else DAY
        return now < self.checked_at + lifetime and not is_future(self.checked_at, now)


class MissingRobotsFile(Exception):
    """A row names a robots.txt that the bucket does not hold."""


class RobotsFiles:
    """The files in the bucket. Each is parsed once for as long as this object lives."""

    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self._parsed: dict[tuple[str, str], robots.Rules] = {}  # by digest and robot name

    def save(self, origin: str, body: bytes) -> str:
        """Returns the file's digest."""
        if self._bucket.get(_key(origin)) != body:  # a read costs a twelfth of a write
            self._bucket.put(_key(origin), body)
        return _digest(body)

    def rules(self, record: RobotsRecord, robot_name: str) -> robots.Rules:
        if not (found := self._parsed.get((record.digest, robot_name))):
            body = self._bucket.get(_key(record.origin)) if record.digest else b""
            if body is None:
                raise MissingRobotsFile(record.origin)
            if len(self._parsed) >= _CACHED:
                self._parsed.clear()
            found = robots.parse(body, robot_name)
            if _digest(body) == record.digest:  # otherwise the file has just been replaced
                self._parsed[record.digest, robot_name] = found
        return found

    def disallowed(
        self, rows: Rows, asked: Collection[str], robot_name: str, now: float
    ) -> set[str]:
        """Those of these URLs that a fresh file is known to forbid. Nothing is fetched."""
        by_origin = {}
        for origin, record in rows.get_many(RobotsRecord, set(map(urls.origin, asked))).items():
            if record.digest and record.is_fresh(now):
                with suppress(MissingRobotsFile):
                    by_origin[origin] = self.rules(record, robot_name)
        return {
            url for url in asked if (its := by_origin.get(urls.origin(url))) and not its.allows(url)
        }

    def sitemaps(self, record: RobotsRecord, robot_name: str) -> list[str]:
        named = self.rules(record, robot_name).sitemaps
        return list(filter(None, (urls.normalise(written, record.url) for written in named)))


def of_host(rows: Rows, host: str) -> Collection[RobotsRecord]:
    return rows.get_many(RobotsRecord, _origins([host])).values()


def expire(rows: Rows, hosts: Iterable[str], *, only_failed: bool = False) -> None:
    """Have the next batch of each of these hosts fetch its robots.txt again."""

    def expired(old: RobotsRecord | None) -> RobotsRecord | None:
        if not old or (only_failed and not old.failures):
            return old
        return replace(old, checked_at=0)

    rows.change_many(RobotsRecord, dict.fromkeys(_origins(hosts), expired))


def _origins(hosts: Iterable[str]) -> list[str]:
    return [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]


def _key(origin: str) -> str:
    return f"robots/{urls.page_id(origin)}"


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:16] if body else ""
