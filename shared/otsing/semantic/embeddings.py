"""Each page's row of vectors, or of the passages that wait to be embedded."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

from otsing.model.document import Content
from otsing.model.row import Row
from otsing.semantic import models
from otsing.semantic.passages import passages_of
from otsing.storage import control
from otsing.storage.jobs import EMBED, JobQueue
from otsing.storage.rows import Rows

# Their counters in the table's totals.
WAITING = "vectors:waiting"
EMBEDDED = "vectors:stored"


@dataclass(frozen=True)
class Embedding(Row):
    kind = "embedding"

    page: str  # its id
    digest: str  # of its passages
    passages: tuple[str, ...] = ()  # kept only while the page waits
    model: str = ""  # the id of the model that made the vectors
    vectors: str = ""  # base64, of what `vectors.pack` gives

    def counters(self) -> Mapping[str, int]:
        return {WAITING if self.passages else EMBEDDED: 1}


def any_waiting(rows: Rows, now: float) -> bool:
    """Whether there are pages to embed, and a model and a working function to embed them with."""
    model = models.in_use(rows, control.read(rows).settings)
    return bool(model) and JobQueue(rows, EMBED).is_busy(now)


def vectors_for(
    rows: Rows, model: str | None, pages: Mapping[str, Content | None]
) -> dict[str, bytes]:
    """For the index writer: the vectors that these pages have from the model with that id.

    A page that lacks them is listed to be embedded. One with no content loses its row, also when
    no model is in use.
    """
    wanted = {id: passages_of(c) if c else () for id, c in pages.items() if model or not c}
    changes = {id: partial(_updated, id, passages, model) for id, passages in wanted.items()}
    updates = rows.update_many(Embedding, changes)
    # With the row's model in its basis, a job starts afresh if an outdated model has just done it.
    JobQueue(rows, EMBED).update(
        {
            id: f"{new.digest} {new.model}" if new else None
            for id, (old, new) in updates.items()
            if (row := new or old) and row.passages
        }
    )
    return {
        id: b64decode(new.vectors) for id, (_, new) in updates.items() if new and new.model == model
    }


def save(rows: Rows, model: str, waiting: Sequence[Embedding], vectors: Sequence[bytes]) -> None:
    """Store the vectors, except those of a page that has changed or gone meanwhile."""

    def embedded(row: Embedding, packed: bytes, old: Embedding | None) -> Embedding | None:
        if not old or old.digest != row.digest:
            return old
        return Embedding(row.page, row.digest, model=model, vectors=b64encode(packed).decode())

    pairs = zip(waiting, vectors, strict=True)
    rows.change_many(Embedding, {row.page: partial(embedded, row, each) for row, each in pairs})


def _updated(
    id: str, passages: tuple[str, ...], model: str | None, old: Embedding | None
) -> Embedding | None:
    if not passages:
        return None
    digest = sha256(ascii(passages).encode()).hexdigest()[:16]
    if not old or old.digest != digest:
        return Embedding(id, digest, passages)
    return old if old.model == model else replace(old, passages=passages)
