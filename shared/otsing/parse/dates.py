"""Dates as headers, feeds, markup and URLs write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from otsing.model import urls

_FIRST_WEB_PAGE = datetime(1991, 1, 1, tzinfo=UTC)  # earlier dates are unset clocks
_CLOCK_SLACK = timedelta(days=1)
_DAY_FIRST = re.compile(r"^(\d\d?)\.(\d\d?)\.(\d{4})")  # with slashes, the order is anyone's guess
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?(?!\d)")
# /2019/03/12/, 2019-03-12-title or /20190312/. A year and a month alone are often an archive's.
_IN_PATH = re.compile(
    r"(?<![^/_-])((?:19|20)\d\d)(?:/(\d\d?)/(\d\d?)(?=/)|[-_](\d\d)[-_](\d\d)|(\d\d)(\d\d)(?=/))"
    r"(?![^/_.-])"
)


def read(text: str) -> datetime | None:
    """An ISO 8601 or RFC 822 date, in UTC; failing that, the year, month and day it starts with."""
    for reader in (datetime.fromisoformat, parsedate_to_datetime, _day, _named_day):
        try:
            moment = reader(text.strip()[:64].upper())
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            continue
    return None


def _day(text: str) -> datetime:
    found = _DAY.match(_DAY_FIRST.sub(r"\3-\2-\1", text))
    if found is None:
        raise ValueError(text)
    year, month, day = map(int, found.groups("1"))
    return datetime(year, month, day, tzinfo=UTC)


def _named_day(text: str) -> datetime:
    """Of `25 Jun 2010` and `June 25, 2010`, which RFC 822 takes only with a time."""
    if not re.search(r"\d{4}$", text):
        raise ValueError(text)
    return parsedate_to_datetime(f"{text} 00:00")


def in_url(url: str) -> list[str]:
    """The full dates in a URL's path, in ISO 8601."""
    path = url.removeprefix(urls.origin(url)).partition("?")[0]
    return ["-".join(filter(None, parts)) for parts in _IN_PATH.findall(path)]


def first_plausible(texts: Iterable[str], fetched_at: float) -> datetime | None:
    """The first date that can be true of a page fetched then (0: at an unknown time)."""
    for moment in map(read, filter(None, texts)):
        if moment is None or moment < _FIRST_WEB_PAGE:
            continue
        if not fetched_at or (moment - _CLOCK_SLACK).timestamp() <= fetched_at:
            return moment
    return None
