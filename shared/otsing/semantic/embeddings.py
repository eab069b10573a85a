"""Each page's row of vectors, and the list of pages that wait for theirs.

The list is in the table's index, not a queue: Lambda polls a queue at a cost even while it is
empty, and a stack with semantic search off must pay nothing.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

from otsing.model.document import Content
from otsing.model.row import IndexKey, Row
from otsing.semantic import models
from otsing.semantic.passages import passages_of
from otsing.storage import control
from otsing.storage.rows import Rows

WAITING = "vectors:waiting"  # their partition in the table's index, and their counter
EMBEDDED = "vectors:stored"
LEASE_SECONDS = 360  # longer than the embed function may run
_ID_SPACE = 16**4  # the first four hex digits of a page's id place it in a shard


@dataclass(frozen=True)
class Embedding(Row):
    kind = "embedding"

    page: str  # its id
    digest: str  # of its passages
    passages: tuple[str, ...] = ()  # kept only while the page waits
    model: str = ""  # the id of the model that made the vectors
    vectors: str = ""  # base64, of what `vectors.pack` gives

    def index_key(self) -> IndexKey | None:
        return IndexKey(WAITING, self.page) if self.passages else None

    def counters(self) -> Mapping[str, int]:
        return {WAITING if self.passages else EMBEDDED: 1}


@dataclass(frozen=True)
class Shard:
    """One of `count` equal ranges of page ids, so that several functions can embed at once."""

    number: int = 0
    count: int = 1

    def has_waiting(self, rows: Rows) -> bool:
        start, end = self._bounds()
        return bool(rows.table.query(WAITING, after=start, before=end, limit=1))

    def waiting(self, rows: Rows, size: int) -> Iterator[list[Embedding]]:
        """The waiting rows in batches of up to `size`, each read when it is asked for."""
        after: str | None
        after, end = self._bounds()
        while after is not None:
            listed, after = rows.query(Embedding, WAITING, after=after, before=end, limit=size)
            if batch := [row for row in listed if row.passages]:  # the index lags behind the rows
                yield batch

    def _bounds(self) -> tuple[str, str | None]:
        start, end = (_ID_SPACE * n // self.count for n in (self.number, self.number + 1))
        return f"{start:04x}", f"{end:04x}" if end < _ID_SPACE else None


@dataclass(frozen=True)
class ShardLease(Row):
    """Says that an embed function is at work on a shard, so that no second one is invoked."""

    kind = "shard lease"

    until: float


def any_waiting(rows: Rows) -> bool:
    """Whether there are pages to embed, and a model to embed them with."""
    return Shard().has_waiting(rows) and bool(models.in_use(rows, control.read(rows).settings))


def lease_shards(rows: Rows, count: int, now: float) -> list[Shard]:
    """Those of the `count` shards that have waiting pages and no function at work.

    Two dispatchers at once may both lease a shard, which only embeds some pages twice.
    """
    shards = {str(number): Shard(number, count) for number in range(count)}
    held = {id for id, row in rows.get_many(ShardLease, shards).items() if row.until > now}
    free = {id: each for id, each in shards.items() if id not in held and each.has_waiting(rows)}
    lease = ShardLease(now + LEASE_SECONDS)
    rows.change_many(ShardLease, dict.fromkeys(free, lambda _: lease))
    return list(free.values())


def release(rows: Rows, shard: Shard) -> None:
    rows.change(ShardLease, str(shard.number), lambda _: None)


def vectors_for(
    rows: Rows, model: str | None, pages: Mapping[str, Content | None]
) -> dict[str, bytes]:
    """For the index writer: the vectors that these pages have from the model with that id.

    A page that lacks them is listed to be embedded. One with no content loses its row, also when
    no model is in use.
    """
    wanted = {id: passages_of(c) if c else () for id, c in pages.items() if model or not c}
    changes = {id: partial(_updated, id, passages, model) for id, passages in wanted.items()}
    found = rows.change_many(Embedding, changes)
    return {id: b64decode(row.vectors) for id, row in found.items() if row and row.model == model}


def save(rows: Rows, model: str, waiting: Sequence[Embedding], vectors: Sequence[bytes]) -> None:
    """Store the vectors. The pages stay listed until `unlist`, and an erased row stays erased."""

    def embedded(row: Embedding, packed: bytes, old: Embedding | None) -> Embedding | None:
        if not old or old.digest != row.digest:
            return old
        return replace(old, model=model, vectors=b64encode(packed).decode())

    pairs = zip(waiting, vectors, strict=True)
    rows.change_many(Embedding, {row.page: partial(embedded, row, each) for row, each in pairs})


def unlist(rows: Rows, model: str, ids: Sequence[str]) -> None:
    def done(old: Embedding | None) -> Embedding | None:
        return replace(old, passages=()) if old and old.model == model else old

    rows.change_many(Embedding, dict.fromkeys(ids, done))


def _updated(
    id: str, passages: tuple[str, ...], model: str | None, old: Embedding | None
) -> Embedding | None:
    if not passages:
        return None
    digest = sha256(ascii(passages).encode()).hexdigest()[:16]
    if old and (old.digest, old.model) == (digest, model):
        return old
    return Embedding(id, digest, passages)
