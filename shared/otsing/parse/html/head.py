"""What an HTML page says about itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from turbohtml import Document

from otsing.model import urls

# The last change comes before the first publication.
_CHANGED = ("article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified")
_PUBLISHED = ("article:published_time", "dcterms.date", "dcterms.issued", "dc.date", "date")
_JSON_DATE = re.compile(r'"date(Modified|Published)"\s*:\s*"([^"]{8,40})"')
_MAX_DATES = 20


@dataclass(frozen=True)
class Head:
    title: str
    base: str
    canonical: str | None
    language: str
    metas: list[tuple[str, str]]  # name (in lower case) and content
    refresh: str
    noscript_refresh: str
    dates: list[str]  # the most telling first

    def meta(self, *names: str) -> str:
        """The content under the first of these names that has any."""
        found = (text for name in names for each, text in self.metas if each == name)
        return next(filter(str.strip, found), "")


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
        dates=list(_dates(document, dict(metas))),
    )


def _dates(document: Document, metas: dict[str, str]) -> Iterator[str]:
    scripts = document.select('script[type="application/ld+json"]')[:_MAX_DATES]
    in_json = [found for script in scripts for found in _JSON_DATE.findall(script.text)]
    for event, names in (("Modified", (*_CHANGED, "last-modified")), ("Published", _PUBLISHED)):
        yield from (metas[name] for name in names if name in metas)
        yield from [date for kind, date in in_json if kind == event][:_MAX_DATES]
        if marked := document.select_one(f"[itemprop~=date{event}]"):
            yield marked.attr("content") or marked.attr("datetime") or marked.text
    times = document.select("time[datetime]")
    only = times[0] if len(times) == 1 else None
    if time := only or document.select_one(":is(article, main) time[datetime]"):
        yield time.attr("datetime") or ""
