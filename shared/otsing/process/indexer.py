"""The work of the index function: the messages of a batch, done together where they can be."""

from collections.abc import Collection, Sequence

from otsing.connections import Connections
from otsing.frontier import sweeps
from otsing.model.errors import STORE_FAILURES, IndexDown
from otsing.model.messages import Backfill, IndexPages, ProcessPages, Rebuild, Task
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.process import copies, rebuild
from otsing.process.copies import Batch
from otsing.process.harvest import harvest
from otsing.process.publish import publish

# While the index is down, work is sent again rather than failed, so that it makes no dead letters.
_OUTAGE_PAUSE = 10
_REBUILD_STEP = 200  # pages a message


class Indexer:
    def __init__(
        self, connections: Connections, settings: Settings, publish_delay: float = 0
    ) -> None:
        """With `publish_delay`, new pages wait that long for link analysis, to be written once."""
        self._connections, self._settings, self._publish_delay = (
            connections,
            settings,
            publish_delay,
        )
        self.written = 0

    def work(self, chores: Sequence[Task]) -> list[Exception | None]:
        """What went wrong with each chore. One that fails never takes the others with it."""
        pages = [chore for chore in chores if isinstance(chore, ProcessPages | IndexPages)]
        together = len(pages) > 1 and not self._try(pages)
        return [None if together and chore in pages else self._try([chore]) for chore in chores]

    def _try(self, chores: Sequence[Task]) -> Exception | None:
        try:
            self._do(chores)
        except STORE_FAILURES:
            raise
        except Exception as error:
            return error
        return None

    def _do(self, chores: Sequence[Task]) -> None:
        to_harvest: dict[str, None] = {}
        to_publish: dict[str, None] = {}
        for chore in chores:
            match chore:
                case ProcessPages():
                    to_harvest |= dict.fromkeys(chore.pages)
                case IndexPages():
                    to_publish |= dict.fromkeys(chore.pages)
                case Backfill():
                    sweeps.step(self._connections, self._settings, chore)
                case Rebuild():
                    self._rebuild(chore)
        self._harvest(to_harvest)
        for batch in copies.read(self._connections.pages, to_publish, self._settings.robot.name):
            self._publish(batch, spare_equal=True)

    def _harvest(self, ids: Collection[str]) -> None:
        connections = self._connections
        records = connections.rows.get_many(UrlRecord, ids)
        for batch in copies.read(connections.pages, ids, self._settings.robot.name):
            harvest(connections, self._settings, batch, records)
            if self._publish_delay:
                later = [id for id, copy in batch.copies.items() if copy]
                connections.queues.tasks.send(IndexPages.messages(later, self._publish_delay))
                batch.copies = {id: None for id, copy in batch.copies.items() if not copy}
            self._publish(batch)

    def _publish(self, batch: Batch, *, spare_equal: bool = False) -> None:
        try:
            self.written += publish(self._connections, batch, spare_equal=spare_equal)
        except IndexDown:
            self._connections.queues.tasks.send(IndexPages.messages(batch.copies, _OUTAGE_PAUSE))

    def _rebuild(self, chore: Rebuild) -> None:
        connections = self._connections
        if not rebuild.is_wanted(connections.rows, chore):
            return
        ids = connections.pages.ids(starting=chore.starting, after=chore.after, limit=_REBUILD_STEP)
        try:
            for batch in copies.read(connections.pages, ids, self._settings.robot.name):
                self.written += publish(connections, batch, only=chore.index)
                damaged = [id for id, copy in batch.copies.items() if not copy]
                connections.queues.pages.send(ProcessPages.messages(damaged))  # to be fetched again
            if len(ids) < _REBUILD_STEP:
                rebuild.finish_part(connections, chore)
            else:
                connections.queues.tasks.send([chore.continued(ids[-1]).message()])
        except IndexDown:
            connections.queues.tasks.send([chore.message(_OUTAGE_PAUSE)])
