"""One visit to one URL: from robots.txt's verdict and the server's answer to the stores."""

from collections import Counter
from dataclasses import replace

from otsing.connections import Connections
from otsing.fetch.http import Answer, Failure, Request
from otsing.fetch.permission import Permissions
from otsing.fetch.turn import Turn, TurnOver
from otsing.frontier import freshness, robots_record
from otsing.frontier.ledger import Ledger
from otsing.frontier.robots_record import RobotsRecord
from otsing.frontier.visits import Visits
from otsing.model import causes, media, urls
from otsing.model.causes import Cause
from otsing.model.document import Rejection
from otsing.model.page import KEPT_HEADERS, MAX_BYTES, Page
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord

_SILENCES_BEFORE_DOUBT = 3


class Visitor:
    def __init__(
        self, connections: Connections, settings: Settings, turn: Turn, ledger: Ledger
    ) -> None:
        self.permissions = Permissions(connections, settings, turn)
        self.counts: Counter[str] = Counter()
        self._connections, self._turn, self._ledger = connections, turn, ledger
        self._visits = Visits(connections, settings, ledger)

    def visit(self, record: UrlRecord) -> None:
        rules, now = self.permissions.of(urls.origin(record.url)), self._connections.clock.now
        if isinstance(rules, RobotsRecord):
            self._visits.failed(record, rules.cause, now(), rules.detail)
        elif not rules.allows(record.url):
            self._visits.gone(record, Cause.ROBOTS, now())
        else:
            result = self._turn.get(_request(record))
            if isinstance(result, Failure):
                self._fail(record, result.cause, result.detail, may_pass=result.may_pass)
            else:
                self._take(record, result, now())

    def _take(self, record: UrlRecord, answer: Answer, now: float) -> None:
        if answer.location is not None:
            target = urls.normalise(answer.location, record.url) if answer.location else None
            self._visits.moved(record, target, now, set_cookie=answer.set_cookie)
        elif answer.status == 304 and (record.etag or record.last_modified):
            self._visits.unchanged(record, now)
        elif answer.status in freshness.GONE_STATUSES:
            self._visits.gone(record, causes.of_status(answer.status), now)
        elif answer.status not in (200, 203):
            self._fail(record, causes.of_status(answer.status), may_pass=answer.asks_for_less)
            return
        elif not media.is_wanted(kind := answer.headers.get("content-type"), record.url):
            self._visits.gone(record, Rejection.UNSUPPORTED, now, media.media_type(kind)[:100])
        else:
            headers = {
                name: answer.headers[name] for name in KEPT_HEADERS if name in answer.headers
            }
            page = Page(record.url, answer.body, headers, now, answer.address, answer.cut)
            self._visits.fetched(record, page)
        self.counts["fetched"] += 1

    def _fail(self, record: UrlRecord, cause: str, detail: str = "", *, may_pass: bool) -> None:
        self.counts["errors"] += 1
        now = self._connections.clock.now()
        if may_pass and record.attempts + 1 < freshness.ATTEMPTS:
            self._ledger.change(record, lambda old: replace(old, attempts=old.attempts + 1))
        else:
            self._visits.failed(record, cause, now, detail)
        if self._turn.host.silences >= _SILENCES_BEFORE_DOUBT:
            # Let robots.txt tell whether the whole server is down, rather than every page.
            robots_record.expire(self._connections.rows, [record.host])
            raise TurnOver


def _request(record: UrlRecord) -> Request:
    conditions = {"If-None-Match": record.etag, "If-Modified-Since": record.last_modified}
    return Request(
        record.url,
        MAX_BYTES,
        headers=[f"{name}: {value}" for name, value in conditions.items() if value],
        wants=lambda content_type: media.is_wanted(content_type, record.url),
    )
