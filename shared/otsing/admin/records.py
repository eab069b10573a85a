"""Storing and deleting records."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice

from otsing.admin.installation import Tick
from otsing.connections import Connections
from otsing.model.messages import IndexPages
from otsing.model.record import Record, record_id
from otsing.storage import blocks, control

_AT_ONCE = 200


@dataclass
class StoredRecords:
    stored: int = 0
    new: int = 0  # of those
    hidden: int = 0  # of those, by a block or another audience's login at their link
    deleted: int = 0
    unknown: int = 0  # they were to be deleted, and were not there


def store(
    connections: Connections, records: Mapping[str, Record | None], tick: Tick
) -> StoredRecords:
    """`records` are by their ids in a file. None deletes one."""
    rows, report, waiting = connections.rows, StoredRecords(), iter(records.items())
    gate = blocks.gate(rows, control.read(rows).settings)
    while some := {record_id(name): record for name, record in islice(waiting, _AT_ONCE)}:
        changes = {id: partial(_becomes, record) for id, record in some.items()}
        for old, new in rows.update_many(Record, changes).values():
            if new:
                report.stored += 1
                report.new += not old
                report.hidden += gate.audience(new.page_url, new.audience) is None
            else:
                report.deleted += bool(old)
                report.unknown += not old
        # For those that did not change too: an earlier import may have been killed just here.
        connections.queues.tasks.send(IndexPages.messages(some))
        tick()
    return report


def _becomes(new: Record | None, old: Record | None) -> Record | None:
    return new
