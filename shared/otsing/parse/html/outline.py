"""The parts of an HTML page that a link can lead to: each heading, with its URL fragment."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from turbohtml import Element, Text

from otsing.model.passages import Section
from otsing.parse.html.layout import HEADINGS, Layout
from otsing.parse.limits import MAX_FRAGMENT, MAX_HEADINGS, MAX_OUTLINE_TEXT
from otsing.parse.text import label

_RANKS = {tag: rank for rank, tag in enumerate((*HEADINGS, "summary", "dt"))}
_OPENS_A_PART = ", ".join(_RANKS)
_ANCHOR = "[id], a[name]"
_WHOLE_PAGE = ("main", "body", "html")  # the id of such an element names no part
_MAX_STEPS = 6  # empty elements that are looked at before a heading, and ancestors above it


def fragments(body: Element) -> dict[Element, str]:
    """Each heading's fragment, or "". Call it before `unwrap_inline` drops empty anchors."""
    found, taken = {}, set()
    for heading in body.select(_OPENS_A_PART)[:MAX_HEADINGS]:
        # A browser goes to the first element with an id, so a repeated one leads elsewhere.
        usable = (x for x in _anchors(heading) if x and x not in taken and len(x) <= MAX_FRAGMENT)
        found[heading] = fragment = next(usable, "")
        taken.add(fragment)
    return found


def _anchors(heading: Element) -> Iterator[str | None]:
    """The names by which a link reaches a heading, the most stable first."""
    yield heading.attr("id")
    yield _name(heading.select_one(_ANCHOR))
    if heading.tag == "dt":  # an anchor around a list's first term is the whole list's
        return
    empty: list[Element] = []  # the elements just before the heading, which show no text
    element = heading
    for _ in range(_MAX_STEPS):
        parent = element.parent
        if not _starts_its_parent(element, empty) or not isinstance(parent, Element):
            break
        if parent.tag in _WHOLE_PAGE:
            break
        if name := _name(parent):
            # With several such headings for children, it wraps many parts and names none.
            if sum(isinstance(x, Element) and x.tag == heading.tag for x in parent) <= 1:
                yield name
            break
        element = parent
    for each in empty:
        yield _name(each) or _name(each.select_one(_ANCHOR))


def _starts_its_parent(element: Element, empty: list[Element]) -> bool:
    """Whether no text comes before it. The empty elements that do are added to `empty`."""
    sibling = element.previous_sibling
    while sibling is not None and len(empty) < _MAX_STEPS:
        if isinstance(sibling, Element):
            if next(iter(sibling.stripped_strings), None):
                return False
            empty.append(sibling)
        elif isinstance(sibling, Text) and sibling.data.strip():
            return False
        sibling = sibling.previous_sibling
    return sibling is None


def _name(element: Element | None) -> str | None:
    if element is None:
        return None
    return element.attr("id") or (element.attr("name") if element.tag == "a" else None)


class _PagePart(NamedTuple):
    rank: int
    heading: range  # of blocks, as is `container`
    container: range  # the part ends with it, unless a heading of its rank comes first
    text: str
    fragment: str


def sections(
    layout: Layout, is_main: Sequence[bool], fragments: Mapping[Element, str], title: str
) -> list[Section]:
    """One for each line of the main text that is a heading, or at which a part is resumed."""
    main_blocks = list(compress(range(len(is_main)), is_main))
    parts = list(_parts(layout, fragments, title))
    headings = {
        bisect_left(main_blocks, x.heading.start) for x in parts if is_main[x.heading.start]
    }
    at_line = {bisect_left(main_blocks, block): part for block, part in _changes(parts)}
    entries, last = [], None
    for line, part in at_line.items():
        if (part is not last or line in headings) and line < len(main_blocks):
            text, fragment = (part.text, part.fragment) if part else ("", "")
            entries.append(Section(line, text, fragment, line in headings))
            last = part
    if entries and len(fragments) == MAX_HEADINGS:
        # The rest of the text must not pass for a part of the last heading that is kept.
        entries[-1] = Section(entries[-1].line)
    return entries


def _parts(layout: Layout, fragments: Mapping[Element, str], title: str) -> Iterator[_PagePart]:
    spans = {each: span for each in fragments if (span := layout.spans.get(each))}
    has_one_h1 = sum(each.tag == "h1" for each in spans) == 1
    for number, (heading, span) in enumerate(spans.items()):
        text = layout.blocks[span.start]
        if len(text) > MAX_OUTLINE_TEXT:
            text = label(text, MAX_OUTLINE_TEXT)
        is_headline = (has_one_h1 and heading.tag == "h1") or (number == 0 and text in title)
        fragment = "" if is_headline else fragments[heading]  # the plain URL leads to the headline
        if span.start in layout.unquotable:
            text = fragment = ""  # a result would show the heading's text
        yield _PagePart(
            _RANKS[heading.tag], span, _container(layout, heading, span.stop), text, fragment
        )


def _container(layout: Layout, heading: Element, end: int) -> range:
    """The blocks of the nearest ancestor that has text after the heading, which ends at `end`."""
    ancestor = heading.parent
    while isinstance(ancestor, Element):
        span = layout.spans.get(ancestor)
        if span and span.stop > end and ancestor.tag not in ("header", "hgroup"):
            return span
        ancestor = ancestor.parent
    return range(len(layout.blocks))


def _changes(parts: Sequence[_PagePart]) -> Iterator[tuple[int, _PagePart | None]]:
    """Each block where a part opens or ends, with the innermost open one: linkable, if any is."""
    open_parts: list[_PagePart] = []

    def innermost() -> _PagePart | None:
        linkable = (part for part in reversed(open_parts) if part.fragment)
        return next(linkable, open_parts[-1] if open_parts else None)

    for part in parts:
        while open_parts and open_parts[-1].container.stop <= part.heading.start:
            yield open_parts.pop().container.stop, innermost()
        if open_parts and _is_further_term(part, open_parts[-1]):
            open_parts[-1] = open_parts[-1]._replace(heading=part.heading)
            continue
        # A heading in a box of its own, such as "Note", closes nothing outside that box.
        while open_parts and _closes(part, open_parts[-1]):
            open_parts.pop()
        open_parts.append(part)
        yield part.heading.start, innermost()
    while open_parts:
        yield open_parts.pop().container.stop, innermost()


def _is_further_term(part: _PagePart, earlier: _PagePart) -> bool:
    """Whether it is another `dt` of the same definition, with no fragment of its own."""
    is_next_term = part.rank == earlier.rank == _RANKS["dt"]
    return is_next_term and earlier.heading.stop == part.heading.start and not part.fragment


def _closes(part: _PagePart, earlier: _PagePart) -> bool:
    return part.rank <= earlier.rank and earlier.heading.start in part.container
