"""A page's text in the scripts that PDFium garbles: those written from the right, and India's.

A PDF draws glyphs from left to right, and gives the letters of a cluster of glyphs as `ActualText`
(ISO 32000, 14.9.4). Around such clusters PDFium reverses words, repeats letters and invents spaces.
So the text is put together again from where each glyph stands.
"""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_SHAPED = re.compile(f"[{_RIGHT_TO_LEFT}\u0900-\u109f\u1780-\u17ff]")  # to Myanmar, and Khmer
_GAP = 0.2  # of the font's size; a wider one parts words, where no space is drawn
_SAME_LINE = 0.6  # of it too, between baselines
_MAX_CLUSTER_BYTES = 2048
# PDFium may turn a ligature round with its word. Many begin with a lam, and few end so.
_REVERSED_LIGATURE = re.compile("[^\u0643]+\u0644")

# A line is read as one letter for each glyph: R, L, Digit, Space, or any other Neutral.
_DIRECTIONS = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "WS": "S"}
_LEFT_TO_RIGHT_RUN = re.compile("D*L(?:[LDSN]*[LD])?|D+(?:ND+)*|.")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[RDSN]*R)?")


@dataclass
class _Glyph:
    """Or a cluster of them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float

    @property
    def direction(self) -> str:
        return _DIRECTIONS.get(unicodedata.bidirectional(self.text[0]), "N")


def is_needed(text: str) -> bool:
    return _SHAPED.search(text) is not None


def text_of(page: Any, text_page: Any) -> str | None:
    """None if most of the text is not level."""
    drawn = [(x, _matrix(x)) for x in page.get_objects([raw.FPDF_PAGEOBJ_TEXT])]
    if 2 * sum(not _is_level(matrix) for _, matrix in drawn) > len(drawn):
        return None
    lines = list(_lines(_glyphs(drawn, text_page)))
    directions = [glyph.direction for line in lines for glyph in line]
    is_right_to_left = directions.count("R") > directions.count("L")
    return "\n".join(_read(line, is_right_to_left) for line in lines)


def _matrix(drawn: Any) -> Any:
    """From an object's own space to the page's."""
    own = drawn.get_matrix()
    return own.multiply(_matrix(drawn.container)) if drawn.container else own


def _is_level(matrix: Any) -> bool:
    return bool(abs(matrix.b) < 0.1 * matrix.a)


def _address(handle: Any) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value


def _glyphs(drawn: list[tuple[Any, Any]], text_page: Any) -> Iterator[_Glyph]:
    """In the order in which they are drawn."""
    characters: dict[int | None, list[int]] = {}
    for index in range(text_page.count_chars()):
        owner = _address(raw.FPDFText_GetTextObject(text_page, index))
        characters.setdefault(owner, []).append(index)
    clusters: dict[int | None, _Glyph] = {}
    for each, matrix in drawn:
        size = each.get_font_size() * max(abs(matrix.c), abs(matrix.d))
        left, _, right, _ = bounds = each.get_bounds()
        if each.container:
            left, _, right, _ = _matrix(each.container).on_rect(*bounds)
        own = characters.get(_address(each.raw), [])
        mark, text = _actual_text(each)
        if mark in clusters:
            clusters[mark].right = max(clusters[mark].right, right)
        elif text:
            clusters[mark] = _Glyph(text, matrix.e, right, matrix.f, size)
            yield clusters[mark]
        elif own and _is_level(matrix):
            yield from _plain_glyphs(text_page, own, size)
        elif own:
            yield _Glyph("".join(_letter(text_page, x) for x in own), left, right, matrix.f, size)
        elif left == right:  # PDFium passes over an object that is only a space
            yield _Glyph(" ", matrix.e, matrix.e, matrix.f, size)


def _actual_text(drawn: Any) -> tuple[int | None, str]:
    """The identity of the object's cluster and its letters, if it is in one."""
    for number in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark = raw.FPDFPageObj_GetMark(drawn, number)
        buffer, size = (ctypes.c_ubyte * _MAX_CLUSTER_BYTES)(), ctypes.c_ulong()
        found = raw.FPDFPageObjMark_GetParamBlobValue(
            mark, b"ActualText", buffer, len(buffer), size
        )
        if found and size.value <= len(buffer):
            data = ctypes.string_at(buffer, size.value)
            encoding = "utf-16" if data.startswith(b"\xfe\xff") else "latin-1"
            return _address(mark), data.decode(encoding, "ignore")
    return None, ""


def _letter(text_page: Any, index: int) -> str:
    """Half of a character beyond U+FFFF, if PDFium counts that as two."""
    return chr(min(raw.FPDFText_GetUnicode(text_page, index), 0x10FFFF))


def _plain_glyphs(text_page: Any, indexes: list[int], size: float) -> list[_Glyph]:
    """Letters that share an origin are one ligature."""
    found: dict[float, _Glyph] = {}
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    for index in indexes:
        letter = _letter(text_page, index)
        if letter.isspace() and raw.FPDFText_IsGenerated(text_page, index):
            continue
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        raw.FPDFText_GetLooseCharBox(text_page, index, box)
        glyph = found.setdefault(x.value, _Glyph("", x.value, box.right, y.value, size))
        glyph.text += letter
        glyph.right = max(glyph.right, box.right)
    for glyph in found.values():
        if _REVERSED_LIGATURE.fullmatch(glyph.text):
            glyph.text = glyph.text[::-1]
    return list(found.values())


def _lines(glyphs: Iterator[_Glyph]) -> Iterator[list[_Glyph]]:
    line: list[_Glyph] = []
    for glyph in glyphs:
        if line and abs(glyph.baseline - line[0].baseline) > _SAME_LINE * max(
            glyph.size, line[0].size
        ):
            yield line
            line = []
        line.append(glyph)
    yield line


def _read(line: list[_Glyph], is_right_to_left: bool) -> str:
    """A line in the order of reading, by the reverse of Unicode's rules for showing it."""
    has_right_to_left = any(glyph.direction == "R" for glyph in line)
    glyphs = list(_spaced(sorted(line, key=lambda x: x.left) if has_right_to_left else line))
    texts, shape = [x.text for x in glyphs], "".join(x.direction for x in glyphs)
    spans = [run.span() for run in _RIGHT_TO_LEFT_RUN.finditer(shape)]
    for start, end in [(0, len(shape))] if is_right_to_left and spans else spans:
        runs = [texts[slice(*run.span())] for run in _LEFT_TO_RIGHT_RUN.finditer(shape, start, end)]
        texts[start:end] = [text for run in reversed(runs) for text in run]
    return "".join(texts).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _spaced(line: list[_Glyph]) -> Iterator[_Glyph]:
    right = line[0].right if line else 0
    for glyph in line:
        if glyph.left - right > _GAP * glyph.size:
            yield _Glyph(" ", right, glyph.left, glyph.baseline, glyph.size)
        yield glyph
        right = max(right, glyph.right)
