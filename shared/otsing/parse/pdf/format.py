"""The PDF format. `reader` does the reading, in a process of its own."""

import re
from dataclasses import dataclass
from itertools import chain, pairwise
from operator import add

from otsing.model import passages, urls
from otsing.model.document import Content, Link, Need, ParsedDocument, Rejection, Truncation
from otsing.model.page import Page
from otsing.parse import dates, isolation, scans, titles
from otsing.parse.body import SNIFFED, Body
from otsing.parse.limits import (
    MAX_DESCRIPTION,
    MAX_PDF_PAGES,
    MAX_PDF_SECONDS,
    MAX_TEXT,
    links_within_limit,
)
from otsing.parse.pdf import hyphenation
from otsing.parse.text import keywords, label, paragraphs

FILETYPE = "pdf"
_SIGNATURE = b"%PDF-"
_READER = isolation.command(f"{__package__}.reader")
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?([+-]\d\d)?'?(\d\d)?")
_FULL_LINE = 0.75  # of the length of the longer lines around it
_BULLETS = tuple("•◦▪‣●○■")


@dataclass(frozen=True)
class _Pdf:
    title: str
    subject: str
    keywords: str
    created: str  # ISO 8601 or empty, as is `modified`
    modified: str
    pages: list[str]
    scanned: list[int]  # the pages that are pictures, by their numbers from 0
    links: list[str]
    truncations: tuple[Truncation, ...]


def matches(body: Body) -> bool:
    """A file that is sent as a PDF may have some rubbish before its signature."""
    head = body.page.body[:SNIFFED]
    return body.start.startswith(_SIGNATURE) or ("pdf" in body.media_type and _SIGNATURE in head)


def parse(body: Body) -> ParsedDocument:
    page = body.page
    if isinstance(pdf := _read(page), Rejection):
        return ParsedDocument(rejection=pdf)
    targets = (urls.normalise(link, page.url) for link in pdf.links)
    links, truncations = links_within_limit(Link(url) if url else None for url in targets)
    text, other_readings = _text(pdf)
    main = paragraphs(map(_with_paragraphs, text.split("\n\n")))
    title, is_guess = titles.of_file(page, pdf.title, text[:10_000].splitlines())
    content = Content(
        title=title,
        title_is_guess=is_guess,
        description=label(pdf.subject, MAX_DESCRIPTION),
        keywords=keywords([titles.download_name(page), pdf.keywords]),
        main_text=main,
        passages=passages.cut(main),
        other_text=paragraphs(other_readings)[: MAX_TEXT - len(main)],
        changed=dates.first_plausible([pdf.modified], page.fetched_at),
        published=dates.first_plausible([pdf.created], page.fetched_at),
        filetype=FILETYPE,
    )
    needs = (Need.OCR,) if pdf.scanned and page.extracted is None else ()
    return ParsedDocument(content, links, truncations=pdf.truncations + truncations, needs=needs)


def scanned_pages(page: Page) -> list[int]:
    """The numbers, from 0, of the pages that only OCR can read."""
    pdf = _read(page)
    return [] if isinstance(pdf, Rejection) else pdf.scanned


def _text(pdf: _Pdf) -> hyphenation.Mended:
    text, other_readings = hyphenation.mend("\f".join(filter(None, map(str.strip, pdf.pages))))
    return hyphenation.Mended(text.replace("\r\n", "\n").replace("\f", "\n\n"), other_readings)


def _with_paragraphs(text: str) -> str:
    """A PDF has only lines. One that is not full ends a paragraph, unless a sentence goes on."""
    lines = text.split("\n")
    full = _FULL_LINE * sorted(map(len, lines))[len(lines) * 9 // 10]
    ends = (
        "\n\n"
        if after.startswith(_BULLETS) or (len(line) < full and not after[:1].islower())
        else "\n"
        for line, after in pairwise(lines)
    )
    return "".join(map(add, lines, chain(ends, [""])))


def _read(page: Page) -> _Pdf | Rejection:
    output = isolation.run(_READER, page.body, MAX_PDF_SECONDS)
    facts, *pages = output.records() or [{}]
    pages = [each for each in pages if "text" in each]
    if not pages:
        if page.cut or output.hit_a_limit:
            return Rejection.OVERSIZED
        return Rejection(facts.get("rejection", Rejection.UNREADABLE))
    texts = [each["text"] for each in pages]
    truncations: tuple[Truncation, ...] = ()
    if sum(map(len, texts)) >= MAX_TEXT:
        truncations = (Truncation.TEXT,)
    elif len(pages) < facts["pages"]:
        truncations = (
            Truncation.PDF_PAGES if len(pages) == MAX_PDF_PAGES else Truncation.PDF_EFFORT,
        )
    recognised = scans.decode(page.extracted) if page.extracted else scans.Recognised({})
    return _Pdf(
        title=facts["Title"],
        subject=facts["Subject"],
        keywords=facts["Keywords"],
        created=_iso(facts["CreationDate"]),
        modified=_iso(facts["ModDate"]),
        pages=[
            _joined(recognised.pages.get(number, ""), text) for number, text in enumerate(texts)
        ],
        scanned=[number for number, each in enumerate(pages) if each["is_scan"]],
        links=[link for each in pages for link in each["links"]],
        truncations=truncations + recognised.truncations,
    )


def _joined(recognised: str, own: str) -> str:
    """OCR also sees the little text that a scanned page has of its own, but may misread it."""
    if not recognised:
        return own
    return recognised if set(own.split()) <= set(recognised.split()) else f"{recognised}\n\n{own}"


def _iso(pdf_date: str) -> str:
    if not (date := _DATE.match(pdf_date)):
        return ""
    day, time, hours, minutes = date.groups()
    return f"{day}T{time or '000000'}{hours or '+00'}{minutes or '00'}"
