"""A queue on SQLite, with SQS's delays, visibility time-outs and dead letters."""

import time
from collections.abc import Callable, Sequence

from otsing.model.messages import Message
from otsing.storage import MAX_DELAY, MAX_RECEIVES, Backlog, Delivery
from otsing.storage.embedded.database import Database

_DEAD = "dead"


class SqliteQueue:
    def __init__(
        self, database: Database, name: str, clock: Callable[[], float] = time.time
    ) -> None:
        self._database = database
        self._name = name
        self._clock = clock

    @property
    def dead_letters(self) -> "SqliteQueue":
        return SqliteQueue(self._database, f"{self._name}-{_DEAD}", self._clock)

    def send(self, messages: Sequence[Message]) -> None:
        if not messages:
            return
        now = self._clock()
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT INTO messages (queue, body, sent_at, visible_at) VALUES (?, ?, ?, ?)",
                [(self._name, body, now, now + min(delay, MAX_DELAY)) for body, delay in messages],
            )

    def receive(self, limit: int, visibility: float) -> list[Delivery]:
        now = self._clock()
        self._show_those_from_the_future(now)
        visible = (
            "SELECT id, body, receives FROM messages WHERE queue = ? AND visible_at <= ?"
            " ORDER BY visible_at, id LIMIT ?"
        )
        if not self._database.read(visible, [self._name, now, 1]):
            return []  # an idle poll takes no write lock
        deliveries = []
        with self._database.transaction() as connection:
            rows = connection.execute(visible, [self._name, now, limit]).fetchall()
            for number, body, receives in rows:
                if receives >= MAX_RECEIVES and not self._name.endswith(_DEAD):
                    connection.execute(
                        "UPDATE messages SET queue = ? WHERE id = ?",
                        [self.dead_letters._name, number],
                    )
                    continue
                connection.execute(
                    "UPDATE messages SET visible_at = ?, receives = ? WHERE id = ?",
                    [now + visibility, receives + 1, number],
                )
                deliveries.append(Delivery(str(number), str(number), body, receives + 1))
        return deliveries

    def delete(self, receipts: Sequence[str]) -> None:
        self._each("DELETE FROM messages WHERE id = ?", [(receipt,) for receipt in receipts])

    def backlog(self) -> Backlog:
        [(size, oldest, ready)] = self._database.read(
            "SELECT count(*), min(sent_at) FILTER (WHERE receives <= 1),"
            " count(*) FILTER (WHERE visible_at <= ?) FROM messages WHERE queue = ?",
            [self._clock(), self._name],
        )
        return Backlog(size, oldest, ready)

    # SQS has none of the following: they serve the local runtime, which is the only consumer.

    def move_to(self, other: "SqliteQueue") -> None:
        """All messages at once, as if they had never been delivered."""
        self._each(
            "UPDATE messages SET queue = ?, visible_at = ?, receives = 0 WHERE queue = ?",
            [(other._name, self._clock(), self._name)],
        )

    def put_back(self, receipts: Sequence[str], pause: float) -> None:
        """Send messages again, to be shown after `pause`. Their deliveries so far still count."""
        self._each(
            "UPDATE messages SET sent_at = ?1, visible_at = ?1 + ?2 WHERE id = ?3",
            [(self._clock(), pause, receipt) for receipt in receipts],
        )

    def show_all(self) -> None:
        """Show every message now, as if those in flight had never been delivered."""
        self._each(
            "UPDATE messages SET visible_at = ?1, sent_at = min(sent_at, ?1),"
            " receives = max(receives - 1, 0) WHERE queue = ?2 AND visible_at > ?1",
            [(self._clock(), self._name)],
        )

    def _show_those_from_the_future(self, now: float) -> None:
        """They were sent while the clock was fast, and would wait until it is that late again."""
        early = "queue = ?1 AND visible_at > ?2 + ?3 AND sent_at > ?2 + ?3"
        arguments = (self._name, now, MAX_DELAY)
        if self._database.read(f"SELECT 1 FROM messages WHERE {early} LIMIT 1", arguments):
            self._each(
                f"UPDATE messages SET visible_at = ?2, sent_at = ?2 WHERE {early}", [arguments]
            )

    def _each(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            with self._database.transaction() as connection:
                connection.executemany(sql, rows)
