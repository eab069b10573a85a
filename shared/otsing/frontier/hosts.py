"""The hosts' rows: which hosts have work, and how many URLs and pages each one has."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from otsing.model import urls
from otsing.model.host_record import ACTIVE_HOSTS, IDLE_HOSTS, Activity, HostName, HostRecord
from otsing.model.row import IndexKey, Row, sortable_time
from otsing.model.url_record import UrlRecord
from otsing.storage.rows import Change, Rows, Update

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

CountChanges = Mapping[str, Counter[str]]  # by host: what to add to `HostRecord.counts`


@dataclass(frozen=True)
class DomainHost(Row):
    """Lists a host under its registered domain, for `crawl.max_hosts_per_domain`."""

    kind = "domain-host"

    name: str
    domain: str

    def index_key(self) -> IndexKey:
        return IndexKey(f"domain:{self.domain}", self.name)


def due(rows: Rows, now: float, limit: int) -> list[HostRecord]:
    """The hosts whose queues should be read now, those that have waited longest first."""
    before = sortable_time(now) + "~"
    found = {
        host.name: host
        for partition in (ACTIVE_HOSTS, IDLE_HOSTS)
        for host in rows.query(HostRecord, partition, before=before, limit=limit)[0]
    }
    return sorted(found.values(), key=lambda host: host.wake_at)[:limit]


def active(rows: Rows) -> Iterator[HostRecord]:
    """The hosts with work that is due, queued or leased."""
    return rows.walk(HostRecord, ACTIVE_HOSTS)


def any_active(rows: Rows) -> bool:
    return bool(rows.table.query(ACTIVE_HOSTS, limit=1))


def any_known(rows: Rows) -> bool:
    return bool(rows.table.query(HostName.PARTITION, limit=1))


def wake(rows: Rows, names: Iterable[str], now: float) -> None:
    """Have the dispatcher read these hosts' queues. Call it after adding the work."""
    update(rows, now, waking=set(names), counts={})


def update(rows: Rows, now: float, *, waking: Collection[str], counts: CountChanges) -> None:
    """Wake some hosts and add to the counts of some, with at most one write for each."""
    counted = {name for name, change in counts.items() if any(change.values())}
    names = {*waking, *counted}
    known = rows.get_many(HostRecord, names)
    new = {name for name in names if name not in known or known[name].robots_only}
    register(rows, new)

    def updated(name: str) -> Change[HostRecord]:
        def change(old: HostRecord | None) -> HostRecord:
            host = (old or HostRecord(name)).with_counts_added(counts.get(name, Counter()), now)
            return replace(host.woken(now) if name in waking else host, robots_only=False)

        return change

    inactive = {name for name, host in known.items() if host.activity is not Activity.ACTIVE}
    rows.change_many(HostRecord, {name: updated(name) for name in new | counted | inactive})


def count_changes(updates: Iterable[Update[UrlRecord]]) -> CountChanges:
    changes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for old, new in updates:
        if old:
            changes[old.host].subtract(old.host_counts())
        if new:
            changes[new.host].update(new.host_counts())
    return changes


def register(rows: Rows, names: Collection[str]) -> None:
    """List new hosts by name and by domain. Call it before writing their `HostRecord`."""
    rows.put_missing(DomainHost, {name: DomainHost(name, domain_of(name)) for name in names})
    rows.put_missing(HostName, {name: HostName(name) for name in names})


def count_in_domain(rows: Rows, domain: str, *, up_to: int) -> int:
    return len(rows.table.query(DomainHost("", domain).index_key().partition, limit=up_to))


def domain_of(host: str) -> str:
    """The registered domain: example.co.uk of a.b.example.co.uk:8080. An IP address is its own."""
    name = urls.host_name(host)
    is_address = name.endswith("]") or name.rpartition(".")[2].isdigit()
    return name if is_address else _public_suffixes().privatesuffix(name) or name


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # loaded only when a new host turns up

    return PublicSuffixList()
