"""The pages that OpenSearch has refused for good, kept for `status` and `why`."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from otsing.model.row import IndexKey, Row
from otsing.storage.rows import Change, Rows

COUNTER = "refused by the index"
PARTITION = "refused pages"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RefusedPage(Row):
    kind = "refused"

    id: str
    reason: str

    def index_key(self) -> IndexKey:
        return IndexKey(PARTITION, self.id)

    def counters(self) -> Mapping[str, int]:
        return {COUNTER: 1}


def record(rows: Rows, sent: Collection[str], refused: Mapping[str, str]) -> None:
    """Note how the writes and deletions of these pages went. `refused` has reasons by id."""
    for id, why in refused.items():
        _log.error("OpenSearch refused page %s for good: %s", id, why)
    # Nearly always none is listed, and one query then spares a read for each page.
    if refused or (sent and rows.table.query(PARTITION, limit=1)):
        rows.change_many(RefusedPage, {id: _set_to(id, refused.get(id)) for id in sent})


def reason(rows: Rows, id: str) -> str | None:
    row = rows.get(RefusedPage, id)
    return row.reason if row else None


def _set_to(id: str, why: str | None) -> Change[RefusedPage]:
    return lambda _: None if why is None else RefusedPage(id, why)
