"""Word, Excel, PowerPoint, OpenDocument, RTF and EPUB. `reader` reads them, in its own process."""

from dataclasses import dataclass
from typing import Any

from otsing.model import media, passages, urls
from otsing.model.document import Content, Link, ParsedDocument, Rejection, Truncation
from otsing.model.page import Page
from otsing.parse import dates, isolation, titles
from otsing.parse.body import Body
from otsing.parse.limits import (
    MAX_ANCHOR,
    MAX_DESCRIPTION,
    MAX_HEADINGS,
    MAX_OFFICE_SECONDS,
    MAX_OUTLINE_TEXT,
    MAX_TEXT,
    MAX_TITLE,
    links_within_limit,
)
from otsing.parse.text import keywords, label, language_code, tidy

_READER = isolation.command(f"{__package__}.reader")


@dataclass(frozen=True)
class _OfficeFile:
    filetype: str
    lines: list[str]  # paragraphs, and rows with tabs between their cells
    headings: list[str]
    margins: list[str]  # headers, footers, comments, and text in drawings
    links: list[tuple[str, str]]  # each target as it is written, and its text
    properties: dict[str, str]
    truncations: tuple[Truncation, ...]


def matches(body: Body) -> bool:
    """What is sent as an office file and is no text is one, if a damaged one."""
    return body.start.startswith((media.ZIP, media.OLE, media.RTF)) or not body.is_text


def parse(body: Body) -> ParsedDocument:
    page = body.page
    if isinstance(file := _read(page), Rejection):
        return ParsedDocument(rejection=file)
    targets = ((urls.normalise(target, page.url), text) for target, text in file.links)
    links, truncations = links_within_limit(
        Link(url, label(text, MAX_ANCHOR)) if url else None for url, text in targets
    )
    own = file.properties
    lines, headings = file.lines, file.headings
    if (
        file.filetype in media.SPREADSHEETS
    ):  # its headings are the sheets' names, and its lines are rows
        lines, headings = [f"{x}\t" for x in lines[:MAX_HEADINGS] if x not in headings], []
    title, is_guess = titles.of_file(page, own.get("title", ""), lines, headings)
    main = _text(file.lines)
    content = Content(
        title=title,
        title_is_guess=is_guess,
        description=label(own.get("description") or own.get("subject", ""), MAX_DESCRIPTION),
        headings=tuple(dict.fromkeys(label(x, MAX_TITLE) for x in file.headings[:MAX_HEADINGS])),
        keywords=keywords([titles.download_name(page), own.get("keywords", "")]),
        main_text=main,
        passages=passages.cut(main, _sections(main, file.headings)),
        other_text=_text(file.margins)[: MAX_TEXT - len(main)],
        # An editor writes the language of its own menus, but a publisher that of the book.
        declared_language=language_code(own.get("language", ""))
        if file.filetype == "epub"
        else None,
        changed=dates.first_plausible([own.get("modified", "")], page.fetched_at),
        published=dates.first_plausible([own.get("created", "")], page.fetched_at),
        filetype=file.filetype,
    )
    return ParsedDocument(content, links, truncations=file.truncations + truncations)


def _text(lines: list[str]) -> str:
    rows = ("\t".join(map(tidy, line.split("\t"))).strip() for line in lines)
    return "\n".join(filter(None, rows))[:MAX_TEXT]


def _sections(main: str, headings: list[str]) -> list[passages.Section]:
    wanted = set(_text(headings[:MAX_HEADINGS]).split("\n"))
    return [
        passages.Section(number, label(line, MAX_OUTLINE_TEXT), opens_with_heading=True)
        for number, line in enumerate(main.split("\n"))
        if line in wanted
    ]


def _read(page: Page) -> _OfficeFile | Rejection:
    output = isolation.run(_READER, page.body, MAX_OFFICE_SECONDS)
    records = output.records()
    first = records[0] if records else {}
    if "filetype" not in first:
        rejection = Rejection(first.get("rejection", Rejection.UNREADABLE))
        is_too_large = output.hit_a_limit or (page.cut and rejection is Rejection.UNREADABLE)
        return Rejection.OVERSIZED if is_too_large else rejection

    def gathered(key: str) -> list[Any]:
        return [each for record in records for each in record.get(key, ())]

    is_full = first["is_cut"] or sum(map(len, first["lines"])) >= MAX_TEXT
    return _OfficeFile(
        first["filetype"],
        first["lines"],
        first["headings"],
        gathered("margins"),
        gathered("links"),
        dict(gathered("properties")),
        (Truncation.TEXT,) * is_full + (Truncation.EFFORT,) * output.hit_a_limit,
    )
