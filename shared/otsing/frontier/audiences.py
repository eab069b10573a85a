"""The audience that a page is stored with. Who may then see it is for `model.gate` to say."""

from dataclasses import replace

from otsing.model.document import Link
from otsing.model.gate import Gate
from otsing.model.page import Page
from otsing.model.settings import PUBLIC, Login, Settings
from otsing.model.url_record import UrlRecord
from otsing.model.urls import page_id


def login_id(login: Login | None) -> str:
    """Its short name in pages, rows and totals."""
    return page_id(login.url)[:8] if login else ""


def of_url(settings: Settings, url: str) -> str:
    """The audience that the logins alone give a URL."""
    return Gate(settings.logins).audience(url) or PUBLIC


def own(settings: Settings, record: UrlRecord) -> str:
    """The audience of a URL's links and redirect, whoever leads to the URL itself."""
    if not record.stored:
        return of_url(settings, record.url)
    stored = _uninherited(record)
    # Where two audiences claim the page, the stored one stands in until it has been relabelled.
    claimed = Gate(settings.logins).audience(record.url, stored, record.drawn_from)
    return claimed or (of_url(settings, record.url) if stored == PUBLIC else stored)


def labelled(settings: Settings, record: UrlRecord, page: Page) -> Page:
    """A page that has just been fetched."""
    return relabelled(settings, record, replace(page, login=login_id(settings.login_for(page.url))))


def relabelled(settings: Settings, record: UrlRecord, page: Page) -> Page:
    """A stored page under the logins and the referral that it has now.

    One that a login has made private never gets the public, nor a wider login's audience once its
    own has been removed: those follow only when the server sends the page again.
    """
    audience, wanted = _uninherited(page), of_url(settings, page.url)
    is_orphan = audience != PUBLIC and page.login not in map(login_id, settings.logins)
    if wanted != PUBLIC and not is_orphan:
        audience = wanted
    inherited = audience == PUBLIC and record.referral.audience != PUBLIC
    if inherited:
        audience = record.referral.audience
    if audience != page.audience:  # a browser may have drawn on what the old audience can see
        page = replace(page, extracted=None, drawn_from=())
    return replace(page, audience=audience, inherited=inherited)


def is_current(settings: Settings, record: UrlRecord) -> bool:
    """Whether the page was fetched as it would be now. If not, a 304 would prove nothing."""
    wanted = of_url(settings, record.url), login_id(settings.login_for(record.url))
    return (_uninherited(record), record.login) == wanted


def may_pass(settings: Settings, audience: str, target: str) -> bool:
    """A private page passes rank and anchor text only to the pages of its own audience."""
    return audience == PUBLIC or of_url(settings, target) == audience


def passing_links(settings: Settings, audience: str, links: tuple[Link, ...]) -> tuple[Link, ...]:
    """For the link log, where the others stay as nofollow, for the operator's reports."""
    if audience == PUBLIC:
        return links
    return tuple(
        link if may_pass(settings, audience, link.url) else link._replace(follow=False)
        for link in links
    )


def _uninherited(page: Page | UrlRecord) -> str:
    return PUBLIC if page.inherited else page.audience
