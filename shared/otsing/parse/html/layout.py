"""A page's visible text, as the blocks that a browser would put on separate lines."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from turbohtml import DocumentFragment, Element, Text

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
_NEVER_SHOWN = (
    "script, style, title, desc, metadata, iframe, noframes, noembed, audio, video, datalist, rp,"
    "annotation, annotation-xml"
)
HIDDEN = ':is([hidden], [style*="display:none" i], [style*="display: none" i])'
# A hidden element with an id is usually a tab or an accordion that some control opens. One that
# holds `main` or `article` is hidden only until the page has loaded.
_PERMANENTLY_HIDDEN = (
    f"{HIDDEN}:not([id], [role=tabpanel], [hidden=until-found], :has(main, article))"
)
_INLINE = f":not({', '.join(sorted(_BLOCKS | _WORD_BREAKS))}, a[href], [role=main])"
_PERMALINK_SIGNS = ("¶", "#", "🔗")


@dataclass
class Layout:
    root: Element
    blocks: list[str] = field(default_factory=list)
    linked: list[int] = field(default_factory=list)  # each block's characters inside links
    spans: dict[Element, range] = field(default_factory=dict)  # the blocks in each element

    def inside(self, selector: str) -> list[range]:
        """The blocks of each element that matches and holds any, in page order."""
        return [span for each in self.root.select(selector) if (span := self.spans.get(each))]

    def covered(self, spans: Iterable[range]) -> list[bool]:
        """For each block, whether any of the spans holds it."""
        opened = [0] * (len(self.blocks) + 1)
        for span in spans:
            opened[span.start] += 1
            opened[span.stop] -= 1
        return [depth > 0 for depth in accumulate(opened[:-1])]


def simplify(body: Element) -> Element:
    """Removes invisible elements from the tree, and unwraps inline tags other than links."""
    body.remove(_NEVER_SHOWN).remove(_PERMANENTLY_HIDDEN).strip_tags(_INLINE).normalize()
    return body


def lay_out(body: Element) -> Layout:
    """The blocks of a body that `simplify` has been applied to."""
    writer = _BlockWriter(Layout(body))
    writer.write(body, in_link=False)
    writer.end_line()
    return writer.layout


class _BlockWriter:
    """Fills a `Layout`. Recursion is safe, since the parser nests no deeper than 512."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._pieces: list[str] = []
        self._linked = 0

    def write(self, element: Element | DocumentFragment, in_link: bool) -> None:
        after_link = False
        for child in element:
            if type(child) is Text:
                self._add(child.data, in_link)
                after_link = False
            elif type(child) is Element:
                tag = child.tag
                if tag == "a":
                    if after_link:  # a menu whose gaps are left to its style sheet
                        self._pieces.append(" ")
                    self.write(child, True)
                elif tag in _WORD_BREAKS:
                    self._pieces.append(" ")
                    self.write(child, in_link)
                    self._pieces.append(" ")
                else:
                    start = self.end_line()
                    self.write(child, in_link)
                    self.layout.spans[child] = range(start, self.end_line())
                after_link = tag == "a"
            elif type(child) is DocumentFragment:  # what a shown template held
                self.write(child, in_link)

    def _add(self, text: str, in_link: bool) -> None:
        if in_link:
            if text in _PERMALINK_SIGNS:
                return
            self._linked += len(text.strip())
        if self._pieces or not text.isspace():
            self._pieces.append(text)

    def end_line(self) -> int:
        """Returns the number of the next block."""
        if self._pieces:
            if line := tidy("".join(self._pieces)):
                self.layout.blocks.append(line)
                self.layout.linked.append(min(self._linked, len(line)))
            self._pieces.clear()
            self._linked = 0
        return len(self.layout.blocks)
