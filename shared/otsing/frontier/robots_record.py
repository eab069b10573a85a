"""What is known of one origin's robots.txt. The file itself is kept in the bucket."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from otsing.model import urls
from otsing.model.clock import DAY, HOUR
from otsing.model.row import Row
from otsing.storage.rows import Rows

ATTEMPTS = 3  # in quick succession, before the origin's URLs are written off for a while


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
    def key(self) -> str:
        return f"robots/{urls.page_id(self.origin)}"

    def is_fresh(self, now: float) -> bool:
        """RFC 9309 section 2.4 allows a day. A failure is believed for less."""
        if self.next_url or 0 < self.failures < ATTEMPTS:
            return False
        doublings = min(self.failures - ATTEMPTS, 10)
        lifetime = min(300 * 2.0**doublings, HOUR) if self.failures else DAY
        return now < self.checked_at + lifetime


def expire(rows: Rows, hosts: Iterable[str], *, only_failed: bool = False) -> None:
    """Have the next run read these hosts' robots.txt again."""

    def expired(old: RobotsRecord | None) -> RobotsRecord | None:
        if not old or (only_failed and not old.failures):
            return old
        return replace(old, checked_at=0)

    origins = (f"{scheme}://{host}" for host in hosts for scheme in ("http", "https"))
    rows.change_many(RobotsRecord, dict.fromkeys(origins, expired))
