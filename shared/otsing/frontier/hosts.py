"""The hosts' rows: which hosts have work, and how many URLs and pages each one has."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from otsing.model import urls
from otsing.model.host_record import (
    ACTIVE_HOSTS,
    IDLE_HOSTS,
    SCHEDULED_HOSTS,
    Activity,
    HostName,
    HostRecord,
)
from otsing.model.row import IndexKey, Row, sortable_time
from otsing.model.url_record import UrlRecord
from otsing.storage.rows import Change, Rows, Update

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

MAX_DUE = 5000  # hosts that one round looks at

CountChanges = Mapping[str, Counter[str]]  # by host: what to add to `HostRecord.counts`


@dataclass(frozen=True)
class DomainHost(Row):
    """Lists a host under its registered domain, for `crawl.max_hosts_per_domain`."""

    kind = "domain-host"

    name: str
    domain: str

    def index_key(self) -> IndexKey:
        return IndexKey(f"domain:{self.domain}", self.name)


def due(rows: Rows, now: float) -> list[str]:
    """The hosts whose queues should be read now, those that have waited longest first."""
    before = sortable_time(now) + "~"
    listed = sorted(
        entry.sort_key
        for partition in (SCHEDULED_HOSTS, ACTIVE_HOSTS, IDLE_HOSTS)
        for entry in rows.table.query(partition, before=before, limit=MAX_DUE)
    )
    return list(dict.fromkeys(sort_key.partition(" ")[2] for sort_key in listed))[:MAX_DUE]


def active(rows: Rows) -> Iterator[HostRecord]:
    """The hosts with work that is due, queued or leased."""
    return chain(with_batches(rows), rows.walk(HostRecord, ACTIVE_HOSTS))


def with_batches(rows: Rows) -> Iterator[HostRecord]:
    """No more than the fetchers can serve in a few minutes, however many hosts are waiting."""
    return rows.walk(HostRecord, SCHEDULED_HOSTS)


def any_active(rows: Rows) -> bool:
    # A host may move either way between two queries, but hardly there and back between three.
    partitions = (ACTIVE_HOSTS, SCHEDULED_HOSTS, ACTIVE_HOSTS)
    return any(rows.table.query(partition, limit=1) for partition in partitions)


def any_known(rows: Rows) -> bool:
    return bool(rows.table.query(HostName.PARTITION, limit=1))


def wake(rows: Rows, names: Iterable[str], now: float) -> None:
    """Have the dispatcher read these hosts' queues. Call it after adding the work."""
    update(rows, now, waking=set(names), counts={})


def rewind(rows: Rows, name: str, now: float) -> None:
    rows.change(HostRecord, name, lambda old: old and old.rewound(now))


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
