"""Changes URL records, and keeps the page store and each host's count of pages in step."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from otsing.connections import Connections
from otsing.model.host_record import HostRecord
from otsing.model.url_record import UrlRecord
from otsing.storage.rows import Change

Rule = Callable[[UrlRecord], UrlRecord]


class Ledger:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self.gained: Counter[str] = Counter()  # pages by host, not yet on the hosts' records

    def change(self, record: UrlRecord, rule: Rule) -> UrlRecord:
        return self.change_many([record], rule)[0]

    def change_many(self, records: Iterable[UrlRecord], rule: Rule) -> list[UrlRecord]:
        """Apply a rule to the current state of these records, and return the results.

        A copy is deleted before its record says so: if we are killed between the two, the
        indexer finds the copy missing and has the URL visited again.
        """
        was_stored: dict[str, bool] = {}

        def applied(seen: UrlRecord) -> Change[UrlRecord]:
            def change(old: UrlRecord | None) -> UrlRecord:
                new = rule(old or seen)
                was_stored[seen.id] = bool(old and old.stored)
                if was_stored[seen.id] and not new.stored:
                    self._connections.pages.delete(seen.id)
                return new

            return change

        changes = {record.id: applied(record) for record in records}
        changed = [
            new for new in self._connections.rows.change_many(UrlRecord, changes).values() if new
        ]
        for record in changed:
            self.gained[record.host] += record.stored - was_stored[record.id]
        return changed

    def close(self) -> None:
        def counted(name: str, gain: int) -> Change[HostRecord]:
            def change(old: HostRecord | None) -> HostRecord:
                host = old or HostRecord(name)
                # A host that has lost pages may have room for URLs that its budget held back.
                host = host.woken(self._connections.clock.now()) if gain < 0 else host
                return replace(host, pages=host.pages + gain)

            return change

        changes = {name: counted(name, gain) for name, gain in self.gained.items() if gain}
        self._connections.rows.change_many(HostRecord, changes)
        self.gained.clear()
