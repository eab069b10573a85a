"""The embedded installation: a data folder, its OpenSearch, and the runtime that works on it."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from otsing.admin import look, settings_store
from otsing.admin.index import ensure_index, rank, reindex, start_tasks
from otsing.admin.installation import Event, Installation, Tick, no_tick
from otsing.connections import DATABASE_FILE, DEFAULT_INDEX_PREFIX, Connections, embedded
from otsing.index.aliases import Alias
from otsing.index.connection import Connection
from otsing.model.errors import STORE_FAILURES, ForeignIndex, IndexDown, OtsingError, is_disk_full
from otsing.model.settings import Settings
from otsing.process import outage, rebuild
from otsing.semantic import embeddings
from otsing.storage import control, identity
from otsing_local.invoke import bound
from otsing_local.opensearch import EmbeddedOpenSearch
from otsing_local.rollups import rolling_up
from otsing_local.site import Preview, SiteRecipe, following
from otsing_local.workers import Workers

if TYPE_CHECKING:
    from otsing_local.runtime import Runtime

DEMO_MARK = "DEMO"  # a file that tells the demo's data folder from a real one
_WAIT_SECONDS = 0.25
_TENDING_SECONDS = 2
_FULL_DISK_SECONDS = 10  # between tries


class LocalInstallation(Installation):
    def __init__(
        self, folder: Path, from_file: Settings | None, say: Callable[[str], None]
    ) -> None:
        super().__init__(from_file, say)
        self.folder = folder
        self._external = external_url()
        self._server = EmbeddedOpenSearch(folder, say, needs_password=True)
        self._workers = Workers(folder)
        self._opening = threading.Lock()
        self._stores: Connections | None = None
        self._ready: Connections | None = None
        self._functions: dict[str, Callable[[Event], Event]] = {}
        self._index_was_up = True
        # One runtime works on a folder. The file's lock alone would let in this process's threads.
        self._lock = FileLock(folder / "runtime.lock", thread_local=False)
        self._in_process = threading.Lock()

    @property
    def exists(self) -> bool:
        return self.folder.exists()

    @property
    def is_demo(self) -> bool:
        return (self.folder / DEMO_MARK).exists()

    def connections(self, *, index: bool = True, create: bool = False) -> Connections:
        with self._opening:
            self._stores = self._stores or self._open(create=create)
            if index and not self._ready:
                self._ready = self._connect(self._stores)
            return self._ready or self._stores

    def invoke(self, function: str, event: Event) -> Event:
        if function not in self._functions:
            connections = self.connections()
            settings = following(connections.rows, self._preview) if function == "search" else None
            self._functions[function] = bound(function, connections, settings)
        return self._functions[function](event)

    def site_recipe(self) -> SiteRecipe:
        ready = self.connections()
        return SiteRecipe(self.folder, ready.opensearch_url, ready.index_prefix, self._preview)

    @contextmanager
    def tending(self) -> Iterator[None]:
        connections, ending = self.connections(), threading.Event()
        if self._preview:
            look.store_files(connections, self._preview.settings)
        threading.Thread(target=self._tend, args=[ending], daemon=True).start()
        try:
            with rolling_up(self.connections):
                yield
        finally:
            ending.set()

    def fill_index(self) -> None:
        connections = self.connections()
        if not ((job := rebuild.under_way(connections.rows)) and job.from_nothing):
            return
        self._say("Rebuilding the index from the stored pages.")
        start_tasks(connections)  # an upgrade may call for more than a new index
        pages = reindex(self)
        start_tasks(connections)  # some wait for the end of a rebuild
        rank(self, lambda step: None)
        self._say(f"The index is rebuilt, with {pages:,} pages.")

    def need_data(self) -> None:
        """Raises unless the folder has an installation. Nothing in it is opened or changed."""
        if not (self.folder / DATABASE_FILE).exists():
            raise OtsingError(
                f"There is no data folder {self.folder}; run `otsing crawl URL` first,"
                " or name the folder with --data."
            )

    def refuse_foreign_index(self) -> None:
        """For a folder that is yet to be restored: raises if the index is anyone's already."""
        if self._external and not self.takes_over:
            with self._naming_outage():
                index = Alias.of_pages(Connection(self._external), self.index_prefix())
                if index.layout().owner or not index.is_empty():
                    raise ForeignIndex(index.name, "restore")

    def stop_own_server(self) -> None:
        """Stop the embedded OpenSearch, if this command has started it."""
        self._server.retire()

    def expect_crawl(self) -> None:
        self._need_room()
        self._workers.warm_up()

    def crawl(self, tick: Tick) -> None:
        def is_done() -> bool:
            from otsing.frontier import hosts  # a search does without the robot's modules
            from otsing.process import steps

            connections, now = self.connections(), time.time()
            rows, queues = connections.rows, connections.queues
            is_busy = steps.any_busy(rows, now) or hosts.any_active(rows) or queues.is_holding()
            return not is_busy and _drained(connections, now)

        if not self._run(lambda runtime: runtime.crawl(tick), is_done, tick):
            self.finish_crawl(tick)

    def keep_crawling(self, tick: Tick) -> None:
        was_full = False
        while True:
            began = time.monotonic()
            try:
                self._run(lambda runtime: runtime.serve(tick), lambda: False, tick)
            except STORE_FAILURES as error:
                if not is_disk_full(error):
                    raise
                if not was_full or time.monotonic() > began + _FULL_DISK_SECONDS:
                    self._say(f"The disk of {self.folder} is full; the crawl waits for space.")
                was_full = True
                time.sleep(_FULL_DISK_SECONDS)

    def drain(self, tick: Tick = no_tick) -> None:
        connections, since = self.connections(), time.time()
        if not self._run(
            lambda runtime: runtime.drain(tick), lambda: _drained(connections, since), tick
        ):
            connections.index.refresh()

    def _open(self, *, create: bool) -> Connections:
        if self.folder.is_file():
            raise OtsingError(f"{self.folder} is a file; --data must name a folder.")
        if not create and not self.exists:
            self.need_data()
        address = self._external or self._server.address
        return embedded(self.folder, address, self.index_prefix(), synced=True)

    def index_prefix(self) -> str:
        prefix = os.environ.get("OTSING_INDEX") or DEFAULT_INDEX_PREFIX
        return f"{prefix}-demo" if self.is_demo else prefix

    def _connect(self, stores: Connections) -> Connections:
        _tell_from_original(stores, self.folder.resolve())
        if not self._external:
            self._server.start()
        with self._naming_outage():
            ensure_index(stores, take_over=self.takes_over or self._is_sole_user)
        return stores

    @property
    def _is_sole_user(self) -> bool:
        """Whether any index that is found under our prefix can only be an earlier one of ours."""
        return self.is_demo or not self._external

    @contextmanager
    def _naming_outage(self) -> Iterator[None]:
        try:
            yield
        except IndexDown as error:
            if not self._external or isinstance(error, ForeignIndex):
                raise
            where = urlsplit(self._external).netloc.rpartition("@")[2]  # never the password
            raise IndexDown(
                f"OpenSearch at {where} does not answer, or refuses; start it, or mend"
                " OTSING_OPENSEARCH_URL. Nothing is lost."
            ) from error

    def _run(
        self, work: Callable[["Runtime"], None], is_done: Callable[[], bool], tick: Tick
    ) -> bool:
        """Do the work in a runtime of our own, or return False once another's has done it."""
        from otsing_local.runtime import Runtime

        connections = self.connections()
        while not self._try_lock():
            if is_done():
                return False
            tick()
            time.sleep(_WAIT_SECONDS)
        unsynced = embedded(self.folder, connections.opensearch_url, connections.index_prefix)
        runtime = Runtime(unsynced, self._workers, on_index=self._watch_index)
        try:
            runtime.recover()
            work(runtime)
        except Exception:
            self._release(runtime)
            raise
        # After Ctrl-C the lock is kept until the process ends, since fetchers may live on.
        self._release(runtime)
        return True

    def _try_lock(self) -> bool:
        if not self._in_process.acquire(blocking=False):
            return False
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            self._in_process.release()
            return False
        return True

    def _release(self, runtime: "Runtime") -> None:
        runtime.close()
        self._workers.close()
        self._lock.release()
        self._in_process.release()

    @cached_property
    def _preview(self) -> Preview | None:
        if not self.from_file:
            return None
        rows = self.connections(index=False).rows
        state = control.read(rows)
        return Preview(settings_store.previewed(rows, state.saved, self.from_file), state.revision)

    def _tend(self, ending: threading.Event) -> None:
        last_fault = ""
        while not ending.is_set():
            try:
                self._keep_index()
                self.fill_index()
                last_fault = ""
            except (OtsingError, *STORE_FAILURES) as error:
                if str(error) != last_fault and not ending.is_set():
                    self._say(last_fault := str(error))
            ending.wait(_TENDING_SECONDS)

    def _watch_index(self, is_up: bool) -> None:
        self._need_room()
        if not is_up or outage.current(self.connections().rows, time.time()):
            try:
                self._keep_index()
            except ForeignIndex:
                raise
            except IndexDown:
                pass
        if is_up != self._index_was_up:
            self._say(
                "OpenSearch is back." if is_up else "OpenSearch does not answer; waiting for it."
            )
        self._index_was_up = is_up

    def _keep_index(self) -> None:
        if not self._external:
            self._server.keep()
        ensure_index(self.connections())

    def _need_room(self) -> None:
        """OpenSearch would only stop taking pages, and that long after its disk had filled."""
        if not self._external:
            self._server.need_room()


def _tell_from_original(stores: Connections, folder: Path) -> None:
    """A folder that was moved is the installation that it was. A copy of one is a new one."""
    us = identity.read(stores.rows)
    if us.folder not in ("", str(folder)) and _still_holds(Path(us.folder), us, folder):
        identity.renew(stores.rows, us, str(folder))
    else:
        identity.note_folder(stores.rows, str(folder))


def _still_holds(former: Path, us: identity.Identity, folder: Path) -> bool:
    try:
        if (former / DATABASE_FILE).samefile(folder / DATABASE_FILE):
            return False
        return identity.read(embedded(former, "").rows).id == us.id
    except STORE_FAILURES as error:  # one that we may not look into may well be there
        return not isinstance(error, FileNotFoundError)


def external_url() -> str | None:
    url = os.environ.get("OTSING_OPENSEARCH_URL", "").strip().rstrip("/")
    if url and not re.fullmatch(r"https?://[^\s/]+(/\S*)?", url, re.IGNORECASE):
        raise OtsingError("OTSING_OPENSEARCH_URL must be an address such as http://127.0.0.1:9200.")
    return url or None


def _drained(connections: Connections, since: float) -> bool:
    """Whether no task is left, nor any page to embed, nor any page from before `since`."""
    pages = connections.queues.pages.backlog()
    if pages.size and (pages.oldest or 0) <= since:
        return False
    # A task may list pages to embed and embedding them sends a task, so look before and after.
    tasks = connections.queues.tasks
    return not (
        tasks.backlog().size
        or embeddings.any_waiting(connections.rows, time.time())
        or tasks.backlog().size
    )
