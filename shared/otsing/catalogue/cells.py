"""From the cells of one row to an entry."""

import re
import unicodedata

from otsing import urls
from otsing.catalogue.entry import Entry

COLUMNS = ("url", "title", "description", "category")
_MAX_LENGTHS = {"title": 300, "description": 2000, "category": 300}
_MAX_DEPTH = 10
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)  # but not host:port
_HOST = re.compile(r"\[[0-9a-f:.]+\]|[\w-]+(\.[\w-]+)*\.?")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SHOWN = 60


class BadRow(ValueError):
    """What is wrong with a row, in words that follow its number."""


def entry_from(url: str, title: str, description: str, category: str) -> Entry:
    levels = [level for part in category.split("/") if (level := _tidy(part))]
    entry = Entry(_address(url), _tidy(title), _tidy(description), "/".join(levels))
    for name, limit in _MAX_LENGTHS.items():
        if len(getattr(entry, name)) > limit:
            raise BadRow(f"the {name} is over {limit:,} characters")
    if len(levels) > _MAX_DEPTH:
        raise BadRow(f"the category is over {_MAX_DEPTH} levels deep")
    if not entry.title:
        raise BadRow("the title is empty")
    return entry


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_CONTROLS.sub(" ", text).split()))


def _address(text: str) -> str:
    if not text:
        raise BadRow("the url is empty")
    whole = bool(_SCHEME.match(text))
    url = urls.normalise(text if whole else "http://" + text.removeprefix("//"))
    host = urls.host_name(urls.host(url)) if url else ""
    # Without a scheme, a lone word or number, a path or an e-mail address is a slip.
    typed_host = text.removeprefix("//").partition("/")[0]
    plausible = whole or ("." in typed_host and "@" not in typed_host)
    if not url or not plausible or not _HOST.fullmatch(host):
        raise BadRow(f"{text[:_SHOWN]!r} is not a web address, such as https://example.ee/")
    return url
