"""Why a URL is or is not in the index, in words."""

from collections.abc import Iterator, Sequence

from otsing.admin import attention, reports
from otsing.admin.crawl_notices import moment
from otsing.connections import Connections
from otsing.frontier import announcements, budgets, nofollow, redirects
from otsing.frontier.admission import Admission, SeenUrls, new_records
from otsing.frontier.order import LinkingPage
from otsing.frontier.robots import RobotsFiles
from otsing.linkgraph import conclusions
from otsing.linkgraph.inlinks import Inlinks
from otsing.model import urls
from otsing.model.clock import Deadline
from otsing.model.host_record import HostRecord
from otsing.model.page import AUDIENCE_SEPARATOR
from otsing.model.patterns import matches_any
from otsing.model.settings import PUBLIC, CrawlSettings, Settings
from otsing.model.signals import Signals
from otsing.model.url_record import Cause, UrlRecord, UrlState
from otsing.process import rebuild, refusals
from otsing.process.documents import Batch, Check, Documents
from otsing.storage import blocks, control
from otsing.storage.documents import DocumentStore

_REMEDIES: dict[str, str] = {
    Cause.OUT_OF_SCOPE: "make its host a seed, or widen [scope]",
    Cause.EXCLUDED: "see scope.exclude",
    Cause.BLOCKED: "`otsing unblock` lets it back in",
    Cause.URL_BUDGET: "raise that setting",
    Cause.HOST_BUDGET: "raise that setting, or make it a seed",
    **attention.FILE_REMEDIES,
}
_NOT_YET = "the links to it have not been followed yet; `otsing crawl` does that"
_IN_A_TRAP = "the links to it are in a crawler trap; make it a seed"
_NOFOLLOW = (
    "it is linked to only by nofollow; make it a seed, or set crawl.follow_nofollow for a site's"
    " links to itself"
)
_LINKING_PAGES = 10


def explain(
    connections: Connections, spellings: Sequence[str], *, inlinks: Inlinks | None = None
) -> list[str]:
    """Lines about the first of these URLs that is known, or else about the first.

    A caller that has the URL's `inlinks` already shows them itself.
    """
    known = connections.rows.get_many(UrlRecord, [urls.page_id(url) for url in spellings])
    url = next((url for url in spellings if urls.page_id(url) in known), spellings[0])
    state, record = control.read(connections.rows), known.get(urls.page_id(url))
    found = inlinks or reports.linked_from(connections, url, _LINKING_PAGES)
    notes = [] if inlinks else list(_linked_from(found))
    if wrong := announcements.read(connections.rows, urls.host(url)).wrong:
        notes.append(
            f"An IndexNow announcement for its host was refused: {wrong.location}: {wrong.fault}."
        )
    if not record:
        reason = _why_unknown(connections, state.settings, url, found)
        return [url, f"Not indexed: {reason}.", *notes]
    lines = [*_in_index(connections, state.settings, record), *_visits(connections, state, record)]
    return [url, *lines, *notes]


def outcome(record: UrlRecord) -> str:
    """Why the last visit gave no page."""
    detail = record.detail or _REMEDIES.get(record.cause)
    where = f" to {record.moved_to}" if record.moved_to else ""
    return f"{record.cause}{where}" + (f" ({detail})" if detail else "")


def _linked_from(found: Inlinks) -> Iterator[str]:
    if found.pages:
        yield f"Linked from {found.pages:,} {'page' if found.pages == 1 else 'pages'}:"
        yield from (f"  {x.url}" + (f' ("{x.text}")' if x.text else "") for x in found.first)
    if more := found.pages - len(found.first):
        yield f"  and {more:,} more"


def _why_unknown(connections: Connections, settings: Settings, url: str, found: Inlinks) -> str:
    robots = RobotsFiles(connections.bucket)
    admission = Admission(connections.rows, robots, SeenUrls(), settings, connections.clock)
    if cause := admission.why_refused(url):
        return outcome(UrlRecord(url, cause=cause))
    if found.pages:
        return _why_not_followed(connections, settings, url, found)
    host = connections.rows.get(HostRecord, urls.host(url))
    if host and (budget := _spent_budget(host, settings.crawl)):
        return f"no crawled page links to it, and {budget}"
    return "no crawled page links to it; make it a seed"


def _why_not_followed(
    connections: Connections, settings: Settings, url: str, found: Inlinks
) -> str:
    """By the stored documents of the first pages that link to it."""
    batch = _read(connections, [urls.page_id(x.url) for x in found.first])
    reasons = set()
    for id, stored in batch.documents.items():
        if not (stored and id in batch.records):
            continue
        document = nofollow.obeyed(settings, stored)
        followed = [link.url for link in document.links if link.follow]
        page = LinkingPage(batch.records[id], document.links, stored.fetched_at, document.text)
        if url in followed:
            is_trap = url not in new_records(settings, page, followed)
            reasons.add(_IN_A_TRAP if is_trap else _NOT_YET)
        elif any(link.url == url for link in document.links):
            reasons.add(_NOFOLLOW)
    return next((x for x in (_NOT_YET, _IN_A_TRAP, _NOFOLLOW) if x in reasons), _NOT_YET)


def _read(connections: Connections, ids: Sequence[str]) -> Batch:
    documents = Documents(connections.rows, connections.pages, DocumentStore(connections.bucket))
    return next(documents.read(ids, Deadline(connections.clock), Check.ROW))


def _spent_budget(host: HostRecord, crawl: CrawlSettings) -> str | None:
    setting = budgets.spent(host, crawl)
    return setting and f"its host has reached {setting}"


def _in_index(connections: Connections, settings: Settings, record: UrlRecord) -> Iterator[str]:
    if not record.stored:
        yield f"Not indexed: {outcome(record) if record.cause else 'it has not been fetched yet'}."
        end = redirects.destinations(connections.rows, [record.url]).get(record.url)
        if end and end != record.moved_to:
            yield f"The redirects end at {end}."
        if record.is_wrong_guess:
            yield "The robot only guessed this address, so it does not count as broken."
        return
    audience = blocks.gate(connections.rows, settings).audience(
        record.url, record.audience, record.drawn_from
    )
    yield from _listing(connections, settings, record, is_withheld=audience is None)
    yield from attention.unread_page(connections.rows, settings.content, record)
    if audience and audience != PUBLIC:
        names = " or ".join(audience.split(AUDIENCE_SEPARATOR))
        yield f"It is private: only the audience {names} can find it."
    if record.inherited:
        yield "That is because only private pages lead to it, and no sitemap or seed names it."
    if record.cause == Cause.PARSER_FAULT:
        yield (
            f"On its latest content, {outcome(record)}. Nothing is lost: it is parsed again by"
            " `otsing dead-letters retry`, and at the next visit."
        )
    elif (
        document := _read(connections, [record.id]).documents.get(record.id)
    ) and document.truncations:
        yield f"Only its beginning was read: {', '.join(document.truncations)}."
    yield from _failure(settings.crawl, record)


def _listing(
    connections: Connections, settings: Settings, record: UrlRecord, *, is_withheld: bool
) -> Iterator[str]:
    """Whether a stored page is a result."""
    rows = connections.rows
    if is_withheld:
        yield "Not shown: some of its text is blocked, or two audiences claim it."
    elif matches_any(settings.scope.follow_only, record.url):
        yield "Not indexed: it matches scope.follow_only, so only its links are followed."
    elif reason := refusals.reason(rows, record.id):
        yield f"OpenSearch refused it for good: {reason}."
    elif not (described := connections.index.describe(record.id)):
        wait = (
            "the index is being rebuilt"
            if rebuild.under_way(rows)
            else "`otsing crawl` finishes that"
        )
        yield f"Stored, and waiting to be indexed; {wait}."
    else:
        verdict = "Only partly read, and listed" if record.needs else "Indexed"
        yield f'{verdict} as "{described["title"]}" ({record.size:,} bytes).'
        yield from conclusions.sentences(rows.get(Signals, record.id))


def _failure(crawl: CrawlSettings, record: UrlRecord) -> Iterator[str]:
    if record.held:
        yield "It is held, not removed, since its host's other pages answer likewise."
    if record.copy_withheld:
        yield "No cached copy is shown until its server sends it again."
    if record.failed_login:
        yield f"The last visit failed: {outcome(record)}. The page stays until the login works."
    elif record.failures:
        yield (
            f"The last visit failed: {outcome(record)}. The copy stays until"
            f" {crawl.remove_after_failures} visits in a row have failed, over"
            f" {crawl.remove_after_days:g} days; {record.failures - record.uncounted} have."
        )
        if record.uncounted:
            yield f"{record.uncounted} more do not count, since the fault may have been ours."


def _visits(connections: Connections, state: control.Control, record: UrlRecord) -> Iterator[str]:
    now = connections.clock.now()
    if record.visited_at:
        yield f"Last visited {moment(record.visited_at)}."
    if record.state is UrlState.SUSPENDED:
        yield "It is not due again."
    elif not record.is_due(now):
        yield f"Next due {moment(record.due_at)}."
    else:
        obstacle = state.pause(now) or _obstacle(connections, state.settings, record)
        yield f"Due now, but {obstacle}." if obstacle else "Due now."


def _obstacle(connections: Connections, settings: Settings, record: UrlRecord) -> str | None:
    crawl, host = settings.crawl, connections.rows.get(HostRecord, record.host)
    if record.state is UrlState.NEW:
        if 0 < crawl.max_pages <= connections.table.totals().get("stored", 0):
            return "crawl.max_pages is reached"
        if host and (budget := _spent_budget(host, crawl)):
            return budget
    if host and not host.lease and host.next_at > connections.clock.now() + host.delay(crawl):
        return f"its server has asked for a pause until {moment(host.next_at)}"
    return None
