"""All that showing a page as a result needs, worked out when it is written and packed as one value.

The texts stay UTF-8 when they are read back: a search decodes only the stretch that it shows.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pybase64 import b64decode, b64encode_as_string
from pydantic_core import from_json, to_json

from otsing.analysis.words import tidy
from otsing.model.compression import zstd
from otsing.model.document import Content, Passage
from otsing.model.passages import without_scraps

_HEADING_LENGTH = 150  # characters of a line that counts as one for choosing a snippet
_MAX_LINK = 300  # characters of a heading that a result links to, and of its fragment
_MAX_HEADINGS = 500
_OTHER_TEXT_KEPT = 2000  # characters; all of it is searched
_BEFORE_HEADLINE = 200  # characters of a date, a category and the like
_BETWEEN = b"\xff"  # never a part of UTF-8
_TITLE_SEPARATOR = re.compile(r"\s[-–—·•»/]+\s|\s*\|\s*|:+\s")
_QUESTION_END = re.compile(rb"(?:\?|\xef\xbc\x9f)\n")  # the second is the full-width sign


class Details(NamedTuple):
    title: str = ""
    modified: str | None = None  # in ISO 8601, as are the next two
    published: str | None = None
    date: str | None = None
    size: int = 0
    filetype: str = "html"
    has_copy: bool = False
    max_snippet: int | None = None
    entry: Sequence[str] | None = None  # its title, description and category
    editions: Sequence[Sequence[str]] = ()  # the label and URL of each other one
    standing: Sequence[Any] = ()  # a `standing.Standing`
    fields: Mapping[str, Sequence[int | float | str]] | None = None  # the site's own
    image: str | None = None
    type: str | None = None


class Texts(NamedTuple):
    """What a result may quote. What the page keeps out of snippets is not even stored."""

    main: bytes = b""  # the quotable passages
    other: bytes = b""  # the start of what is not main text, for when the words are only there
    description: bytes = b""
    forms: bytes = b""  # the page's `analysis.forms.listing`
    metatags: bytes = b"[]"  # JSON: a name and a content for each
    headings: bytes = b""  # the lines of `main` that are headings or questions
    links: bytes = b""  # a line for each of `Offsets.links`: its fragment, a tab and its heading


class Offsets(NamedTuple):
    body: int = 0  # where `Texts.main` goes on after the title; the others count from there
    headings: Sequence[int] = ()  # of each line of `Texts.headings`
    links: Sequence[int] = ()  # from where on another heading, or none, leads to the text
    has_questions: bool = False
    # Where each of `passages.without_scraps` begins, or None for one that may not be quoted.
    passages: Sequence[int | None] = ()


class Display(NamedTuple):
    details: Details
    offsets: Offsets
    texts: Texts

    def passage(self, number: int) -> range:
        """Its offsets. It has none if it may not be quoted, or only repeats the title."""
        start, *later = self.offsets.passages[number:] or [None]
        last = len(self.texts.main) - self.offsets.body
        end = next((at for at in later if at is not None), last)
        return range(0) if start is None else range(start, end)

    def passage_at(self, offset: int) -> int:
        starts = enumerate(self.offsets.passages)
        return max((n for n, at in starts if at is not None and at <= offset), default=0)


def of(content: Content, details: Details, forms: str) -> Display:
    if content.nosnippet:
        return Display(details, Offsets(), Texts())
    main, starts, links = _quotable(content.main_text, content.passages)
    opened = [
        starts[x.start] for x in content.passages if x.opens_with_heading and x.start in starts
    ]
    start = main[: 4 * (_BEFORE_HEADLINE + 2 * len(content.title) + 10)].decode(errors="ignore")
    body = len(start[: title_end(start, content.title)].encode())
    questions = [main.rfind(b"\n", 0, end.start()) + 1 for end in _QUESTION_END.finditer(main)]
    lines = {
        at: main[at:end]
        for at in sorted({*opened, *questions})[:_MAX_HEADINGS]
        if at >= body and (end := main.find(b"\n", at, at + 4 * _HEADING_LENGTH)) > at
        if len(main[at:end].decode()) < _HEADING_LENGTH
    }
    other, longest = content.quotable_other_text, content.max_snippet
    description = content.description or (details.entry[1] if details.entry else "")
    texts = Texts(
        main,
        tidy(other[:_OTHER_TEXT_KEPT]).encode(),
        tidy(description[title_end(description, content.title) :]).encode(),
        forms.encode(),
        to_json([each for each in content.metatags if not longest or len(each[1]) <= longest]),
        b"\n".join(lines.values()),
        "\n".join(links.values()).encode(),
    )
    whole = (starts.get(each.start) for each in without_scraps(content.passages))
    offsets = Offsets(
        body,
        [at - body for at in lines],
        [at - body for at in links],
        bool(questions),
        [at and max(at - body, 0) for at in whole],
    )
    return Display(details, offsets, texts)


def pack(display: Display) -> str:
    head = to_json((tuple(display.details), tuple(display.offsets)))
    return b64encode_as_string(zstd.compress(_BETWEEN.join((head, *display.texts)), 3))


def unpack(stored: str) -> Display:
    packed = b64decode(stored + "=" * (-len(stored) % 4), validate=True)
    head, *texts = zstd.decompress(packed).split(_BETWEEN)
    details, offsets = from_json(head)
    return Display(Details(*details), Offsets._make(offsets), Texts._make(texts))


def title_end(text: str, title: str) -> int:
    """Where a text goes on after the first lines that repeat its title, or a part of the title."""
    title, end, at = " ".join(title.lower().split()), 0, 0
    parts = {title, *_TITLE_SEPARATOR.split(title)}
    for line in text[: _BEFORE_HEADLINE + 2 * len(title) + 10].split("\n"):
        if at - end > _BEFORE_HEADLINE:
            break
        first, *rest = _TITLE_SEPARATOR.split(line, maxsplit=1)
        if line.lower() in parts or (rest and line.lower() in title):
            end = at + len(line) + 1
        elif rest and first.lower() in parts and at == end:  # "ls — list a folder's files"
            return at + len(line) - len(rest[0])
        at += len(line) + 1
    return min(end, len(text))


def _quotable(
    text: str, passages: Sequence[Passage]
) -> tuple[bytes, dict[int, int], dict[int, str]]:
    """The quotable passages joined, where each `start` is in that, and `Texts.links` by offset."""
    joined, starts, links = bytearray(), {}, {}
    link, end = "", 0
    withheld = {x.heading for x in passages if x.opens_with_heading and not x.quotable}
    for passage in passages:
        if not passage.quotable or passage.start >= len(text):  # the index cuts a huge text
            continue
        if joined:
            gap = text[end : passage.start]
            joined += b"\n" if "\n" in gap or gap.strip() else b" " if gap else b""
        starts[passage.start] = len(joined)
        leads = 0 < len(passage.fragment) <= _MAX_LINK and passage.heading not in withheld
        heading = " ".join(tidy(passage.heading[:_MAX_LINK]).split())
        own = f"{' '.join(passage.fragment.split())}\t{heading}" if leads else ""
        if own != link:
            link = links[len(joined)] = own
        joined += tidy(text[passage.start : passage.end]).replace("\t", " ").encode()
        end = passage.end
    return bytes(joined), starts, links
