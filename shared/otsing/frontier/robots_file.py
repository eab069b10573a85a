"""The robots.txt files in the bucket, each parsed once a process."""

import hashlib
from collections.abc import Collection
from contextlib import suppress

from otsing.connections import Connections
from otsing.frontier.robots_record import RobotsRecord
from otsing.model import urls
from otsing.parse import robots
from otsing.storage import Bucket

_REMEMBERED = 4096
_parsed: dict[tuple[str, str], robots.Rules] = {}  # by the file's digest and the robot's name


class Lost(Exception):
    """The table names a robots.txt that the bucket does not hold."""


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:16] if body else ""


def rules(bucket: Bucket, record: RobotsRecord, name: str) -> robots.Rules:
    if not (found := _parsed.get((record.digest, name))):
        body = bucket.get(record.key) if record.digest else b""
        if body is None:
            raise Lost(record.key)
        if len(_parsed) >= _REMEMBERED:
            _parsed.clear()
        found = robots.parse(body, name)
        if digest(body) == record.digest:  # else it has just been replaced
            _parsed[record.digest, name] = found
    return found


def disallowed(connections: Connections, name: str, asked: Collection[str]) -> set[str]:
    """Those of these URLs that a fresh file is known to forbid. Nothing is fetched."""
    by_origin = {}
    records = connections.rows.get_many(RobotsRecord, {urls.origin(url) for url in asked})
    for origin, record in records.items():
        if record.digest and record.is_fresh(connections.clock.now()):
            with suppress(Lost):
                by_origin[origin] = rules(connections.bucket, record, name)
    return {
        url for url in asked if (its := by_origin.get(urls.origin(url))) and not its.allows(url)
    }
