"""Loads the model for the search function, in the background, so that no search depends on it."""

import logging
import threading
import time
from typing import TYPE_CHECKING

from otsing.model.settings import Settings
from otsing.semantic import models
from otsing.storage import Bucket
from otsing.storage.rows import Rows

if TYPE_CHECKING:
    from otsing.semantic.reranker import SemanticReranker

logger = logging.getLogger(__name__)

_CHECK_SECONDS = 5  # between looks at which model is installed
_WAIT_SECONDS = 5  # from the start of a load; later searches go by words until it ends
_RETRY_SECONDS = 60  # after a load that failed


class RerankerLoader:
    """Threads may share it. While semantic search is off, it reads and imports nothing."""

    def __init__(self, rows: Rows, bucket: Bucket) -> None:
        self._rows, self._bucket = rows, bucket
        self._lock = threading.Lock()
        self._checked: tuple[str, int] | None = None  # for which setting, and in which period
        self._load: _Load | None = None

    def reranker(self, settings: Settings) -> "SemanticReranker | None":
        """None if semantic search is off, or its model is missing or slow to load."""
        if not settings.search.semantic:
            self._load = self._checked = None
            return None
        with self._lock:
            check = (settings.search.semantic_model, int(time.monotonic() / _CHECK_SECONDS))
            if check != self._checked:
                self._follow(models.in_use(self._rows, settings))
                self._checked = check
            load = self._load
        return load.result() if load else None

    def _follow(self, model: models.InstalledModel | None) -> None:
        if not model:
            if self._load or not self._checked:
                logger.warning(
                    "Searching by words alone until `otsing crawl` has installed the model for"
                    " semantic search and embedded the pages."
                )
            self._load = None
        elif not self._load or self._load.model != model.id or self._load.is_due_again():
            self._load = _Load(self._bucket, model.id)


class _Load:
    def __init__(self, bucket: Bucket, model: str) -> None:
        self.model = model
        self._reranker: SemanticReranker | None = None
        self._started = time.monotonic()
        self._thread = threading.Thread(target=self._run, args=[bucket], daemon=True)
        self._thread.start()

    def result(self) -> "SemanticReranker | None":
        self._thread.join(max(self._started + _WAIT_SECONDS - time.monotonic(), 0))
        return self._reranker

    def is_due_again(self) -> bool:
        failed = not self._thread.is_alive() and not self._reranker
        return failed and time.monotonic() > self._started + _RETRY_SECONDS

    def _run(self, bucket: Bucket) -> None:
        try:
            from otsing.semantic.encoder import Encoder
            from otsing.semantic.reranker import SemanticReranker

            self._reranker = SemanticReranker(self.model, Encoder(models.load(bucket, self.model)))
        except Exception as error:  # a missing file or library, or the bucket's failure
            logger.error("Searching by words alone, since the model does not load: %s", error)
