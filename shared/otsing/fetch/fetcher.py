"""Fetches one batch of a host's URLs, and says what each answer means."""

from collections import Counter
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial

from otsing.fetch import lease
from otsing.fetch.http import FetchError, FetchRequest, FetchResponse
from otsing.fetch.robots_txt import RobotsTxt
from otsing.fetch.session import HostSession, OutOfTime
from otsing.frontier import freshness, robots, scope
from otsing.frontier.admission import Admission, SeenUrls
from otsing.frontier.bandwidth import BandwidthMeter
from otsing.frontier.outcomes import Outcomes
from otsing.frontier.robots import RobotsFiles, RobotsRecord
from otsing.model import media, urls
from otsing.model.clock import Clock
from otsing.model.document import Rejection
from otsing.model.messages import FetchBatch
from otsing.model.page import KEPT_HEADERS, MAX_BYTES, Page
from otsing.model.url_record import Cause, UrlRecord, http_cause
from otsing.storage import Queue
from otsing.storage.control import Control
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

_MAX_UNANSWERED = 3  # requests in a row, after which the whole server may be down


def fetch(
    rows: Rows,
    pages: PageStore,
    events: Queue,
    robots_files: RobotsFiles,
    bandwidth: BandwidthMeter,
    state: Control,
    clock: Clock,
    batch: FetchBatch,
) -> Counter[str]:
    """Returns counts of what was `fetched`, of `errors` and of `bytes`."""
    settings, crawl = state.settings, state.settings.crawl
    if state.pause(clock.now()):
        lease.drop(rows, batch, clock.now())
        return Counter()
    if not (host := lease.take(rows, batch, crawl, clock)):
        return Counter()

    session = HostSession(rows, host, settings, clock, bandwidth)
    admission = Admission(rows, robots_files, SeenUrls(), settings, clock)
    robots_txt = RobotsTxt(rows, robots_files, admission, session, settings.robot.name, clock)
    outcomes = Outcomes(rows, pages, events, settings)
    fetcher, new = _Fetcher(rows, session, robots_txt, outcomes, clock), 0
    # Leaving this block writes the totals, so that `max_pages` counts the batch's pages as stored
    # before the end of the lease stops them counting as reserved.
    counting = rows.table.buffered_counters() if crawl.max_pages else nullcontext()
    try:
        with counting, closing(session.client), suppress(OutOfTime):
            robots_txt.fetch_redirected()
            records = rows.get_many(UrlRecord, [urls.page_id(url) for url in batch.urls])
            refused = scope.refusals(rows, settings, batch.urls)
            for record in filter(None, (records.get(urls.page_id(url)) for url in batch.urls)):
                if cause := refused.get(record.url):
                    outcomes.writer.apply(record, partial(freshness.suspended, cause=cause))
                elif record.is_due(clock.now()):
                    fetcher.visit(record)
                    new += not record.stored
    finally:
        counts = outcomes.writer.take_counts(host.name)
        lease.release(rows, replace(session.host, last_batch_new=new), counts, clock.now())
    return fetcher.counts + Counter(bytes=session.client.downloaded)


class _Fetcher:
    def __init__(
        self,
        rows: Rows,
        session: HostSession,
        robots_txt: RobotsTxt,
        outcomes: Outcomes,
        clock: Clock,
    ) -> None:
        self._rows, self._session, self._robots_txt = rows, session, robots_txt
        self._outcomes, self._now = outcomes, clock.now
        self.counts: Counter[str] = Counter()

    def visit(self, record: UrlRecord) -> None:
        rules = self._robots_txt.rules(urls.origin(record.url))
        if isinstance(rules, RobotsRecord):
            self._outcomes.failed(record, rules.cause, self._now(), rules.detail)
        elif not rules.allows(record.url):
            self._outcomes.gone(record, Cause.ROBOTS, self._now())
        else:
            result = self._session.get(_request(record))
            if isinstance(result, FetchError):
                self._fail(record, result.cause, result.detail, retry=result.is_transient)
            else:
                self._interpret(record, result, self._now())

    def _interpret(self, record: UrlRecord, response: FetchResponse, now: float) -> None:
        status, headers = response.status, response.headers
        if response.location is not None:
            target = urls.normalise(response.location, record.url) if response.location else None
            self._outcomes.moved(record, target, now, set_cookie=response.set_cookie)
        elif status == 304 and (record.etag or record.last_modified):
            self._outcomes.unchanged(record, now)
        elif status in freshness.GONE_STATUSES:
            self._outcomes.gone(record, http_cause(status), now)
        elif status not in (200, 203):
            self._fail(record, http_cause(status), retry=response.is_throttled)
            return
        elif not media.is_wanted(kind := headers.get("content-type"), record.url):
            self._outcomes.gone(record, Rejection.UNSUPPORTED, now, media.media_type(kind)[:100])
        else:
            kept = {name: headers[name] for name in KEPT_HEADERS if name in headers}
            page = Page(record.url, response.body, kept, now, response.address, response.cut)
            self._outcomes.fetched(record, page)
        self.counts["fetched"] += 1

    def _fail(self, record: UrlRecord, cause: str, detail: str = "", *, retry: bool) -> None:
        self.counts["errors"] += 1
        if retry and record.attempts + 1 < freshness.ATTEMPTS:
            self._outcomes.writer.apply(record, lambda old: replace(old, attempts=old.attempts + 1))
        else:
            self._outcomes.failed(record, cause, self._now(), detail)
        if self._session.host.unanswered >= _MAX_UNANSWERED:
            # One request for robots.txt then tells whether the server is down, not one a page.
            robots.expire(self._rows, [record.host])
            raise OutOfTime


def _request(record: UrlRecord) -> FetchRequest:
    conditions = {"If-None-Match": record.etag, "If-Modified-Since": record.last_modified}
    return FetchRequest(
        record.url,
        MAX_BYTES,
        headers=[f"{name}: {value}" for name, value in conditions.items() if value],
        wants=lambda content_type: media.is_wanted(content_type, record.url),
    )
