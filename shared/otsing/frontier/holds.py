"""The state and the rules of the guard against mass removal, which `fetch.removal_guard` applies.

An area is what a firewall or a failed login would close all at once: the pages under one login,
or the rest of a host.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from otsing.frontier.audiences import login_id
from otsing.model import urls
from otsing.model.clock import DAY, is_future
from otsing.model.messages import Backfill
from otsing.model.row import IndexKey, Row
from otsing.model.settings import Login, Settings
from otsing.model.url_record import UrlRecord, totals_under
from otsing.storage.rows import Rows

SEVERAL = 3  # stored pages refused in a row, which is no longer taken for chance
PROBES = 3  # other pages that are then tried

_HELD = "held areas"
_HOLD_SECONDS = 3 * DAY  # from the last refusal; a held page is tried at least every two days
_SIGN_IN = re.compile(
    r"(?<![a-z])(log[-_]?[io]n|sign[-_]?[io]n|sso|saml2?|o?auth2?|authori[sz]e)(?![a-z])", re.I
)


@dataclass(frozen=True)
class Refusal:
    """An answer that would remove a stored page, or put a wholly different one in its place."""

    url: str
    at: float
    cause: str
    moved_to: str = ""
    gist: str = ""  # the `Gist.digest` of the page that came instead
    old_gist: str = ""
    leads_on: bool = False  # that page links to others of its host

    @property
    def landing(self) -> str:
        """Where a redirect leads, less the query, which may hold the way back or a token."""
        return self.moved_to.partition("?")[0]


@dataclass(frozen=True)
class Area(Row):
    """It is stored only while it has something to remember, and written under the host's lease."""

    kind = "area"

    name: str  # the login's prefix, or the host
    host: str
    suspects: tuple[Refusal, ...] = ()  # in a row, and neither removed nor held yet
    tried: tuple[str, ...] = ()  # the URLs that were visited since, with no clear answer
    witnesses: tuple[str, ...] = ()  # URLs that have answered well
    cleared: tuple[str, ...] = ()  # URLs whose new page is genuine, and is taken at the next visit
    hold: Refusal | None = None  # a recent one of those that are held

    @property
    def id(self) -> str:
        return urls.page_id(self.name)

    @property
    def visited(self) -> set[str]:
        """Since the first suspect."""
        return {*self.tried, *(each.url for each in self.suspects)}

    @property
    def landings(self) -> set[str]:
        refusals = filter(None, (*self.suspects, self.hold))
        return {each.landing for each in refusals if each.moved_to}

    @property
    def gists(self) -> set[str]:
        return {each.gist for each in filter(None, (*self.suspects, self.hold)) if each.gist}

    def is_held(self, now: float) -> bool:
        return self.hold is not None and now < self.hold.at + _HOLD_SECONDS

    def rewound(self, now: float) -> "Area":
        """Without the refusals that a fast clock has dated. Their pages are judged anew."""
        suspects = tuple(each for each in self.suspects if not is_future(each.at, now))
        hold = None if self.hold and is_future(self.hold.at, now) else self.hold
        return replace(self, suspects=suspects, tried=self.tried if suspects else (), hold=hold)

    def is_landing(self, url: str) -> bool:
        """The page that all others lead to says nothing for them, however well it answers."""
        return url in self.landings or any(url == each.moved_to for each in self.suspects)

    def index_key(self) -> IndexKey | None:
        return IndexKey(_HELD, self.id) if self.hold else None


def is_sign_in(source: str, target: str) -> bool:
    """Whether a redirect leads to a sign-in page, by the looks of its URL."""
    found, own = (
        {word.lower() for word in _SIGN_IN.findall(url.partition("?")[0])}
        for url in (target, source)
    )
    return bool(found - own)


def best_probes(area: Area, records: Iterable[UrlRecord]) -> list[UrlRecord]:
    """The stored pages that are the likeliest to answer if the area is well, the best first."""
    used = area.visited
    folders = {_folder(each.url) for each in area.suspects}
    return sorted(
        (x for x in records if x.stored and x.url not in used and not area.is_landing(x.url)),
        key=lambda x: (x.failures, x.url not in area.witnesses, _folder(x.url) in folders, x.depth),
    )


def held_areas(rows: Rows, now: float) -> list[Area]:
    return [area for area in rows.walk(Area, _HELD) if area.is_held(now)]


def failing_logins(settings: Settings, totals: Mapping[str, int]) -> dict[Login, int]:
    """With the number of URLs that each fails on.

    One that has pages, and is refused only at URLs that never gave any, is working.
    """
    refused, held, pages = (
        totals_under(f"login {name}:", totals) for name in ("failures", "held", "pages")
    )
    return {
        login: refused[id]
        for login in settings.logins
        if (id := login_id(login)) in refused and (id in held or id not in pages)
    }


def retries(rows: Rows, settings: Settings, now: float) -> list[Backfill]:
    """The tasks that try the held pages and the failing logins again at once."""
    failing = failing_logins(settings, rows.table.totals())
    names = {area.host for area in held_areas(rows, now)} | {urls.host(x.url) for x in failing}
    return [Backfill(host=name, again_before=now, only_failed=True) for name in sorted(names)]


def _folder(url: str) -> str:
    """The first segment of the path, if it is a folder."""
    segments = url.partition("?")[0].split("/")
    return segments[3] if len(segments) > 4 else url
