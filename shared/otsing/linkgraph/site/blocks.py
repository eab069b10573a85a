"""A page's text blocks as the log keeps them, so that SQL can count what a site repeats."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from otsing.linkgraph.hashing import small_number
from otsing.model.document import Content, Link

_SHORTEST = 10  # characters; a shorter line is a label or a table's cell, and never a template
_HEADLINE = 25  # characters of a link on a line of its own; a shorter one is a tag or a byline
_OPENING = 30  # characters by which an excerpt is known
_MOST_LINES = 600  # of a longer text the two ends are kept, where templates are


class Block(NamedTuple):
    hash: int
    size: int  # characters
    in_main: bool
    is_link: bool = False
    target: str | None = None  # what it links to, or else what the headline above it links to
    opening: int | None = None  # the same for a text and an excerpt of it


def of_page(url: str, content: Content, links: Sequence[Link], heading: str) -> list[Block]:
    """Each distinct block once. The page's own `heading` is none."""
    if content.filetype != "html":  # a file has no template, and is no listing
        return [Block(small_number(f"\n{content.main_text}"), len(content.main_text), True)]
    linked = LinkedLines(url, content, links)
    other = dict.fromkeys(_ends(content.other_text.split("\n"))[0])
    lines, unlisted = _ends(content.main_text.split("\n"))
    blocks: dict[str, Block] = {}
    headline = None
    for line in lines:
        target = linked.target(line)
        if target and linked.is_headline(line):
            headline = target
        if line == heading and not target:
            headline = None
        elif line in other or (len(line) < _SHORTEST and not target):
            # A block that the footer has too, as a contact page's address, is the page's own.
            unlisted.append(line)
        elif line not in blocks:
            known_by = None if target else opening(line)
            blocks[line] = Block(
                small_number(line), len(line), True, bool(target), target or headline, known_by
            )
    if rest := "".join(f"\n{line}" for line in unlisted if line):
        blocks[rest] = Block(small_number(rest), len(rest), True, target=headline)
    for line in other:
        if len(line) >= _SHORTEST and line not in blocks:
            target = linked.target(line) if linked.is_headline(line) else None
            blocks[line] = Block(small_number(line), len(line), False, bool(target), target)
    return list(blocks.values())


def opening(text: str) -> int:
    return small_number(text[:_OPENING])


def lines_among(content: Content, hashes: Collection[int]) -> list[int]:
    """The numbers of the main text's lines that are these blocks."""
    wanted = set(hashes)
    lines = content.main_text.split("\n") if wanted else []
    return [number for number, line in enumerate(lines) if small_number(line) in wanted]


class LinkedLines:
    """Tells the lines of a page that are links to other pages, outside its menus."""

    def __init__(self, url: str, content: Content, links: Iterable[Link]) -> None:
        own = (url, content.canonical)
        self._targets = {x.text: x.url for x in links if x.url not in own and not x.in_menu}
        self._texts = sorted(self._targets)
        self._headings = set(content.headings)

    def target(self, line: str) -> str | None:
        if line in self._headings and line not in self._targets:
            # A link may be wrapped around a whole card, of which the heading is the beginning.
            start = f"{line} "
            at = bisect_left(self._texts, start)
            line = next((x for x in self._texts[at : at + 1] if x.startswith(start)), line)
        return self._targets.get(line) if line else None

    def is_headline(self, line: str) -> bool:
        return len(line) >= _HEADLINE or line in self._headings


def _ends(lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines at the two ends, and those between."""
    if len(lines) <= _MOST_LINES:
        return lines, []
    half = _MOST_LINES // 2
    return lines[:half] + lines[-half:], lines[half:-half]
