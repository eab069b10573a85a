"""The work of the embed function: vectors for the pages that wait, which are then indexed again."""

import threading
from collections.abc import Sequence
from functools import partial
from itertools import islice

from otsing.model.clock import Deadline
from otsing.model.messages import PAGES_PER_MESSAGE, IndexPages
from otsing.semantic import embeddings, models, vectors
from otsing.semantic.embeddings import Embedding
from otsing.semantic.encoder import Encoder
from otsing.semantic.models import InstalledModel, ModelMissing
from otsing.semantic.passages import LEAD_TOKENS, SECTION_TOKENS
from otsing.storage import Bucket, Queue
from otsing.storage.jobs import EMBED, JobQueue
from otsing.storage.rows import Rows


class Embedder:
    """Keeps its model loaded from call to call. Threads may share it."""

    def __init__(self, rows: Rows, bucket: Bucket, tasks: Queue) -> None:
        self._rows, self._bucket, self._tasks = rows, bucket, tasks
        self._loading = threading.Lock()
        self._encoders: dict[str, Encoder] = {}  # at most one, by its model's id

    def work(self, model: InstalledModel, deadline: Deadline) -> int:
        """Embed batches of waiting pages until the deadline has passed. Returns how many pages."""
        jobs = JobQueue(self._rows, EMBED)
        return jobs.work(partial(self._do, model), deadline, PAGES_PER_MESSAGE)["done"]

    def _do(self, model: InstalledModel, ids: list[str]) -> int:
        """A page that no longer waits is indexed too, since an attempt may have ended halfway."""
        if waiting := [x for x in self._rows.get_many(Embedding, ids).values() if x.passages]:
            packed = self._embed(model, [row.passages for row in waiting])
            embeddings.save(self._rows, model.id, waiting, packed)
        self._tasks.send(IndexPages.messages(ids))
        return len(waiting)

    def _embed(self, model: InstalledModel, pages: Sequence[Sequence[str]]) -> list[bytes]:
        """The packed vectors of each page's passages."""
        encoder = self._encoder(model)
        leads = encoder.encode([page[0] for page in pages], LEAD_TOKENS)
        sections = iter(encoder.encode([x for page in pages for x in page[1:]], SECTION_TOKENS))
        return [
            vectors.pack(model.id, [lead, *islice(sections, len(page) - 1)])
            for lead, page in zip(leads, pages, strict=True)
        ]

    def _encoder(self, model: InstalledModel) -> Encoder:
        with self._loading:
            if model.id not in self._encoders:
                self._encoders.clear()  # two models at once might not fit in memory
                try:
                    self._encoders[model.id] = Encoder(models.load(self._bucket, model.id))
                except ModelMissing:
                    models.forget(self._rows, model)  # so that no crawl waits for it
                    raise
            return self._encoders[model.id]
