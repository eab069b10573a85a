"""Whether the robot can reach anything. While it cannot, silence says nothing about a server."""

from dataclasses import dataclass, replace

from otsing.frontier import freshness, records
from otsing.model.clock import HOUR, is_future
from otsing.model.host_record import IDLE_HOSTS, HostRecord
from otsing.model.row import Row
from otsing.model.url_record import Cause, UrlRecord, UrlState, host_queue
from otsing.storage.rows import Rows

# A clock that is far off fails every certificate, and so does a captive portal.
NO_ANSWER = (Cause.DNS, Cause.CONNECTION, Cause.TIMEOUT, Cause.TLS, Cause.BROKEN)

_ID = "main"
_RECENT_SECONDS = 15 * 60
_HOSTS_LOOKED_AT = 20
_WITNESSES = 2


@dataclass(frozen=True)
class Network(Row):
    kind = "network"

    answered_at: float = 0  # by any server; it may lag by a third of `_RECENT_SECONDS`
    silent_since: float = 0  # a request failed then, with no recent answer and none since
    probed_at: float = 0
    restored_at: float = 0  # the end of the last outage

    def is_up(self, now: float) -> bool:
        return abs(now - self.answered_at) < _RECENT_SECONDS

    def is_down(self, now: float) -> bool:
        """Other hosts have had the time to answer."""
        return 0 < self.silent_since < now - _RECENT_SECONDS


def read(rows: Rows) -> Network:
    return rows.get(Network, _ID) or Network()


def note_answer(rows: Rows, now: float) -> None:
    def answered(old: Network | None) -> Network:
        old = old or Network()
        if abs(now - old.answered_at) < _RECENT_SECONDS / 3:
            return old
        is_restored = old.is_down(now) or is_future(old.restored_at, now)
        return Network(answered_at=now, restored_at=now if is_restored else old.restored_at)

    rows.change(Network, _ID, answered)


def note_silence(rows: Rows, host: str, now: float) -> bool:
    """If nothing has answered of late, make a few other hosts' pages due. True if it did."""

    def silent(old: Network | None) -> Network:
        old = old or Network()
        if old.is_up(now) or abs(now - old.probed_at) < HOUR:
            return old
        return replace(old, silent_since=min(old.silent_since or now, now), probed_at=now)

    old, new = rows.update_many(Network, {_ID: silent})[_ID]
    if new == old:
        return False
    probes = dict.fromkeys(_witnesses(rows, host), lambda x: x and freshness.due_now(x))
    return bool(records.change(rows, probes, now))


def _witnesses(rows: Rows, failing: str) -> list[str]:
    """The ids of the pages that are next due on hosts which answered when last asked."""
    idle, _ = rows.query(HostRecord, IDLE_HOSTS, limit=_HOSTS_LOOKED_AT)
    well = [x.name for x in idle if x.name != failing and x.pages and not x.unanswered]
    state = UrlState.SCHEDULED
    return [
        record.id
        for name in well[:_WITNESSES]
        for record in rows.query(
            UrlRecord, host_queue(name), after=state, before=state.end, limit=1
        )[0]
    ]
