"""Why a URL is or is not in the index, in words."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from otsing.admin.reach import outcome
from otsing.frontier import admission, moves, robots_file, scope
from otsing.model import urls
from otsing.model.causes import Cause
from otsing.model.host_record import HostRecord
from otsing.model.settings import Settings
from otsing.model.url_record import Shelf, UrlRecord
from otsing.process import copies
from otsing.search.duplicates import shown_for
from otsing.services import Services
from otsing.storage import control


def explain(services: Services, spellings: Sequence[str]) -> list[str]:
    """Lines about the first of these URLs that is known, or else about the first."""
    known = services.rows.get_many(UrlRecord, [urls.page_id(url) for url in spellings])
    url = next((url for url in spellings if urls.page_id(url) in known), spellings[0])
    state, record = control.read(services.rows), known.get(urls.page_id(url))
    if not record:
        return [url, f"Not indexed: {_why_unknown(services, state.settings, url)}."]
    lines = [*_standing(services, state.settings, record), *_visits(services, state, record)]
    return [url, *lines]


def _why_unknown(services: Services, settings: Settings, url: str) -> str:
    cause = scope.refusals(services.rows, settings, [url]).get(url) or admission.refusal(url)
    if cause or robots_file.disallowed(services, settings.robot.name, [url]):
        return outcome(UrlRecord(url, cause=cause or Cause.ROBOTS))
    return "no crawled page links to it, or only by nofollow or in a trap; make it a seed"


def _standing(services: Services, settings: Settings, record: UrlRecord) -> Iterator[str]:
    if not record.stored:
        yield f"Not indexed: {outcome(record) if record.cause else 'it has not been fetched yet'}."
        end = moves.destinations(services.rows, [record.url]).get(record.url)
        if end and end != record.moved_to:
            yield f"The redirects end at {end}."
        return
    described = services.index.describe(record.id)
    if not described:
        yield "Stored, and waiting to be indexed; `otsing crawl` finishes that."
    else:
        yield f'Indexed as "{described["title"]}" ({record.size:,} bytes).'
        if shown := shown_for(services.index, record.url):
            yield f"It is a duplicate: results show {shown} in its place."
    for batch in copies.read(services.pages, [record.id], settings.robot.name):
        if (copy := batch.copies[record.id]) and copy.parsed.survey.cuts:
            yield f"Only its beginning was read: {', '.join(copy.parsed.survey.cuts)}."
    if record.failures:
        crawl = settings.crawl
        yield (
            f"The last visit failed: {outcome(record)}. The copy stays until"
            f" {crawl.remove_after_failures} visits in a row have failed, over"
            f" {crawl.remove_after_days:g} days; {record.failures} have."
        )


def _visits(services: Services, state: control.Control, record: UrlRecord) -> Iterator[str]:
    now = services.clock.now()
    if record.visited_at:
        yield f"Last visited {_time(record.visited_at)}."
    if record.shelf is Shelf.PARKED:
        yield "It is not due again."
    elif not record.is_due(now):
        yield f"Next due {_time(record.due_at)}."
    else:
        hindrance = state.rest(now) or _hindrance(services, state.settings, record)
        yield f"Due now, but {hindrance}." if hindrance else "Due now."


def _hindrance(services: Services, settings: Settings, record: UrlRecord) -> str | None:
    crawl, host = settings.crawl, services.rows.get(HostRecord, record.host)
    if record.shelf is Shelf.NEW:
        if 0 < crawl.max_pages <= services.table.totals().get("stored", 0):
            return "crawl.max_pages is reached"
        if host and 0 < crawl.max_pages_per_host <= host.pages:
            return "its host has reached crawl.max_pages_per_host"
    if host and not host.lease and host.next_at > services.clock.now() + host.delay(crawl):
        return f"its server has asked for a pause until {_time(host.next_at)}"
    return None


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")
