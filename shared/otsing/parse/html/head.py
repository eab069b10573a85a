"""What an HTML page says about itself."""

import re
from dataclasses import dataclass

from turbohtml import Document

from otsing.model import urls
from otsing.parse.limits import MAX_ALTERNATES, MAX_DESCRIPTION, MAX_METATAG_TEXT, MAX_METATAGS
from otsing.parse.text import label, language_code

# Secrets, and orders to robots and browsers. They say nothing of the page.
_NOT_ABOUT_THE_PAGE = re.compile(
    r"csrf|xsrf|token|nonce|verif|cookie|bots?$|^(?:refresh|content-(?:type|security-policy))$"
)
# Each holds a list of keywords.
LIST_METAS = frozenset(
    {
        "keywords",
        "news_keywords",
        "citation_keywords",
        "article:tag",
        "dc.subject",
        "dcterms.subject",
    }
)
_MAX_NAME = 100


@dataclass(frozen=True)
class Head:
    title: str
    base: str
    canonical: str | None
    language: str
    metas: list[tuple[str, str]]  # name (in lower case) and content
    refresh: str
    noscript_refresh: str
    alternates: list[tuple[str, str]]  # hreflang and href, as written

    def meta(self, *names: str) -> str:
        """The content under the first of these names that has any."""
        found = (text for name in names for each, text in self.metas if each == name)
        return next(filter(str.strip, found), "")

    @property
    def language_code(self) -> str | None:
        return language_code(self.language or self.meta("content-language", "dc.language"))

    def keywords(self) -> list[str]:
        return [text for name, text in self.metas if name in LIST_METAS]

    def metatags(self) -> tuple[tuple[str, str], ...]:
        """The first content under each name, for as many names as the limits allow."""
        kept: dict[str, str] = {}
        room = MAX_METATAG_TEXT
        for name, content in self.metas:
            if name in kept or not 0 < len(name) <= _MAX_NAME or _NOT_ABOUT_THE_PAGE.search(name):
                continue
            text = label(content, MAX_DESCRIPTION)
            if text and name.isprintable() and len(name) + len(text) <= room:
                kept[name] = text
                room -= len(name) + len(text)
            if len(kept) == MAX_METATAGS:
                break
        return tuple(kept.items())


def read(document: Document, url: str) -> Head:
    def first(selector: str, attribute: str) -> str:
        element = document.select_one(selector)
        return (element and element.attr(attribute)) or ""

    base = urls.normalise(first("base[href]", "href"), url) or url
    canonical = first("link[rel~=canonical i][href]", "href").strip()
    title = document.select_one("title:not(svg *)")
    metas = [
        (name.strip().lower(), element.attr("content") or "")
        for element in document.select("meta[content]")
        if (name := element.attr("name") or element.attr("property") or element.attr("http-equiv"))
    ]
    return Head(
        title=title.text if title else "",
        base=base,
        canonical=urls.normalise(canonical, base) if canonical else None,
        language=first("html", "lang") or first("html", "xml:lang") or first("body", "lang"),
        metas=metas,
        refresh=first("meta[http-equiv=refresh i]:not(noscript *)", "content"),
        noscript_refresh=first("noscript meta[http-equiv=refresh i]", "content"),
        alternates=[
            (link.attr("hreflang") or "", link.attr("href") or "")
            for link in document.select("link[rel~=alternate i][hreflang]")[:MAX_ALTERNATES]
        ],
    )
