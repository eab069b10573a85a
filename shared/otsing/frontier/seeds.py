"""Seeds: the URLs that the crawl starts from, and whose hosts make the default scope."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from otsing.model import host_record, urls
from otsing.model.host_record import HostRecord
from otsing.model.row import Position, Row
from otsing.storage.rows import Change, Rows

LANE = "seeds"


@dataclass(frozen=True)
class Seed(Row):
    kind = "seed"

    url: str
    named: bool = True  # the operator gave this very host and port, so it may be private
    via: str = ""  # the seed that redirects here, or the bare domain name that it is a guess for

    @property
    def id(self) -> str:
        return urls.page_id(self.url)

    def position(self) -> Position:
        return Position(LANE, f"{urls.host(self.url)} {self.id}")


def plant(rows: Rows, seeds: Sequence[Seed]) -> None:
    """Record seeds and bring their hosts into the default scope."""

    def planted(seed: Seed) -> Change[Seed]:
        return lambda old: seed if seed.named or not old else old

    rows.change_many(Seed, {seed.id: planted(seed) for seed in seeds})
    by_host = defaultdict(list)
    for seed in seeds:
        by_host[urls.host(seed.url)].append(seed)

    def seeded(name: str) -> Change[HostRecord]:
        def change(old: HostRecord | None) -> HostRecord:
            host = old or HostRecord(name)
            ports = _ports(by_host[name], host.trusted_ports)
            return replace(host, seeded=True, trusted_ports=ports)

        return change

    host_record.enlist(rows, by_host)
    rows.change_many(HostRecord, {name: seeded(name) for name in by_host})


def uproot(rows: Rows, seeds: Sequence[Seed]) -> None:
    """Forget seeds. A host with none left leaves the default scope."""
    dropped = {seed.id for seed in seeds}
    for name in {urls.host(seed.url) for seed in seeds}:
        listed = rows.walk(Seed, LANE, after=f"{name} ", before=f"{name}!")
        _reseed(rows, name, [seed for seed in listed if seed.id not in dropped])
    rows.change_many(Seed, dict.fromkeys(dropped, lambda _: None))


def _reseed(rows: Rows, name: str, left: Sequence[Seed]) -> None:
    rows.change(
        HostRecord,
        name,
        lambda old: old and replace(old, seeded=bool(left), trusted_ports=_ports(left, ())),
    )


def _ports(seeds: Sequence[Seed], known: Collection[int]) -> tuple[int, ...]:
    return tuple(sorted({*known, *(urls.port(seed.url) for seed in seeds if seed.named)}))
