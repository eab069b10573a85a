"""What a visit does to a URL's record: when it is next due, and whether its page stays."""

from dataclasses import replace

from otsing.model.clock import DAY
from otsing.model.page import Page
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import UNKNOWN_COPY, Shelf, UrlRecord

ATTEMPTS = 3  # in one visit, when the server is busy or the connection breaks
GONE_STATUSES = (204, 401, 403, 404, 410)
_MAX_VALIDATOR = 200
_FIRST_SHARE = 1 / 4  # of the longest interval, for a page whose habits are not known yet
_LEAST_SHARE = 1 / 64
_MARGIN = 0.95  # visits come a little early, so that a queue does not make them late
_FIRST_RETRY = 600
_LONGEST_RETRY = 2 * DAY  # while there is a copy whose fate hangs on it


def fetched(record: UrlRecord, page: Page, digest: str, crawl: CrawlSettings) -> UrlRecord:
    """The server sent a page, which is in the store unless it was refused before."""
    if record.visited_at >= page.fetched_at and digest in (record.digest, record.refused):
        return record  # the indexer and the fetcher may both report one visit
    etag, last_modified = (page.headers.get(name, "") for name in ("etag", "last-modified"))
    record = replace(record, etag=_validator(etag), last_modified=_validator(last_modified))
    if digest in (record.digest, record.refused):
        return unchanged(record, page.fetched_at, crawl)
    changed = replace(record, digest=digest, refused="", size=len(page.body), moved_to="")
    return _confirmed(changed, record.interval / 2, page.fetched_at, crawl)


def unchanged(record: UrlRecord, now: float, crawl: CrawlSettings) -> UrlRecord:
    return _confirmed(record, record.interval * 2, now, crawl)


def gone(
    record: UrlRecord, cause: str, now: float, crawl: CrawlSettings, detail: str = ""
) -> UrlRecord:
    """There is no page here now. One that has only just left is the likeliest to return."""
    interval = _longest(crawl) * _LEAST_SHARE if record.stored else record.interval * 2
    record = replace(_visited(without_copy(record), now), cause=cause, detail=detail)
    return _due_in(record, interval or _longest(crawl), now, crawl)


def failed(
    record: UrlRecord, cause: str, now: float, crawl: CrawlSettings, detail: str = ""
) -> UrlRecord:
    """The server could not say. The copy stays until that has gone on for too long."""
    failures, since = record.failures + 1, record.failing_since or now
    lasting = now - since >= crawl.remove_after_days * DAY
    if not record.stored or (lasting and failures >= crawl.remove_after_failures):
        record = without_copy(record)
    longest = min(_longest(crawl), _LONGEST_RETRY) if record.stored else _longest(crawl)
    pause = min(_FIRST_RETRY * 3.0 ** min(failures - 1, 20), longest)
    return replace(
        _visited(record, now),
        due_at=_rounded(now, pause),
        cause=cause,
        detail=detail,
        failures=failures,
        failing_since=since,
    )


def refused(record: UrlRecord, digest: str, cause: str, moved_to: str = "") -> UrlRecord:
    """The indexer found this content not worth keeping. Its validators still spare a download."""
    return replace(record, digest="", size=0, refused=digest, cause=cause, moved_to=moved_to)


def hastened(record: UrlRecord) -> UrlRecord:
    return replace(record, shelf=Shelf.AGAIN) if record.shelf is Shelf.TIMED else record


def postponed(record: UrlRecord, now: float, crawl: CrawlSettings) -> UrlRecord:
    """Its next visit counted from now, as for an old copy that has just been imported."""
    return _due_in(record, record.interval, now, crawl) if record.due_at < now else record


def in_doubt(record: UrlRecord) -> UrlRecord:
    """The store and the record disagree about the copy, so the next visit fetches it whole."""
    return replace(hastened(without_copy(record)), digest=UNKNOWN_COPY)


def parked(record: UrlRecord, cause: str) -> UrlRecord:
    return replace(without_copy(record), shelf=Shelf.PARKED, cause=cause, detail="")


def unparked(record: UrlRecord) -> UrlRecord:
    return replace(record, shelf=Shelf.NEW, cause="") if record.shelf is Shelf.PARKED else record


def rescheduled(record: UrlRecord, crawl: CrawlSettings) -> UrlRecord:
    """The record under a `refresh_days` that may have been shortened."""
    latest = record.visited_at + _longest(crawl)
    if record.shelf is Shelf.TIMED and record.due_at > latest:
        return replace(record, due_at=_rounded(record.visited_at, _longest(crawl)))
    return record


def without_copy(record: UrlRecord) -> UrlRecord:
    return replace(record, digest="", refused="", size=0, etag="", last_modified="", moved_to="")


def _confirmed(record: UrlRecord, interval: float, now: float, crawl: CrawlSettings) -> UrlRecord:
    cause = record.cause if record.refused else ""
    record = replace(_visited(record, now), confirmed_at=now, cause=cause, detail="")
    record = record if record.refused else replace(record, hops=0)
    return _due_in(record, interval or _longest(crawl) * _FIRST_SHARE, now, crawl)


def _visited(record: UrlRecord, now: float) -> UrlRecord:
    shelf = Shelf.PARKED if record.shelf is Shelf.PARKED else Shelf.TIMED
    return replace(
        record, shelf=shelf, visited_at=now, attempts=0, failures=0, failing_since=0, linkers=""
    )


def _due_in(record: UrlRecord, interval: float, now: float, crawl: CrawlSettings) -> UrlRecord:
    interval = min(max(interval, _longest(crawl) * _LEAST_SHARE), _longest(crawl))
    return replace(record, interval=interval, due_at=_rounded(now, interval))


def _rounded(now: float, wait: float) -> float:
    """Far-off visits fall on whole days, which keeps the totals by due time few."""
    return (now + wait) // DAY * DAY if wait > 2 * DAY else now + wait


def _longest(crawl: CrawlSettings) -> float:
    return crawl.refresh_days * DAY * _MARGIN


def _validator(value: str) -> str:
    return value if len(value) <= _MAX_VALIDATOR and value.isprintable() else ""
