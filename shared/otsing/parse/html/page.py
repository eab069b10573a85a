"""The HTML format."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress, count
from operator import not_

from turbohtml import Element

from otsing.model import media, passages, urls
from otsing.model.document import (
    Content,
    Link,
    Need,
    ParsedDocument,
    Rejection,
    Truncation,
)
from otsing.parse import dates, directives, link_relations, sitemaps, soft_errors
from otsing.parse.body import Body
from otsing.parse.html import (
    bylines,
    fields,
    head,
    links,
    main_text,
    markup,
    outline,
    own_dates,
    shells,
    visibility,
    word_breaks,
)
from otsing.parse.html.layout import HEADINGS, Layout, lay_out, unwrap_inline
from otsing.parse.html.structured_data import StructuredData
from otsing.parse.limits import (
    MAX_DESCRIPTION,
    MAX_HEADINGS,
    MAX_TEXT,
    MAX_TITLE,
    links_within_limit,
)
from otsing.parse.text import keywords, label

FILETYPE = "html"
_FIRST_TAGS = ("html", "head", "body", "title", "meta", "script", "div", "table", "h1", "p", "a")

_QUICK_REFRESH = 5  # seconds; a refresh this quick is a redirect, whatever the page says
_REFRESH_AFTER_NOTICE = 30  # seconds; the same for a page of up to _NOTICE characters
_NOTICE = 300
_SHORT = 2_000  # characters outside links; a longer page is a soft 404 only if a headline says so
_HEADING_TAGS = ", ".join((*HEADINGS, "dt", "summary", "caption"))
_SITES_PICTURE = re.compile(r"(?<![a-z])(?:logo|favicon|default|placeholder)(?![a-z])[^/]*$", re.I)
_HEADING_LINES = 3  # a heading that was never closed holds the rest of the page


def matches(body: Body) -> bool:
    if not body.is_text or body.media_type in media.TEXT_TYPES:
        return False
    return body.media_type in media.HTML_TYPES or sitemaps.root_name(body.text) in _FIRST_TAGS


def parse(body: Body) -> ParsedDocument:
    page = _HtmlPage(body, body.settings.ignore)
    document = page.document()
    if document.needs and page.has_ignored:  # what is left may only look like an empty shell
        return replace(document, needs=_HtmlPage(body, None).document().needs)
    return document


def _other_text(layout: Layout, is_main: list[bool], more: list[str]) -> tuple[str, int | None]:
    """The text, and how much of it may be quoted. `more` are other readings of words."""
    is_other = list(map(not_, is_main))
    if not (layout.unquotable or more):
        return "\n".join(compress(layout.blocks, is_other)), None
    others = list(compress(enumerate(layout.blocks), is_other))
    quotable = "\n".join(block for at, block in others if at not in layout.unquotable)
    rest = [block for at, block in others if at in layout.unquotable]
    return "\n".join(filter(None, (quotable, *rest, *dict.fromkeys(more)))), len(quotable)


def _unquotable(layout: Layout, is_main: list[bool]) -> list[passages.Span]:
    """The offsets in the main text of the parts under `data-nosnippet`."""
    if not layout.unquotable:
        return []
    starts = passages.starts_of_lines(compress(layout.blocks, is_main))
    return [
        (starts[line] + start, starts[line] + end)
        for line, at in enumerate(compress(count(), is_main))
        for start, end in layout.unquotable.get(at, ())
    ]


class _HtmlPage:
    def __init__(self, body: Body, ignore: Sequence[str] | None) -> None:
        """With `ignore` None, even the parts that the page marks to be ignored are read."""
        self._page = page = body.page
        self._encoding = body.decoded.encoding
        source = markup.source(body)
        document, self._truncations = markup.tree_and_truncations(source)
        root = document.select_one("body") or Element("body")
        # These come first, since scripts, hidden menus and inline tags are then removed.
        self._head = head.read(document, page.url)
        self._data = StructuredData(document, page.url)
        self._fields = fields.read(body.settings.fields, document, self._head, self._data)
        self._link_elements = document.select(links.SELECTOR)
        self._menu_links = links.in_menus(root)
        self._shell_signs = shells.signs(document)
        self.has_ignored = ignore is not None and visibility.remove_ignored(root, ignore)
        self._dates = own_dates.read(document, self._data.nodes, self._head, page)
        self._fragments = outline.fragments(root)
        visibility.remove_invisible(root)
        visibility.remove_decoration(root)
        self._other_readings = word_breaks.insert_spaces(root, source)
        unwrap_inline(root)
        self._body = root

    def document(self) -> ParsedDocument:
        rejection = self._rejection()
        if self._refresh and rejection is Rejection.REFRESH:
            return ParsedDocument(rejection=rejection, redirect=self._refresh.url)
        if rejection:
            return ParsedDocument(rejection=rejection)
        later = [self._refresh, directives.refresh(self._head.noscript_refresh, self._head.base)]
        found, truncations = links_within_limit(
            chain(
                links.found_in(
                    self._link_elements, self._menu_links, self._head.base, self._encoding
                ),
                (Link(each.url) for each in later if each),
            )
        )
        truncations += self._truncations + (Truncation.TEXT,) * (self._size > MAX_TEXT)
        return ParsedDocument(
            self._content(),
            found,
            truncations=truncations,
            needs=(Need.RENDER,) if self._is_shell else (),
            directives=directives.of_page(self._page, self._head.metas),
            unread_fields=self._fields.unread,
            properties=self._data.properties(),
        )

    def _rejection(self) -> Rejection | None:
        max_seconds = _REFRESH_AFTER_NOTICE if self._size <= _NOTICE else _QUICK_REFRESH
        if self._refresh and self._refresh.seconds <= max_seconds:
            return Rejection.REFRESH
        if self._body.select_one("pre"):  # a manual, which may well quote an error
            return None
        tops = [self._body.select_one("h1"), self._body.select_one("h2")]
        headlines = [self._title, *(label(each.text, MAX_TITLE) for each in tops if each)]
        is_long = self._size - sum(self._layout.linked) > _SHORT
        if is_long and not soft_errors.rejection(self._page.url, headlines, prose=[]):
            return None
        return soft_errors.rejection(self._page.url, headlines, self._main_text.own_text())

    def _content(self) -> Content:
        blocks = self._layout.blocks
        description = label(self._head.meta("description", "og:description"), MAX_DESCRIPTION)
        # The little that a shell says would make a worse snippet than its description.
        is_main = (
            [False] * len(blocks) if self._is_shell and description else self._main_text.main()
        )
        main = "\n".join(compress(blocks, is_main))[:MAX_TEXT]
        other, quotable_other = _other_text(self._layout, is_main, self._other_readings)
        sections = outline.sections(self._layout, is_main, self._fragments, self._title)
        unquotable = _unquotable(self._layout, is_main)
        fetched_at = self._page.fetched_at
        written = chain(self._dates.published, bylines.published(self._layout, self._title))
        return Content(
            title=self._title,
            description=description,
            headings=self._headings(is_main),
            keywords=keywords(self._head.keywords() + self._data.values("keywords")),
            main_text=main,
            passages=passages.cut(main, sections, unquotable),
            other_text=other[: MAX_TEXT - len(main)],
            quotable_other=0 if description and not main else quotable_other,
            declared_language=self._head.language_code,
            changed=dates.first_plausible(self._dates.changed, fetched_at),
            published=dates.first_plausible(written, fetched_at),
            types=self._data.types(self._head.meta("og:type")),
            event_ends=self._data.event_ends(),
            type=self._data.main_type(),
            image=self._image(),
            fields=self._fields.values,
            alternates=link_relations.alternates(self._head.alternates, self._head.base),
            canonical=self._head.canonical,
            metatags=self._head.metatags(),
        )

    def _image(self) -> str | None:
        """Site analysis takes away a picture that many pages share. A logo is known by its name."""
        named = chain(
            map(self._head.meta, ("og:image", "og:image:url", "twitter:image")),
            *(self._data.values(path)[:1] for path in ("image.url", "image", "thumbnailUrl")),
        )
        found = (urls.normalise(text.strip(), self._head.base) for text in named if text.strip())
        return next((url for url in found if url and not _SITES_PICTURE.search(url)), None)

    @cached_property
    def _is_shell(self) -> bool:
        return shells.is_shell(self._shell_signs, self._layout, self._main_text.boilerplate)

    @cached_property
    def _refresh(self) -> directives.Refresh | None:
        """The refresh, by header or meta tag, if it leads to another page."""
        header = directives.refresh(self._page.headers.get("refresh", ""), self._page.url)
        found = header or directives.refresh(self._head.refresh, self._head.base)
        return found if found and found.url != self._page.url else None

    @cached_property
    def _size(self) -> int:
        """Characters of visible text."""
        blocks = self._layout.blocks
        return len(self._title) + sum(map(len, blocks)) + len(blocks)

    @cached_property
    def _layout(self) -> Layout:
        return lay_out(self._body)

    @cached_property
    def _main_text(self) -> main_text.MainTextFinder:
        return main_text.MainTextFinder(self._layout, self._title)

    @cached_property
    def _title(self) -> str:
        written = label(self._head.title, MAX_TITLE)
        return written or label(self._head.meta("og:title"), MAX_TITLE) or self._first_heading

    @cached_property
    def _first_heading(self) -> str:
        spans = self._layout.inside("h1") or self._layout.inside("h2")
        return self._heading(spans[0]) if spans else ""

    def _headings(self, is_main: list[bool]) -> tuple[str, ...]:
        """Those of the main text, and the first: not "Navigation" or "Related posts"."""
        spans = [span for span in self._layout.inside(_HEADING_TAGS) if is_main[span.start]]
        texts = [self._first_heading, *map(self._heading, spans[:MAX_HEADINGS])]
        return tuple(dict.fromkeys(filter(None, texts)))[:MAX_HEADINGS]

    def _heading(self, span: range) -> str:
        lines = (self._layout.blocks[at][: 2 * MAX_TITLE] for at in span[:_HEADING_LINES])
        return label(" ".join(lines), MAX_TITLE)
