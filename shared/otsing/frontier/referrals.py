"""A URL that only private pages lead to has their audience, until something public names it.

Each URL's row holds a `Referral`, and each page offers one to the URLs that it links or redirects
to. Of two, the later epoch wins, and within an epoch the public. So the order in which pages are
processed makes no difference to the result.

A new login begins a new epoch, since pages that were public may be so no longer. `process.tracer`
takes it from the seeds to every URL that public pages still lead to. Only then do private pages
offer it too, so that the public pages in their menus are not hidden meanwhile.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from otsing.frontier import audiences, freshness, records
from otsing.model import urls
from otsing.model.document import ParsedDocument, Rejection
from otsing.model.messages import ProcessPages, TraceLinks
from otsing.model.page import AUDIENCE_SEPARATOR
from otsing.model.row import Row
from otsing.model.settings import PUBLIC, Settings
from otsing.model.url_record import Referral, UrlRecord
from otsing.storage import Queue
from otsing.storage.rows import Change, Rows, Update

_ID = "main"
_MAX_AUDIENCES = 10  # of one URL; each lengthens the name of its index

Source = tuple[UrlRecord, Collection[str]]  # a page or a redirect, and the URLs that it leads to


@dataclass(frozen=True)
class Epochs(Row):
    """Absent until there is a login or a private page. Until then no referral is read."""

    kind = "epochs"

    logins: tuple[tuple[str, str], ...] = ()  # each one's prefix and audience
    public: int = 0  # that seeds and robots.txt offer
    private: int = 0  # that private pages offer; behind `public` while links are being traced


def epochs(rows: Rows) -> Epochs | None:
    return rows.get(Epochs, _ID)


def follow_logins(rows: Rows, tasks: Queue, settings: Settings, *, has_crawled: bool) -> None:
    """Begin a new epoch if the logins have changed, or if pages were stored without referrals."""
    logins = tuple(sorted((login.url, login.audience) for login in settings.logins))
    if old := epochs(rows):
        if old.logins == logins:
            return
    elif not logins and not any(x.startswith("login pages:") for x in rows.table.totals()):
        return
    new = replace(old or Epochs(), logins=logins)
    if has_crawled:
        new = replace(new, public=new.public + 1)
        tasks.send([TraceLinks(epoch=new.public).message()])
    rows.change(Epochs, _ID, lambda now: _latest(now or new, new))


def reach_epoch(rows: Rows, *, public: int = 0, private: int = 0) -> Epochs:
    def change(old: Epochs | None) -> Epochs:
        return _latest(old or Epochs(), replace(old or Epochs(), public=public, private=private))

    return rows.change(Epochs, _ID, change) or Epochs()


def offer(settings: Settings, source: UrlRecord, private_epoch: int = 0) -> Referral:
    own = audiences.own(settings, source)
    return source.referral if own == PUBLIC else Referral(own, private_epoch)


def merged(one: Referral, other: Referral) -> Referral:
    if one.epoch != other.epoch:
        return max(one, other, key=lambda referral: referral.epoch)
    names = {name for x in (one, other) for name in x.audience.split(AUDIENCE_SEPARATOR)}
    audience = AUDIENCE_SEPARATOR.join(sorted(names)[:_MAX_AUDIENCES])
    return Referral(PUBLIC if PUBLIC in names else audience, one.epoch)


def targets(record: UrlRecord, document: ParsedDocument | None) -> list[str]:
    followed = [link.url for link in document.links if link.follow] if document else []
    redirect = document.redirect if document else record.moved_to
    return [*followed, redirect] if redirect else followed


def pass_on(
    rows: Rows, settings: Settings, sources: Sequence[Source], now: float
) -> list[Update[UrlRecord]]:
    """Returns the targets that must now pass their own referrals on."""
    if not (current := epochs(rows)):
        return []
    offers: dict[str, Referral] = {}
    for record, linked in sources:
        offered = offer(settings, record, current.private)
        for url in linked:
            offers[url] = merged(offers[url], offered) if url in offers else offered
    return _receive(rows, offers, now)


def name_publicly(rows: Rows, named: Iterable[str], now: float) -> list[Update[UrlRecord]]:
    """As `pass_on`, for seeds and for the sitemaps in a robots.txt."""
    if not (current := epochs(rows)):
        return []
    return _receive(rows, dict.fromkeys(named, Referral(PUBLIC, current.public)), now)


def settle(rows: Rows, sources: Sequence[Source], now: float) -> list[Update[UrlRecord]]:
    """Note that these have passed their referrals on. Returns those that have a newer one."""

    def settled(passed: Referral, old: UrlRecord | None) -> UrlRecord | None:
        if not old:
            return None
        record = replace(old, referral_pending=False)
        return record if old.referral == passed else to_pass_on(record)

    if not epochs(rows):
        return []
    return _change(rows, {x.id: partial(settled, x.referral) for x, _ in sources}, now)


def process(queue: Queue, pending: Iterable[Update[UrlRecord]]) -> None:
    """The processor relabels each one's page, and passes its referral on."""
    queue.send(ProcessPages.messages(new.id for _, new in pending if new))


def to_pass_on(record: UrlRecord) -> UrlRecord:
    """The links of a sitemap or a noindex page are stored nowhere, so its server is asked again."""
    if record.stored or record.moved_to:
        return replace(record, referral_pending=True)
    if record.cause in (Rejection.SITEMAP, Rejection.NOINDEX):
        return freshness.rejection_forgotten(freshness.due_now(record))
    return record


def _receive(rows: Rows, offers: Mapping[str, Referral], now: float) -> list[Update[UrlRecord]]:
    def received(offered: Referral, old: UrlRecord | None) -> UrlRecord | None:
        if not old or (referral := merged(old.referral, offered)) == old.referral:
            return old
        return to_pass_on(replace(old, referral=referral))

    return _change(rows, {urls.page_id(x): partial(received, offers[x]) for x in offers}, now)


def _change(
    rows: Rows, changes: Mapping[str, Change[UrlRecord]], now: float
) -> list[Update[UrlRecord]]:
    """Rows that were pending already count too, in case an earlier try was killed."""
    updates = records.change(rows, changes, now)
    return [update for update in updates if update.new and update.new.referral_pending]


def _latest(old: Epochs, new: Epochs) -> Epochs:
    return replace(new, public=max(old.public, new.public), private=max(old.private, new.private))
