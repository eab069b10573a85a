"""Whether the robot can reach anything. While it cannot, silence says nothing about a server."""

from dataclasses import dataclass, replace

from otsing.frontier import freshness, records
from otsing.model.host_record import HostName, HostRecord
from otsing.model.row import Row
from otsing.model.url_record import Cause, UrlRecord, UrlState, host_queue
from otsing.storage.rows import Rows

# A clock that is far off fails every certificate, and so does a captive portal.
NO_ANSWER = (Cause.DNS, Cause.CONNECTION, Cause.TIMEOUT, Cause.TLS, Cause.BROKEN)

_ID = "main"
_RECENT_SECONDS = 15 * 60
_HOSTS_LOOKED_AT = 100
_WITNESSES = 2


@dataclass(frozen=True)
class Network(Row):
    """It is written only when a server falls silent, and when the next answer comes."""

    kind = "network"

    silent_since: float = 0  # 0 once any server has answered since
    probed_at: float = 0
    answered_at: float = 0  # when the last silence ended
    restored_at: float = 0  # when the last one ended that was long enough for an outage

    def is_up(self, since: float, now: float) -> bool:
        """Whether some server is known to have answered of late, and after `since`."""
        is_recent = abs(now - self.answered_at) < _RECENT_SECONDS
        return not self.silent_since and is_recent and self.answered_at > since

    def is_down(self, now: float) -> bool:
        """Other hosts have had the time to answer."""
        return 0 < self.silent_since < now - _RECENT_SECONDS


def read(rows: Rows) -> Network:
    return rows.get(Network, _ID) or Network()


def note_answer(rows: Rows, now: float) -> None:
    def answered(old: Network | None) -> Network | None:
        if not (old and old.silent_since):
            return old
        return Network(
            answered_at=now, restored_at=now if old.is_down(now) else min(old.restored_at, now)
        )

    rows.change(Network, _ID, answered)


def probe(rows: Rows, failing: UrlRecord, now: float) -> bool:
    """Try a few other hosts, unless it is known whether they answer. True if any is tried."""

    def silent(old: Network | None) -> Network:
        old = old or Network()
        if old.is_up(failing.visited_at, now) or abs(now - old.probed_at) < _RECENT_SECONDS:
            return old
        return replace(old, silent_since=min(old.silent_since or now, now), probed_at=now)

    old, new = rows.update_many(Network, {_ID: silent})[_ID]
    if new == old:
        return False
    witnesses = _witnesses(rows, failing.host)
    state = UrlState.SCHEDULED
    for host in witnesses:
        next_due, _ = rows.query(
            UrlRecord, host_queue(host), after=state, before=state.end, limit=1
        )
        records.change(
            rows, {x.id: lambda old: old and freshness.due_now(old) for x in next_due}, now
        )
    return bool(witnesses)


def _witnesses(rows: Rows, failing: str) -> list[str]:
    """Other hosts with pages, those that answered last first."""
    names = [x.sort_key for x in rows.table.query(HostName.PARTITION, limit=_HOSTS_LOOKED_AT)]
    others = [x for x in rows.get_many(HostRecord, names).values() if x.pages and x.name != failing]
    others.sort(key=lambda host: (host.unanswered > 0, -host.answered_at))
    return [host.name for host in others[:_WITNESSES]]
