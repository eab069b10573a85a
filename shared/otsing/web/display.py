"""Values as a page shows them."""

from collections.abc import Iterable
from html import escape
from itertools import pairwise
from urllib.parse import unquote

from ada_url import idna_to_unicode
from markupsafe import Markup

from otsing.model import urls

_PAGES_AROUND = 2


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    """The text, escaped, with these stretches of it marked. They come in order."""
    pieces, done = [], 0
    for start, end in spans:
        start = max(start, done)
        if end > start:
            pieces += [escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"]
            done = end
    return Markup("".join([*pieces, escape(text[done:])]))


def host(name: str) -> str:
    """A host in Unicode: õun.ee, not xn--un-bka.ee."""
    bare = urls.host_name(name)
    return idna_to_unicode(bare) + name.removeprefix(bare) if "xn--" in name else name


def address(url: str) -> str:
    """A URL decoded to Unicode, unless that would hide or garble some of it."""
    scheme, _, name, path = url.split("/", 3)
    decoded = unquote(path)
    legible = decoded.isprintable() and "\N{REPLACEMENT CHARACTER}" not in decoded
    return f"{scheme}//{host(name)}/{decoded if legible else path}"


def filter_value(value: str) -> str:
    """The value or range of a field's filter."""
    low, dots, high = value.partition("..")
    if not dots:
        return "✓" if value == "*" else value
    return f"{low} – {high}" if low and high else f"≥ {low}" if low else f"≤ {high}"


def page_numbers(page: int, pages: int) -> list[int | None]:
    """The first, the last and those around `page`. None stands for a gap."""
    middle = min(max(page, 1 + _PAGES_AROUND), pages - _PAGES_AROUND)
    near = range(middle - _PAGES_AROUND, middle + _PAGES_AROUND + 1)
    shown = sorted({1, pages, *(number for number in near if 1 <= number <= pages)})
    numbers: list[int | None] = [1]
    for before, number in pairwise(shown):
        numbers += [number] if number == before + 1 else [None, number]
    return numbers
