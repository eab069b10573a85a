"""A crawled page's HTML, sanitised: its text and structure stay, and nothing can run or load."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

import nh3
from ada_url import join_url

from otsing.model.page import Page
from otsing.parse.body import Body
from otsing.parse.html import head, markup

MAX_LINK_CHARACTERS = 1_000_000  # in all; a long base could make short links outgrow the answer

_TAGS = {*nh3.ALLOWED_TAGS, "address", "fieldset", "legend", "section", "tfoot"}
_TAGS -= {"area", "img", "map", "mark"}  # every mark in a copy is one of the query's words
_DROPPED_WITH_CONTENT = {
    "iframe",
    "noembed",
    "noframes",
    "script",
    "style",
    "svg",
    "title",
}
_ATTRIBUTES = {  # not `hidden`: no script can open a tab or a fold here
    "*": {"dir", "id", "lang"},
    "a": {"href", "name"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_SCHEMES = {"http", "https", "mailto", "tel"}
_MAX_VALUE = 2048
_ANCHOR_PREFIX = "copy-"  # keeps the page's ids apart from the site's own


def clean(page: Page) -> tuple[str, str]:
    """The base of its links, and balanced HTML in which each `<` and `>` is a tag's."""
    # The tree caps the nesting, on which the sanitiser would spend quadratic time.
    tree = markup.tree(markup.source(Body(page)))
    base, balanced = head.read(tree, page.url).base, tree.strip_tags("noscript").serialize()
    del tree  # so that it and the sanitiser's own are not in memory together
    # A form's controls go and their text stays, so the choices of a list must be kept apart.
    return base, _cleaner(_short_and_plain).clean(balanced.replace("</option>", "</option>\n"))


def anchored(html: str, base: str, url: str, link_to_anchor: Callable[[str], str]) -> str:
    """A slice of `clean`'s output with its tags balanced again, and its links made absolute.

    A link within the page at `url` stays in the copy: `link_to_anchor` gives the address of the
    slice that has its target, or "" for this one.
    """
    return _cleaner(_Links(base, url, link_to_anchor)).clean(html)


def _cleaner(attribute_filter: Callable[[str, str, str], str | None]) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=_TAGS,
        clean_content_tags=_DROPPED_WITH_CONTENT,
        attributes=_ATTRIBUTES,
        attribute_filter=attribute_filter,
        set_tag_attribute_values={"details": {"open": ""}},
        url_schemes=_SCHEMES,
        link_rel=None,  # the answer's headers say noreferrer and nofollow for all
    )


def _short_and_plain(tag: str, name: str, value: str) -> str | None:
    return None if len(value) > _MAX_VALUE or "<" in value or ">" in value else value


@dataclass
class _Links:
    base: str
    url: str
    link_to_anchor: Callable[[str], str]
    characters_left: int = MAX_LINK_CHARACTERS

    def __call__(self, tag: str, name: str, value: str) -> str | None:
        if name in ("id", "name"):
            return _ANCHOR_PREFIX + value
        if name != "href":
            return value
        if not (target := self._target(value)):
            return None
        self.characters_left -= len(escape(target))
        return target if self.characters_left >= 0 else None

    def _target(self, href: str) -> str | None:
        with suppress(ValueError):
            target: str = join_url(self.url if href.startswith("#") else self.base, href)
            page, sign, fragment = target.partition("#")
            if sign and page == self.url:
                return f"{self.link_to_anchor(unquote(fragment))}#{_ANCHOR_PREFIX}{fragment}"
            if target.partition(":")[0] in _SCHEMES:
                return _short_and_plain("a", "href", target)
        return None
