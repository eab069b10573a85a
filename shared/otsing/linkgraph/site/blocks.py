"""A page's text blocks as the log keeps them, so that SQL can count what a site repeats."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from otsing.linkgraph.hashing import small_number
from otsing.model import passages
from otsing.model.document import Content, Link

_SHORTEST = 10  # characters; a shorter line is a label or a table's cell, and never a template
_HEADLINE = 25  # characters of a link on a line of its own; a shorter one is a tag or a byline
_BESIDE_A_HEADLINE = 24  # characters on its line, as for a date
_END = 12  # characters by which a link's text is looked for at either end of a line
_OPENING = 30  # characters by which an excerpt is known
_MOST_LINES = 600  # of a longer text the two ends are kept, where templates are


class Block(NamedTuple):
    hash: int
    size: int  # characters
    in_main: bool
    is_link: bool = False
    target: str | None = None  # what it links to, or else what the headline above it links to
    opening: int | None = None  # the same for a text and an excerpt of it


class _LinkedLines:
    """Tells the lines of a page that are links to other pages, outside its menus."""

    def __init__(self, url: str, content: Content, links: Iterable[Link]) -> None:
        own = (url, content.canonical)
        self._targets = {x.text: x.url for x in links if x.url not in own and not x.in_menu}
        self._headings = set(content.headings)
        self._title = content.title
        long = [text for text in self._targets if len(text) >= _END]
        self._by_start = {text[:_END]: text for text in long}
        self._by_end = {text[-_END:]: text for text in long}

    def target(self, line: str) -> str | None:
        is_heading = line in self._headings
        if not line or (is_heading and line in self._title):  # its editions' links may say the same
            return None
        if line in self._targets:
            return self._targets[line]
        starting, ending = self._by_start.get(line[:_END], ""), self._by_end.get(line[-_END:], "")
        if is_heading:  # a link may be wrapped around a whole card, which begins with it
            return self._targets[starting] if starting.startswith(f"{line} ") else None
        for text in (starting, ending):
            if text and text in line and len(line) <= len(text) + _BESIDE_A_HEADLINE:
                return self._targets[text]
        return None

    def is_headline(self, line: str) -> bool:
        return len(line) >= _HEADLINE or line in self._headings


def of_page(url: str, content: Content, links: Sequence[Link], heading: str) -> list[Block]:
    """Each distinct block once. The page's own `heading` is none."""
    if content.filetype != "html":  # a file has no template, and is no listing
        return [Block(small_number(f"\n{content.main_text}"), len(content.main_text), True)]
    linked = _LinkedLines(url, content, links)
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
    menus = _menu_lines(links)
    for line in other:
        if len(line) >= _SHORTEST and line not in blocks and line not in menus:
            target = linked.target(line) if linked.is_headline(line) else None
            blocks[line] = Block(small_number(line), len(line), False, bool(target), target)
    return list(blocks.values())


def opening(text: str) -> int:
    return small_number(text[:_OPENING])


def without_template(content: Content, links: Iterable[Link], hashes: Collection[int]) -> Content:
    """The content with these blocks, and its menus, where they match but are never quoted."""
    template, menus = set(hashes), _menu_lines(links)
    quotable = content.quotable_other_text
    own: list[str] = []
    shared: list[str] = []
    for line in quotable.split("\n"):
        (shared if line in menus or small_number(line) in template else own).append(line)
    shared.append(content.other_text.removeprefix(quotable).lstrip("\n"))
    quotable = "\n".join(own)
    other_text = "\n".join(filter(None, (quotable, *shared)))

    also_beside = set(content.other_text.split("\n"))  # and so its own: see `of_page`
    lines = enumerate(content.main_text.split("\n") if template else ())
    moved = [at for at, line in lines if line not in also_beside and small_number(line) in template]
    content = replace(content, other_text=other_text, quotable_other=len(quotable))
    return passages.move_to_other_text(content, moved)


def without_excerpts(url: str, content: Content, links: Sequence[Link]) -> Content:
    """The content with each linked heading, and the text below it, beside the main text.

    They tell of other pages, which should come first for their words. They may still be quoted.
    """
    linked, headings = _LinkedLines(url, content, links), set(content.headings)
    lines, moved, is_excerpt = content.main_text.split("\n"), [], False
    for at, line in enumerate(lines):
        if line in headings or line == content.title:
            is_excerpt = bool(linked.target(line))
        if is_excerpt or (linked.is_headline(line) and linked.target(line)):
            moved.append(at)
    excerpts = "".join(f"{lines[at]}\n" for at in moved)
    return replace(
        passages.move_to_other_text(content, moved),
        other_text=excerpts + content.other_text,
        quotable_other=len(excerpts) + len(content.quotable_other_text),
    )


def _menu_lines(links: Iterable[Link]) -> set[str]:
    return {link.text for link in links if link.in_menu}


def _ends(lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines at the two ends, and those between."""
    if len(lines) <= _MOST_LINES:
        return lines, []
    half = _MOST_LINES // 2
    return lines[:half] + lines[-half:], lines[half:-half]
