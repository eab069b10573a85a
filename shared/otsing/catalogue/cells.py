"""From the cells of one row to an entry."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from ada_url import join_url

from otsing.model import urls
from otsing.model.catalogue import Entry

COLUMNS = ("url", "title", "description", "category")
_MAX_LENGTHS = {"title": 300, "description": 2000, "category": 300}
_MAX_DEPTH = 10
# What is an address without a scheme, unlike a lone word or number, a path or an e-mail address.
_BARE = re.compile(
    r"""(//)? ( [^\s/:@]+ \. [^\W\d][\w-]* \.?  # a domain name
              | \d+ (\.\d+){3}                   # an IP address
              | [^\s/:@]+ : \d+                  # any host with a port
              ) ([/?\#] | $)""",
    re.VERBOSE,
)
_SECOND = re.compile(r"\s(https?://|www\.)", re.IGNORECASE)
_HOST = re.compile(r"\[[0-9a-f:.]+\]|[\w-]+(\.[\w-]+)*\.?")
_ROUTE = re.compile(r"(!/?+|/).+")  # a fragment that names a view, and not a place in the page
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SHOWN = 60


class BadRow(ValueError):
    """What is wrong with a row, in words that follow its number."""


def entry_from(url: str, title: str, description: str, category: str) -> Entry:
    levels = [level for part in category.split("/") if (level := _tidy(part))]
    entry = Entry(address(url), _tidy(title), _tidy(description), "/".join(levels))
    for name, limit in _MAX_LENGTHS.items():
        if len(getattr(entry, name)) > limit:
            raise BadRow(f"the {name} is over {limit:,} characters")
    if len(levels) > _MAX_DEPTH:
        raise BadRow(f"the category is over {_MAX_DEPTH} levels deep")
    if not entry.title:
        raise BadRow("the title is empty")
    return entry


def address(text: str) -> str:
    """A cell's URL, in its kept form but for a route in its fragment."""
    if not text:
        raise BadRow("the url is empty")
    whole = "http://" + text.removeprefix("//") if _BARE.match(text) else text
    url = urls.normalise(whole)
    if not url or _SECOND.search(text) or not _HOST.fullmatch(urls.host_name(urls.host(url))):
        raise BadRow(f"{text[:_SHOWN]!r} is not a web address, such as https://example.ee/")
    route = _ROUTE.fullmatch(text.partition("#")[2])
    link: str = join_url(url, f"#{route[0]}") if route else url
    if len(link) > urls.MAX_LENGTH:
        raise BadRow(f"the url is over {urls.MAX_LENGTH:,} characters")
    return link


def spelt_alike(entries: Iterable[Entry]) -> list[Entry]:
    """Categories that differ only in letter case are one, spelt as it first was."""
    spellings: dict[str, str] = {}

    def respelt(category: str) -> str:
        path = ""
        for level in category.split("/"):
            typed = f"{path}/{level}" if path else level
            path = spellings.setdefault(typed.casefold(), typed)
        return path

    return [replace(entry, category=respelt(entry.category)) for entry in entries]


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_CONTROLS.sub(" ", text).split()))
