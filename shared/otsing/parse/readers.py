"""Readers of what is not HTML: plain text, PDF, sitemaps, and what cannot be read at all."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from otsing.model import urls
from otsing.model.document import Content, Link, Rejection, Survey, Truncation
from otsing.model.page import Page
from otsing.parse import dates, pdf, sitemaps, soft_errors
from otsing.parse.formats import Format, Source
from otsing.parse.limits import MAX_DESCRIPTION, MAX_TEXT, MAX_TITLE, links_within_limit
from otsing.parse.text import label, tidy

_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")
_FIRST_LINE = re.compile(r"\w[^\r\n]*")


class Reader(Protocol):
    """Tells what a body says. What its headers say is added in `page`."""

    @property
    def metas(self) -> Sequence[tuple[str, str]]: ...

    @property
    def refusal(self) -> Rejection | None: ...

    def survey(self) -> Survey: ...

    def content(self) -> Content: ...


@dataclass(frozen=True)
class Finished:
    """A reader that did all its work at once."""

    surveyed: Survey
    read: Content = field(default_factory=Content)
    metas: Sequence[tuple[str, str]] = ()

    @property
    def refusal(self) -> Rejection | None:
        return self.surveyed.refusal

    def survey(self) -> Survey:
        return self.surveyed

    def content(self) -> Content:
        return self.read


def refused(why: Rejection) -> Reader:
    return Finished(Survey(refusal=why))


def sitemap(page: Page, source: Source) -> Reader:
    links, cuts = links_within_limit(sitemaps.links(source.text, page.url))
    return Finished(Survey(links=links, refusal=Rejection.SITEMAP, cuts=cuts))


def plain_text(page: Page, source: Source) -> Reader:
    text = _paragraphs([source.text])
    title = _first_line(source.text)
    if refusal := soft_errors.verdict(page.url, [title], [text]):
        return refused(refusal)
    return Finished(
        Survey(text=text, cuts=(Truncation.TEXT,) if len(source.text) > MAX_TEXT else ()),
        Content(title=title, main_text=text, filetype=Format.TEXT.value),
    )


def portable_document(page: Page) -> Reader:
    document = pdf.read(page.body)
    if document is None:
        return refused(Rejection.UNREADABLE)
    text = _paragraphs(document.pages)
    title = label(document.title, MAX_TITLE) or _first_line(document.pages[0])
    targets = (urls.normalise(link, page.url) for link in document.links)
    links, cuts = links_within_limit(Link(url) if url else None for url in targets)
    return Finished(
        Survey(links=links, text=f"{title}\n{text}", cuts=document.cuts + cuts),
        Content(
            title=title,
            description=label(document.subject, MAX_DESCRIPTION),
            main_text=text,
            modified=dates.first_plausible([document.modified], page.fetched_at),
            filetype=Format.PDF.value,
        ),
    )


def _paragraphs(texts: Iterable[str]) -> str:
    """A single line break is only wrapping, and must not part a phrase."""
    parts = (tidy(part) for text in texts for part in _PARAGRAPH_BREAK.split(text[:MAX_TEXT]))
    return "\n".join(filter(None, parts))[:MAX_TEXT]


def _first_line(text: str) -> str:
    found = _FIRST_LINE.search(text, endpos=10_000)
    return label(found[0], MAX_TITLE // 2) if found else ""
