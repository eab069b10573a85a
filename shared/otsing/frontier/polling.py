"""Asks often for the URLs that tell of a site's new pages: its front page, feeds and sitemaps.

The longer the links of one have stayed the same, the less often it is asked for.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from otsing.frontier import records
from otsing.model import urls
from otsing.model.clock import DAY, is_future
from otsing.model.document import ParsedDocument, Rejection
from otsing.model.row import IndexKey, Row, sortable_time
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import UrlRecord, UrlState
from otsing.storage.rows import Rows

SHORTEST_SECONDS, LONGEST_SECONDS = 3 * 60, 30 * 60

_PARTITION = "polled hosts"
_PACE_ID = "main"
_SHARE_OF_QUIET = 1 / 100  # of the time since the last change, as the wait for the next poll
_BYTES_A_SECOND = 2000  # at most, for a URL whose server sends no validators
_MAX_PAGES, _MAX_LISTS = 2, 6  # of one host
_BURST_SECONDS = 15 * 60  # of the budget, that may be saved up
_MAX_HOSTS = 200  # in one round


@dataclass(frozen=True)
class Source:
    url: str
    is_list: bool  # a feed or a sitemap
    depth: int
    links: str = ""  # a digest; empty until it has been parsed
    size: int = 0  # what a poll downloads though nothing has changed
    changed_at: float = 0
    polled_at: float = 0

    @property
    def due_at(self) -> float:
        wait = (self.polled_at - self.changed_at) * _SHARE_OF_QUIET
        wait = min(max(wait, SHORTEST_SECONDS), LONGEST_SECONDS)
        return self.polled_at + max(wait, self.size / _BYTES_A_SECOND)


@dataclass(frozen=True)
class PolledHost(Row):
    kind = "polled"

    name: str
    sources: tuple[Source, ...]

    def index_key(self) -> IndexKey:
        due_at = min(source.due_at for source in self.sources)
        return IndexKey(_PARTITION, f"{sortable_time(due_at)} {self.name}")


@dataclass(frozen=True)
class Pace(Row):
    kind = "polling pace"

    spent_until: float = 0  # each poll uses up its share of a day


def note(rows: Rows, parsed: Iterable[tuple[UrlRecord, ParsedDocument]], now: float) -> None:
    """Start to poll those of these URLs that are worth it, and note whether they have changed."""
    found = []
    for record, document in parsed:
        is_list = document.rejection is Rejection.SITEMAP
        if is_list or (_is_front_page(record) and not document.rejection):
            links = repr(sorted({(link.url, link.modified or 0) for link in document.links}))
            digest = hashlib.sha256(links.encode()).hexdigest()[:8]
            size = 0 if record.etag or record.last_modified else document.size
            found.append(Source(record.url, is_list, record.depth, digest, size, now, now))
    _add(rows, found, now)


def note_known(rows: Rows, known: Iterable[UrlRecord], now: float) -> None:
    """For those that were read before there was polling, or by a clock that was fast."""
    found = [
        Source(record.url, not record.stored, record.depth, polled_at=now)
        for record in known
        if _is_worth_polling(record)
    ]
    _add(rows, found, now)


def poll(rows: Rows, crawl: CrawlSettings, now: float) -> None:
    """Make due what has waited longest, as far as `max_polls_per_day` allows."""
    if not crawl.max_polls_per_day:
        return
    hosts, _ = rows.query(PolledHost, _PARTITION, before=sortable_time(now) + "~", limit=_MAX_HOSTS)
    due = sorted(
        (x for host in hosts for x in host.sources if x.due_at <= now), key=lambda x: x.due_at
    )
    if not (chosen := due[: _take_budget(rows, crawl, len(due), now)]):
        return
    ids = [urls.page_id(source.url) for source in chosen]
    updates = records.change(rows, dict.fromkeys(ids, _made_due), now)
    polled = {source.url for source in chosen}
    gone = polled - {new.url for _, new in updates if new and _is_worth_polling(new)}

    def change(old: PolledHost | None) -> PolledHost | None:
        kept = (source for source in (old.sources if old else ()) if source.url not in gone)
        sources = tuple(replace(x, polled_at=now) if x.url in polled else x for x in kept)
        return replace(old, sources=sources) if old and sources else None

    rows.change_many(PolledHost, dict.fromkeys(map(urls.host, polled), change))


def _take_budget(rows: Rows, crawl: CrawlSettings, wanted: int, now: float) -> int:
    cost = DAY / crawl.max_polls_per_day

    def start(old: Pace | None) -> float:
        return min(max(old.spent_until if old else 0, now - max(_BURST_SECONDS, cost)), now)

    def granted(old: Pace | None) -> int:
        return min(wanted, int((now - start(old)) / cost))

    def spent(old: Pace | None) -> Pace | None:
        is_wrong = old and is_future(old.spent_until, now)
        return Pace(start(old) + granted(old) * cost) if granted(old) or is_wrong else old

    return granted(rows.update_many(Pace, {_PACE_ID: spent})[_PACE_ID].old) if wanted else 0


def _made_due(old: UrlRecord | None) -> UrlRecord | None:
    """Ahead of its host's other revisits. One that fails keeps its own, longer pauses."""
    if old and old.state is UrlState.SCHEDULED and _is_worth_polling(old) and not old.failures:
        return replace(old, due_at=0)
    return old


def _is_front_page(record: UrlRecord) -> bool:
    return record.seed or record.url == f"{urls.origin(record.url)}/"


def _is_worth_polling(record: UrlRecord) -> bool:
    if record.stored:
        return _is_front_page(record)
    return record.cause == Rejection.SITEMAP


def _add(rows: Rows, found: Iterable[Source], now: float) -> None:
    by_host = defaultdict(list)
    for source in found:
        by_host[urls.host(source.url)].append(source)
    changes = {name: partial(_with_sources, name, new, now) for name, new in by_host.items()}
    rows.change_many(PolledHost, changes)


def _with_sources(
    name: str, found: Sequence[Source], now: float, old: PolledHost | None
) -> PolledHost:
    """Of too many, those nearest to the front page stay: not each post's feed of comments."""
    sources = {x.url: x for x in (old.sources if old else ()) if not is_future(x.polled_at, now)}
    for source in found:
        if source.url not in sources or source.links not in ("", sources[source.url].links):
            sources[source.url] = source
    ranked = sorted(sources.values(), key=lambda x: (x.depth, len(x.url), x.url))
    pages, lists = [x for x in ranked if not x.is_list], [x for x in ranked if x.is_list]
    return PolledHost(name, (*pages[:_MAX_PAGES], *lists[:_MAX_LISTS]))
