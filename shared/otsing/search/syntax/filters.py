"""Reading the values of site:, lang:, filetype: and the filters by date."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache

from otsing.model import urls
from otsing.search.limits import BadQuery, Fault
from otsing.search.syntax.tree import (
    After,
    Before,
    ExactHost,
    FileType,
    Filter,
    InLanguage,
    PublishedAfter,
    PublishedBefore,
    Site,
)

_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_DOMAIN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\]")
_LANGUAGE = re.compile(r"([a-z]{2,3})([-_][a-z0-9-]+)?")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})([-/.](?P<month>\d\d?)([-/.](?P<day>\d\d?))?)?")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})")
_FILE_TYPES = {"htm": "html", "xhtml": "html", "text": "txt"}


@lru_cache(maxsize=4096)  # each result asks for its own site
def _site(value: str) -> Site:
    url = urls.normalise(value if _SCHEME.match(value) else f"http://{value.lstrip('*.')}")
    if not url or ("://" in value.partition("?")[0] and not _SCHEME.match(value)):
        raise BadQuery(Fault.BAD_SITE)
    domain = urls.host_name(urls.host(url)).removeprefix("*.").strip(".")
    if not _DOMAIN.fullmatch(domain):
        raise BadQuery(Fault.BAD_SITE)
    path, port = url.removeprefix(urls.origin(url)), urls.port(url)
    return Site(domain, "" if path == "/" else path, None if port in (80, 443) else port)


def _exact_host(value: str) -> ExactHost:
    site = _site(value)
    return ExactHost(f"{site.domain}:{site.port}" if site.port else site.domain)


def _language(value: str) -> InLanguage:
    if found := _LANGUAGE.fullmatch(value.lower()):
        return InLanguage(found[1])
    raise BadQuery(Fault.BAD_LANGUAGE)


def _file_type(value: str) -> FileType:
    name = value.lower().lstrip("*.")
    if not (name.isascii() and name.isalnum()):
        raise BadQuery(Fault.BAD_FILE_TYPE)
    return FileType(_FILE_TYPES.get(name, name))


def _day(value: str) -> date:
    """A year or a month stands for its first day."""
    found = _YEAR_FIRST.fullmatch(value) or _DAY_FIRST.fullmatch(value)
    if not found:
        raise BadQuery(Fault.BAD_DATE)
    try:
        return date(int(found["year"]), int(found["month"] or 1), int(found["day"] or 1))
    except ValueError:
        raise BadQuery(Fault.BAD_DATE) from None


READERS: dict[str, Callable[[str], Filter]] = {
    "site": _site,
    "exact_host": _exact_host,
    "lang": _language,
    "filetype": _file_type,
    "after": lambda value: After(_day(value)),
    "before": lambda value: Before(_day(value)),
    "published_after": lambda value: PublishedAfter(_day(value)),
    "published_before": lambda value: PublishedBefore(_day(value)),
}
