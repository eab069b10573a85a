"""Who may find a page, and how a stored page follows a change of the logins."""

from dataclasses import replace

from otsing.model.document import Link
from otsing.model.page import Page
from otsing.model.settings import PUBLIC, Login, Settings
from otsing.model.url_record import UrlRecord
from otsing.model.urls import page_id


def login_id(login: Login | None) -> str:
    """Its short name in pages, rows and totals."""
    return page_id(login.url)[:8] if login else ""


def of_url(settings: Settings, url: str) -> str:
    """The audience of a page that is fetched from this URL now."""
    login = settings.login_for(url)
    return login.audience if login else PUBLIC


def of_page(settings: Settings, page: Page | UrlRecord) -> str:
    """A public page that a login has come to cover is private before it has been relabelled."""
    return of_url(settings, page.url) if page.audience == PUBLIC else page.audience


def labelled(settings: Settings, page: Page) -> Page:
    """A page that has just been fetched."""
    login = settings.login_for(page.url)
    return replace(page, audience=login.audience, login=login_id(login)) if login else page


def is_current(settings: Settings, record: UrlRecord) -> bool:
    """Whether the page was fetched as it would be now. If not, a 304 would prove nothing."""
    login = settings.login_for(record.url)
    return (record.audience, record.login) == (login.audience if login else PUBLIC, login_id(login))


def new_audience(settings: Settings, record: UrlRecord) -> str | None:
    """The audience that a stored page must get at once, before any visit.

    That is never the public, nor a wider login's once the page's own has been removed: those
    follow only when the server sends the page again.
    """
    wanted = of_url(settings, record.url)
    if not record.stored or wanted in (PUBLIC, record.audience):
        return None
    is_orphan = record.audience != PUBLIC and record.login not in map(login_id, settings.logins)
    return None if is_orphan else wanted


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
