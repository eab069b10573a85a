"""Whether an inline tag between two letters parts two words, which only a style sheet may show.

`<b>K</b>atus` and `H<sub>2</sub>O` are one word each. Two badges are two words, and so is a word
with the number of its footnote.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element, Node, Text

from otsing.parse.html.layout import BREAKS
from otsing.parse.limits import MAX_WORD_SEAMS
from otsing.parse.text import WORD_CHARACTER

_FORMATTING = ("b", "big", "em", "font", "i", "mark", "s", "span", "strong", "u", "wbr")
_APART = ("cite", "data", "del", "ins", "time")  # never a part of a word
_INLINE = (*_FORMATTING, *_APART, "a", "abbr", "bdi", "code", "kbd", "q", "small", "sub", "sup")
_TAG_REST = rf"/?(?i:(?:{'|'.join(_INLINE)})\b|[a-z]++-)[^<>]*+>"
# Most pages have no such seam, and their source tells so far sooner than their tree.
_SEAM_IN_SOURCE = re.compile(
    rf"<(?<=[\w;]<)(?=[^<>]*+>[\w&<]){_TAG_REST}(?:<{_TAG_REST}|<!-- -->)*+(?=[\w&])"
)
_TAG_NAME = re.compile(r"</?([a-z][a-z0-9-]*)")
_MAX_TAG_NAMES = 100

_BOX_CLASS = re.compile(
    r"(?<![a-z])(?:badge|tag|label|chip|pill|btn|button|count(?:er)?|icon|fa|block|flex|item"
    r"|keyword|category|price|footnote\w*|fn\w*|ref|sr-only|screen-reader|visually-?hidden"
    r"|[mp][lrsex]-[1-9])s?(?![a-z])"
)
_BOX_STYLE = re.compile(
    r"display: *(?:inline-)?(?:block|flex|grid|table)|float: *[lr]"
    r"|(?:margin|padding)(?:-left|-right|-inline\S*)?:[^;]*[1-9]"
)
_RAISED_STYLE = re.compile(r"vertical-align: *super", re.IGNORECASE)
_LEADING_WORD = re.compile(rf"{WORD_CHARACTER}{{0,40}}")
_LONGEST_SYMBOL = 2  # letters of a unit, a variable or an element: km², xⁿ, Ca²⁺


class _Side(NamedTuple):
    word: str  # the letters and digits that touch the seam
    elements: list[Element]  # those that end or begin at the seam

    def has(self, *tags: str) -> bool:
        return any(each.tag in tags for each in self.elements)

    def is_raised(self) -> bool:
        styles = (each.attr("style") or "" for each in self.elements)
        return self.has("sup") or any(map(_RAISED_STYLE.search, styles))


def insert_spaces(body: Element, source: str) -> list[str]:
    """Puts a space at each seam that parts two words. Returns the other reading of unsure ones."""
    seams = set(_SEAM_IN_SOURCE.findall(source, max(source.find("<body"), 0)))
    # `lay_out` parts two links by itself, and many menus are nothing else.
    seams = {each for each in seams if "</a><a " not in each}
    tags = set(_TAG_NAME.findall("".join(seams).lower())) - BREAKS
    if not tags:
        return []
    other_readings = []
    selector = f":is({', '.join(sorted(tags)[:_MAX_TAG_NAMES])}):not(:is(pre, code, math, svg) *)"
    for node, left, right in list(_seams(body.select(selector)[:MAX_WORD_SEAMS])):
        is_break, is_sure = _judge(left, right)
        if is_break:
            node.insert_before(Text(" "))
        if not is_sure:
            other_readings.append(("" if is_break else " ").join((left.word, right.word)))
    return other_readings


def _seams(elements: list[Element]) -> Iterator[tuple[Node, _Side, _Side]]:
    """Each node whose first letter touches the last letter of the node before it."""
    for element in elements:
        before, after = element.previous_sibling, element.next_sibling
        if before is not None and (type(before) is not Text or before.data[-1:].isalnum()):
            yield from _seam_before(element)
        if type(after) is Text and after.data[:1].isalnum():
            yield from _seam_before(after)


def _seam_before(node: Node) -> Iterator[tuple[Node, _Side, _Side]]:
    if (left := _side(node.previous_sibling, -1)).word and (right := _side(node, 0)).word:
        yield node, left, right


def _side(node: Node | None, end: int) -> _Side:
    """The start of a node, or with an `end` of -1 its end, looking back past empty nodes."""
    elements = []
    for _ in range(3):
        inner = node
        while type(inner) is Element:
            if inner.tag in BREAKS:
                return _Side("", [])
            elements.append(inner)
            inner = inner[end] if len(inner) else None
        if type(inner) is Text:
            step = end or 1
            found = _LEADING_WORD.match(inner.data[-40:][::-1] if end else inner.data)
            return _Side(found[0][::step] if found else "", elements)
        if node is None or not end:
            break
        node = node.previous_sibling
    return _Side("", [])


def _judge(left: _Side, right: _Side) -> tuple[bool, bool]:
    """Whether the seam parts two words, and whether that is sure."""
    if right.is_raised() and not left.is_raised():
        if left.word.isdigit():  # 10⁶ is not 106, but 1ˢᵗ is a word
            return right.word[0].isdigit(), True
        return len(left.word) > _LONGEST_SYMBOL or right.has("a"), True
    if left.is_raised() and not right.is_raised():
        return len(right.word) > _LONGEST_SYMBOL and not right.word.isupper(), True
    if left.has("sub") or right.has("sub"):  # a formula has capitals: NaHCO₃
        plain = right.word if left.has("sub") else left.word
        return len(plain) > _LONGEST_SYMBOL + 1 and plain[1:].islower(), True
    is_number = left.word[-1].isdigit() != right.word[0].isdigit()
    if min(len(left.word), len(right.word)) == 1 and not is_number:  # an initial, or a plural s
        return False, True
    elements = left.elements + right.elements
    links = left.has("a") + right.has("a")
    if any(map(_is_box, elements)) or links == 2 or (links and is_number):
        return True, True
    if not (left.elements and right.elements):  # a part of a word is stressed or highlighted
        return False, not (is_number or right.word[0].isupper())
    # Editors split words into runs of formatting, and templates leave gaps to their style sheets.
    is_formatting = all(x.tag in _FORMATTING and not x.attr("class") for x in elements)
    return not is_formatting or is_number or right.word.istitle(), False


def _is_box(element: Element) -> bool:
    if element.tag in _APART or "-" in element.tag:
        return True
    classes, style = element.attr("class") or "", element.attr("style") or ""
    return bool(_BOX_CLASS.search(classes[:300].lower()) or _BOX_STYLE.search(style[:300].lower()))
