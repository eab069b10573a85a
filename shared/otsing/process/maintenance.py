"""What the dispatch function sees to before a round: the index, and the work that changes start."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from otsing.index.aliases import Alias
from otsing.model import urls
from otsing.model.clock import DAY
from otsing.model.document import PARSER_VERSION
from otsing.model.messages import Backfill, CollectDocuments
from otsing.model.row import Row
from otsing.model.settings import Settings
from otsing.process import rebuild
from otsing.semantic import models
from otsing.storage import Queue, control
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

_ID = "main"
_COLLECT_SECONDS = 7 * DAY


@dataclass(frozen=True)
class Maintained(Row):
    """What the stored URLs and documents were last brought up to."""

    kind = "swept"

    # Digests of the settings, in groups by the backfill that a change calls for.
    scope: str
    schedule: str
    budget: str
    admission: str = ""
    logins: Mapping[str, str] = field(default_factory=dict)  # by host

    parser_version: int = 0
    semantic_model: str = ""  # the id of the model in use, if any is
    collected_at: float = 0


def keep_index(rows: Rows, pages: PageStore, tasks: Queue, index: Alias) -> None:
    """Set the index up, or go on with its rebuild."""
    rebuild.ensure_index(rows, pages, tasks, index)
    if rebuild.under_way(rows) and not tasks.backlog().size:
        rebuild.resume(rows, tasks, index)


def start_tasks(rows: Rows, tasks: Queue, now: float) -> None:
    """Send the tasks that new settings, a new parser or model, or the passing of time call for."""
    old = rows.get(Maintained, _ID)
    settings = control.read(rows).settings
    model = models.in_use(rows, settings)
    new = replace(_current(settings, now), semantic_model=model.id if model else "")
    if model and not (old and old.semantic_model == model.id):
        tasks.send([Backfill(reindex=True).message()])  # the index writer asks for the vectors
    if old:
        if backfill := _after_settings(old, new, now):
            tasks.send([backfill.message()])
        tasks.send([backfill.message() for backfill in _after_logins(old, new, now)])
        if rebuild.under_way(rows):  # it parses the pages that have no document, so wait for it
            new = replace(new, parser_version=old.parser_version)
        if new.parser_version != old.parser_version:
            tasks.send([Backfill(reparse=True).message()])
        if now < old.collected_at + _COLLECT_SECONDS:
            new = replace(new, collected_at=old.collected_at)
        else:
            tasks.send([CollectDocuments().message()])
    if new != old:
        rows.put(_ID, new)


def _after_settings(old: Maintained, new: Maintained, now: float) -> Backfill | None:
    rescoped = old.scope != new.scope
    admits_more = rescoped or old.admission not in ("", new.admission)
    changes_urls = admits_more or old.schedule != new.schedule
    if not changes_urls and old.budget == new.budget:
        return None
    return Backfill(
        urls=changes_urls,
        rediscover=admits_more,
        # What failed may have failed for a private address, or for want of a connect_to.
        again_before=now if rescoped else 0,
        only_failed=True,
    )


def _after_logins(old: Maintained, new: Maintained, now: float) -> list[Backfill]:
    """The pages are processed again too, since what their links pass on depends on audiences."""
    changed = {host for host, _ in old.logins.items() ^ new.logins.items()}
    return [
        Backfill(host=host, reparse=True, again_before=now, only_failed=True)
        for host in sorted(changed)
    ]


def _current(settings: Settings, now: float) -> Maintained:
    def digest(*values: object) -> str:
        return hashlib.sha256(repr(values).encode()).hexdigest()[:16]

    crawl = settings.crawl
    return Maintained(
        scope=digest(settings.scope, settings.connect_to),
        schedule=digest(crawl.order, crawl.preferred_endings, crawl.refresh_days),
        budget=digest(crawl.max_pages, crawl.max_pages_per_host, crawl.delay, crawl.fetch_budget),
        admission=digest(crawl.max_urls_per_host, crawl.max_hosts_per_domain),
        logins={
            host: digest(*(x for x in settings.logins if urls.host(x.url) == host))
            for host in {urls.host(login.url) for login in settings.logins}
        },
        parser_version=PARSER_VERSION,
        collected_at=now,
    )
