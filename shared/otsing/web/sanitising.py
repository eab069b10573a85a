"""A crawled page's HTML, sanitised: its text and structure stay, and nothing can run or load."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from html import escape

import nh3
from ada_url import join_url

from otsing.parse.html import markup

MAX_LINK_CHARACTERS = 1_000_000  # in all; a long base could make short links outgrow the answer

_TAGS = {*nh3.ALLOWED_TAGS, "address", "fieldset", "legend", "section", "tfoot"}
_TAGS -= {"area", "img", "map"}
_DROPPED_WITH_CONTENT = {
    "iframe",
    "noembed",
    "noframes",
    "script",
    "select",
    "style",
    "svg",
    "title",
}
_ATTRIBUTES = {
    "*": {"dir", "hidden", "id", "lang"},
    "a": {"href", "name"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_SCHEMES = {"http", "https", "mailto", "tel"}
_MAX_VALUE = 2048
_ANCHOR_PREFIX = "copy-"  # keeps the page's ids apart from the site's own


def clean(source: str) -> str:
    """Balanced HTML in which every `<` opens a tag and every `>` closes one."""
    # The tree caps the nesting, on which the sanitiser would spend quadratic time.
    document = markup.tree(source).strip_tags("noscript")
    return _cleaner(_short_and_plain).clean(document.serialize())


def anchored(html: str, base: str) -> str:
    """A slice of `clean`'s output with its tags balanced again, and its links made absolute."""
    return _cleaner(_Links(base)).clean(html)


def _cleaner(attribute_filter: Callable[[str, str, str], str | None]) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=_TAGS,
        clean_content_tags=_DROPPED_WITH_CONTENT,
        attributes=_ATTRIBUTES,
        attribute_filter=attribute_filter,
        url_schemes=_SCHEMES,
        link_rel=None,  # the answer's headers say noreferrer and nofollow for all
    )


def _short_and_plain(tag: str, name: str, value: str) -> str | None:
    return None if len(value) > _MAX_VALUE or "<" in value or ">" in value else value


@dataclass
class _Links:
    base: str
    characters_left: int = MAX_LINK_CHARACTERS

    def __call__(self, tag: str, name: str, value: str) -> str | None:
        if name in ("id", "name"):
            return _ANCHOR_PREFIX + value
        if name != "href":
            return value
        if value.startswith("#"):
            return f"#{_ANCHOR_PREFIX}{value[1:]}"
        with suppress(ValueError):
            target: str = join_url(self.base, value)
            self.characters_left -= len(escape(target))
            if self.characters_left >= 0 and target.partition(":")[0] in _SCHEMES:
                return _short_and_plain(tag, name, target)
        return None
