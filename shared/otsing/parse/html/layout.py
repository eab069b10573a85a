"""A page's visible text, as the blocks that a browser would put on separate lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import cast

from turbohtml import DocumentFragment, Element, Text

from otsing.model.passages import Span
from otsing.parse.text import tidy

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCK_NAMES = """
    address article aside blockquote br button caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form header hgroup hr legend li listing main marquee menu
    nav noscript ol optgroup option p plaintext pre search section select summary svg table tbody
    td text textarea tfoot th thead tr ul xmp
"""
_BLOCKS = frozenset((*HEADINGS, *_BLOCK_NAMES.split()))
_WORD_BREAKS = frozenset({"img", "input", "label", "rt"})
BREAKS = _BLOCKS | _WORD_BREAKS  # the tags that no word runs across
_NO_SNIPPET = "[data-nosnippet]"
# Selectors are tried in order, so the commonest tags come first.
_KEPT = f"[role=main], {_NO_SNIPPET}"
_COMMONEST_INLINE = f":is(span, code):not({_KEPT})"
_INLINE = f":not(a[href], div, li, p, td, {', '.join(sorted(BREAKS))}, {_KEPT})"
_PERMALINK_SIGNS = ("¶", "#", "🔗")


@dataclass
class Layout:
    root: Element
    blocks: list[str] = field(default_factory=list)
    linked: list[int] = field(default_factory=list)  # each block's characters inside links
    spans: dict[Element, range] = field(default_factory=dict)  # the blocks in each element
    # By block, the offsets of its parts under `data-nosnippet`.
    unquotable: dict[int, list[Span]] = field(default_factory=dict)
    _selected: dict[str, list[range]] = field(default_factory=dict)

    def text(self, span: range) -> str:
        return " ".join(self.blocks[span.start : span.stop])

    def inside(self, selector: str) -> list[range]:
        """The blocks of each element that matches and holds any, in page order."""
        if selector not in self._selected:
            self._selected[selector] = list(
                filter(None, map(self.spans.get, self.root.select(selector)))
            )
        return self._selected[selector].copy()

    def covered(self, spans: Iterable[range]) -> list[bool]:
        """For each block, whether any of the spans holds it."""
        opened = [0] * (len(self.blocks) + 1)
        for span in spans:
            opened[span.start] += 1
            opened[span.stop] -= 1
        return [depth > 0 for depth in accumulate(opened[:-1])]


def unwrap_inline(body: Element) -> None:
    """Unwraps inline tags other than links, so that `lay_out` has far fewer nodes to visit."""
    body.strip_tags(_COMMONEST_INLINE).strip_tags(_INLINE).normalize()


def lay_out(body: Element) -> Layout:
    """The blocks of a body that `visibility` and `unwrap_inline` have been applied to."""
    layout = Layout(body)
    marked = body.closest(_NO_SNIPPET) is not None or body.select_one(_NO_SNIPPET) is not None
    writer = _QuotableWriter(layout) if marked else _BlockWriter(layout)
    writer.write(body, in_link=False)
    writer.end_line()
    return layout


class _BlockWriter:
    """Fills a `Layout`. Recursion is safe, since the parser nests no deeper than 512."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._blocks, self._spans = layout.blocks, layout.spans
        self._pieces: list[str] = []
        self._linked = 0

    def write(self, element: Element | DocumentFragment, in_link: bool) -> None:  # noqa: C901
        """Parsing spends more time in this loop than anywhere else, so it makes few calls."""
        pieces, after_link = self._pieces, False
        for child in element:
            if type(child) is Text:
                text, after_link = child.data, False
                if in_link:
                    if text in _PERMALINK_SIGNS:
                        continue
                    self._linked += len(text.strip())
                if pieces or not text.isspace():
                    pieces.append(text)
            elif type(child) is Element:
                tag = child.tag
                if tag == "a":
                    if after_link:  # a menu whose gaps are left to its style sheet
                        pieces.append(" ")
                    self.write(child, True)
                elif tag in _BLOCKS or child.attr("role") == "main":
                    if pieces:
                        self.end_line()
                    start = len(self._blocks)
                    self.write(child, in_link)
                    if pieces:
                        self.end_line()
                    self._spans[child] = range(start, len(self._blocks))
                else:
                    gap = " " if tag in _WORD_BREAKS else ""
                    pieces.append(gap)
                    self.write(child, in_link)
                    pieces.append(gap)
                after_link = tag == "a"
            elif type(child) is DocumentFragment:  # what a shown template held
                self.write(child, in_link)

    def end_line(self) -> None:
        if line := tidy("".join(self._pieces)):
            self._blocks.append(line)
            self.layout.linked.append(self._linked if self._linked < len(line) else len(line))
        self._pieces.clear()
        self._linked = 0


class _QuotableWriter(_BlockWriter):
    """Also notes which parts of each block are under `data-nosnippet`."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._withheld: list[slice] = []  # of the pieces of the line
        self._open_from: int | None = None

    def write(self, element: Element | DocumentFragment, in_link: bool) -> None:
        is_outermost = self._open_from is None and isinstance(element, Element)
        if not (is_outermost and cast(Element, element).closest(_NO_SNIPPET)):
            super().write(element, in_link)
            return
        self._open_from = len(self._pieces)
        super().write(element, in_link)
        self._withheld.append(slice(self._open_from, len(self._pieces)))
        self._open_from = None

    def end_line(self) -> None:
        if self._open_from is not None:
            self._withheld.append(slice(self._open_from, None))
            self._open_from = 0
        pieces, number = self._pieces.copy(), len(self.layout.blocks)
        super().end_line()
        if self._withheld and len(self.layout.blocks) > number:
            for span in _places(self.layout.blocks[number], pieces, self._withheld):
                self.layout.unquotable.setdefault(number, []).append(span)
        self._withheld.clear()


def _places(line: str, pieces: list[str], parts: list[slice]) -> Iterator[Span]:
    """Where some runs of a line's pieces are, once the line has been tidied."""
    at = done = 0
    for part in parts:
        before, inside = tidy("".join(pieces[done : part.start])), tidy("".join(pieces[part]))
        start = line.find(before, at) + len(before)
        start += line.startswith(" ", start)
        if not line.startswith(inside, start):  # an endless word was cut, so withhold the rest
            yield at, len(line)
            return
        at, done = start + len(inside), part.stop
        if inside:
            yield start, at
