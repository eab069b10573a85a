"""Takes in visits that were made elsewhere, as if our own robot had made them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from otsing.frontier import audiences, freshness, redirects, scope, seeds
from otsing.frontier.holds import Refusal
from otsing.frontier.outcomes import Outcomes
from otsing.frontier.seeds import IMPORT, Seed
from otsing.model import urls
from otsing.model.clock import Clock
from otsing.model.host_record import HostRecord
from otsing.model.page import Page
from otsing.model.settings import PUBLIC, Settings
from otsing.model.url_record import Cause, UrlRecord, http_cause
from otsing.storage import Queue, control
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

AUDIENCE_FIELD = "Otsing-Audience"  # in the header of a private page's record
BLOCKS_URI = "urn:otsing:blocks"  # of a metadata record that has a block on each line


@dataclass(frozen=True)
class Absence:
    """A visit that gave no page."""

    url: str
    fetched_at: float
    status: int
    moved_to: str | None = None  # a kept URL
    audience: str = PUBLIC  # who may know of the URL, and of where it leads


@dataclass(frozen=True)
class Intake:
    rows: Rows
    pages: PageStore
    events: Queue  # the pages queue
    clock: Clock

    def take(self, visits: Sequence[Page | Absence]) -> int:
        """Returns how many were taken: not those that are out of scope, blocked or outdated."""
        rows, now, settings = self.rows, self.clock.now(), control.read(self.rows).settings
        outcomes, taken = Outcomes(rows, self.pages, self.events, settings), 0
        self._add_to_scope({urls.host(visit.url): visit.url for visit in visits})
        refused = scope.refusals(rows, settings, [visit.url for visit in visits])
        for visit in visits:
            record = rows.get(UrlRecord, urls.page_id(visit.url)) or UrlRecord(visit.url)
            at = min(visit.fetched_at or now, now)
            if visit.url in refused or at <= record.visited_at:
                continue
            if isinstance(visit, Absence) and record.stored and record.audience != PUBLIC:
                continue  # whoever made the file may have had no login
            record = outcomes.writer.apply(record, freshness.resumed)
            audience = _audience(settings, visit, record)
            record = outcomes.referred(record, audience)
            if isinstance(visit, Page):
                outcomes.fetched(record, replace(visit, fetched_at=at, audience=audience))
            elif visit.moved_to:
                _move(outcomes, record, visit.moved_to, at)
            elif visit.status in freshness.GONE_STATUSES:
                outcomes.gone(record, http_cause(visit.status), at)
            else:
                continue
            outcomes.writer.apply(record, lambda old: freshness.postponed(old, now, settings.crawl))
            taken += 1
        outcomes.writer.close(now, {urls.host(x.url) for x in visits if x.url not in refused})
        return taken

    def _add_to_scope(self, samples: Mapping[str, str]) -> None:
        """The hosts join the default scope. A file cannot vouch for a private address, though."""
        known = self.rows.get_many(HostRecord, samples.keys())
        new = [url for host, url in samples.items() if not (host in known and known[host].seeded)]
        fronts = [Seed(f"{urls.origin(url)}/", named=False, via=IMPORT) for url in new]
        seeds.add_to_scope(self.rows, fronts)


def _audience(settings: Settings, visit: Page | Absence, record: UrlRecord) -> str:
    """Private if the file, the logins or the page stored before say so."""
    named = (visit.audience, audiences.of_url(settings, visit.url), record.audience)
    return next((audience for audience in named if audience != PUBLIC), PUBLIC)


def _move(outcomes: Outcomes, record: UrlRecord, target: str, at: float) -> None:
    if dead_end := redirects.dead_end(record, target, set_cookie=False):
        outcomes.gone(record, dead_end, at)
    else:
        outcomes.follow(record, target, at, set_cookie=False)
        outcomes.removed(record, Refusal(record.url, at, Cause.MOVED, target))
