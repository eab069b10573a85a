"""The work of the index function: the messages of a batch, done together where they can be."""

from collections.abc import Collection, Sequence

from otsing.frontier import sweeps
from otsing.model.errors import STORE_FAILURES, IndexDown
from otsing.model.messages import Chore, Harvest, Publish, Rebuild, Sweep, send_pages
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.process import copies, rebuild
from otsing.process.copies import Batch
from otsing.process.harvest import harvest
from otsing.process.publish import publish
from otsing.services import Services

# While the index is down, work is sent again rather than failed, so that it makes no dead letters.
_OUTAGE_PAUSE = 10
_REBUILD_STEP = 200  # pages a message


class Indexer:
    def __init__(self, services: Services, settings: Settings, publish_delay: float = 0) -> None:
        """With `publish_delay`, new pages wait that long for link analysis, to be written once."""
        self._services, self._settings, self._publish_delay = services, settings, publish_delay
        self.written = 0

    def work(self, chores: Sequence[Chore]) -> list[Exception | None]:
        """What went wrong with each chore. One that fails never takes the others with it."""
        pages = [chore for chore in chores if isinstance(chore, Harvest | Publish)]
        together = len(pages) > 1 and not self._try(pages)
        return [None if together and chore in pages else self._try([chore]) for chore in chores]

    def _try(self, chores: Sequence[Chore]) -> Exception | None:
        try:
            self._do(chores)
        except STORE_FAILURES:
            raise
        except Exception as error:
            return error
        return None

    def _do(self, chores: Sequence[Chore]) -> None:
        to_harvest: dict[str, None] = {}
        to_publish: dict[str, None] = {}
        for chore in chores:
            match chore:
                case Harvest():
                    to_harvest |= dict.fromkeys(chore.pages)
                case Publish():
                    to_publish |= dict.fromkeys(chore.pages)
                case Sweep():
                    sweeps.step(self._services, self._settings, chore)
                case Rebuild():
                    self._rebuild(chore)
        self._harvest(to_harvest)
        for batch in copies.read(self._services.pages, to_publish, self._settings.robot.name):
            self._publish(batch, spare_equal=True)

    def _harvest(self, ids: Collection[str]) -> None:
        services = self._services
        records = services.rows.get_many(UrlRecord, ids)
        for batch in copies.read(services.pages, ids, self._settings.robot.name):
            harvest(services, self._settings, batch, records)
            if self._publish_delay:
                later = [id for id, copy in batch.copies.items() if copy]
                send_pages(services.queues.chores, Publish, later, self._publish_delay)
                batch.copies = {id: None for id, copy in batch.copies.items() if not copy}
            self._publish(batch)

    def _publish(self, batch: Batch, *, spare_equal: bool = False) -> None:
        try:
            self.written += publish(self._services, batch, spare_equal=spare_equal)
        except IndexDown:
            send_pages(self._services.queues.chores, Publish, batch.copies, _OUTAGE_PAUSE)

    def _rebuild(self, chore: Rebuild) -> None:
        services = self._services
        if not rebuild.is_wanted(services.rows, chore):
            return
        ids = services.pages.ids(starting=chore.starting, after=chore.after, limit=_REBUILD_STEP)
        try:
            for batch in copies.read(services.pages, ids, self._settings.robot.name):
                self.written += publish(services, batch, only=chore.index)
                damaged = [id for id, copy in batch.copies.items() if not copy]
                send_pages(services.queues.pages, Harvest, damaged)  # to be fetched again
            if len(ids) < _REBUILD_STEP:
                rebuild.finish_part(services, chore)
            else:
                services.queues.chores.send([chore.continued(ids[-1]).message()])
        except IndexDown:
            services.queues.chores.send([chore.message(_OUTAGE_PAUSE)])
