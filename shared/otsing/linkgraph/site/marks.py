"""The years and versions by which addresses and titles mark an edition."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from otsing.model import urls
from otsing.model.gate import twin_key

_SEASONS = ("wi", "sp", "su", "fa")
_SEASON = r"(?:winter|spring|summer|fall|autumn|wi|sp|su|fa)"
_MARK = re.compile(
    r"""(?=[\dvwsfa])(?<!\d)(?:
        (?P<date> (?:19|20)\d\d(?P<dash>[-_./])\d\d(?P=dash)\d\d(?!\d) | \d\d?\.\d\d?\.\d{4} )
      | (?P<version>
            (?: (?<![a-z])v\d{1,3}(?:[._-](?:\d{1,3}|x))*
              | \d{1,4}(?:\.(?:\d{1,3}|x))+
              | (?:(?<=version[ =_-])|(?<=[?&]v=)|(?<=[?&]ver=))\d{1,3}
            )(?:[-.]?(?:alpha|beta|rc|dev|pre|snapshot)(?:[-.]?\d+)?)?(?![a-z\d])
        )
      | (?P<term> (?<![a-z]){_SEASON}[-_ ]?(?:20)?[0-3]\d | 20[0-3]\d[-_ ]?{_SEASON} )(?![a-z\d])
      | (?P<year>199\d|20[0-3]\d)(?:(?:[-–/_]|\ [-–]\ )?(?P<next>(?:19|20)?\d\d))?(?!\d)
    )""".replace("{_SEASON}", _SEASON),
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_DIGIT = re.compile(r"\d")
_SEPARATORS = "-_. "
_NOT_WORDS = re.compile(r"[\W_]+")
_DEFAULT_FILE = re.compile(r"(?:/(?:index|default))?\.(?:[sx]?html?|php|aspx?)$")
_IP_ADDRESS = re.compile(r"[\d.]+|\[.*")


class Scheme(Enum):
    YEAR = auto()
    VERSION = auto()


class Mark(NamedTuple):
    label: str
    scheme: Scheme
    start: int
    end: int


@lru_cache(maxsize=4096)  # the same labels and folders come over and over
def find(text: str) -> tuple[Mark, ...]:
    """A full date is no mark: it names one day's page, and no edition."""
    if not _DIGIT.search(text):
        return ()
    marks = []
    for match in _MARK.finditer(text):
        if match["version"]:
            marks.append(Mark(match[0], Scheme.VERSION, *match.span()))
        elif match["term"] or (match["next"] and _follows(match["next"], match["year"])):
            marks.append(Mark(match[0], Scheme.YEAR, *match.span()))  # "fa27", or "2027-28"
        elif match["year"] and match.end("year") != match.start("next"):
            marks.append(Mark(match["year"], Scheme.YEAR, *match.span("year")))
    return tuple(marks)


def _follows(year: str, earlier: str) -> bool:
    return (int(year) - int(earlier)) % 100 == 1


def is_year(label: str) -> bool:
    return any(mark.scheme is Scheme.YEAR for mark in find(label))


def without(text: str) -> str:
    """The text without its marks, each with the separator that joined it."""
    for mark in reversed(find(text)):
        before, after = text[: mark.start], text[mark.end :]
        if before.endswith(tuple(_SEPARATORS)):
            text = before[:-1] + after
        else:
            text = before + (after if before else after.lstrip(_SEPARATORS))
    return text


def subject(title: str) -> str:
    """What the titles of one page's editions have in common."""
    return _NOT_WORDS.sub(" ", without(title).casefold()).strip()


@lru_cache(maxsize=4096)
def newness(label: str) -> tuple[int, ...]:
    """Sorts labels from the oldest. `2.x` is newer than any `2.1`."""
    if (term := _MARK.fullmatch(label)) and term["term"]:
        season = re.sub(r"[\W\d_]", "", label.lower()).replace("autumn", "fall")[:2]
        return 2000 + int(re.sub(r"\D", "", label)) % 100, _SEASONS.index(season)
    parts = re.findall(r"\d+|(?<=\.)x", label)
    return tuple(9999 if part == "x" else int(part) for part in parts)


def address(url: str) -> str:
    """What the spellings of one URL share: `/a`, `/a/`, `/a.html` and `/a/index.html`."""
    path, sign, query = twin_key(url).partition("?")
    return unquote(_DEFAULT_FILE.sub("", path).rstrip("/") + sign + query)


def is_ip_address(host: str) -> bool:
    return bool(_IP_ADDRESS.fullmatch(urls.host_name(host)))


def site_without(url: str) -> str:
    """The same for hosts that are editions of each other, as 2026.conf.example and conf.example."""
    site = urls.site(urls.host(url))
    name = urls.host_name(site)
    return site if is_ip_address(site) else without(name) + site.removeprefix(name)
