"""The way in: a fetched page to its survey and its content. Nothing here raises on a page."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from otsing.model.document import Content, Rejection, Survey, Truncation
from otsing.model.page import Page
from otsing.parse import dates, readers
from otsing.parse.directives import Directives, canonical_in_header, directives
from otsing.parse.formats import Format, Source, identify
from otsing.parse.html_page import HtmlPage
from otsing.parse.text import language_code

logger = logging.getLogger(__name__)
T = TypeVar("T")
U = TypeVar("U")


def parse(page: Page, robot_name: str) -> "Parsed":
    return Parsed(page, robot_name)


class Parsed:
    """Each part is worked out when it is first asked for."""

    def __init__(self, page: Page, robot_name: str) -> None:
        self._page = page
        self._robot_name = robot_name

    @cached_property
    def refusal(self) -> Rejection | None:
        """The survey's refusal, without the cost of its links."""
        return self._guarded(self._refusal, Rejection.UNREADABLE)

    @cached_property
    def survey(self) -> Survey:
        return self._guarded(self._survey, Survey(refusal=Rejection.UNREADABLE))

    @cached_property
    def content(self) -> Content:
        return self._guarded(self._content, Content())

    def _guarded(self, work: Callable[[], T], otherwise: U) -> T | U:
        """A fault in a parser must cost one page, and not its whole batch."""
        try:
            return work()
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # a panic in a library written in Rust is no Exception
            logger.exception("Cannot parse %s", self._page.url)
            return otherwise

    def _refusal(self) -> Rejection | None:
        return self._reader.refusal or (Rejection.NOINDEX if self._directives.noindex else None)

    def _survey(self) -> Survey:
        survey = self._reader.survey()
        if self._source.cut:
            survey = replace(survey, cuts=(Truncation.SIZE, *survey.cuts))
        if survey.refusal is not None:  # a sitemap is read even when sent with noindex, nofollow
            return survey
        if self._directives.nofollow:
            survey = replace(survey, links=tuple(x._replace(follow=False) for x in survey.links))
        return replace(survey, refusal=self._refusal())

    def _content(self) -> Content:
        content, headers = self._reader.content(), self._page.headers
        sent = dates.first_plausible([headers.get("last-modified", "")], self._page.fetched_at)
        language = language_code(headers.get("content-language", ""))
        return replace(
            content,
            declared_language=content.declared_language or language,
            modified=sent or content.modified,
            canonical=content.canonical or canonical_in_header(self._page),
            noarchive=self._directives.noarchive,
            nosnippet=self._directives.nosnippet,
        )

    @cached_property
    def _source(self) -> Source:
        return identify(self._page)

    @cached_property
    def _reader(self) -> readers.Reader:
        match self._source.format:
            case Format.HTML:
                return HtmlPage(self._page, self._source)
            case Format.TEXT:
                return readers.plain_text(self._page, self._source)
            case Format.PDF:
                return readers.portable_document(self._page)
            case Format.SITEMAP:
                return readers.sitemap(self._page, self._source)
            case Format.OTHER:
                return readers.refused(Rejection.UNSUPPORTED)

    @cached_property
    def _directives(self) -> Directives:
        return directives(self._page, self._robot_name, self._reader.metas)
