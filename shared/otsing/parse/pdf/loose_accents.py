"""Accents that are drawn apart from their letters, as TeX's older fonts have them: f´evrier."""

import re
import unicodedata
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

_MARKS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_MARKS))}]")
_DOTLESS = {"ı": "i", "ȷ": "j"}
_NEIGHBOURS = (1, -1, 2, -2)  # PDFium may put a space of its own between the two


def composed(text: str, text_page: Any) -> str:
    """Only an accent that stands over or under a letter is joined to it, so it´s stays."""
    if not (accents := list(_ACCENT.finditer(text))):
        return text
    letters = list(text)
    for at in map(re.Match.start, accents):
        beside = (at + step for step in _NEIGHBOURS if 0 <= at + step < len(text))
        base = next(
            (x for x in beside if text[x].isalpha() and _overlap(text, text_page, at, x)), None
        )
        if base is not None and text[base] not in _MARKS:
            letter = _DOTLESS.get(letters[base], letters[base])
            letters[base] = unicodedata.normalize("NFC", letter + _MARKS[text[at]])
            for gone in (at, (at + base) // 2):
                letters[gone] = "" if gone == at or text[gone] == " " else letters[gone]
    return "".join(letters)


def _overlap(text: str, text_page: Any, accent: int, letter: int) -> bool:
    """Whether the middle of the accent is within the letter's width."""
    left, _, right, _ = _box(text, text_page, accent)
    start, _, end, _ = _box(text, text_page, letter)
    return start < (left + right) / 2 < end


def _box(text: str, text_page: Any, at: int) -> tuple[float, ...]:
    in_utf16 = len(text[:at].encode("utf-16-le")) // 2
    index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, in_utf16)
    return tuple(text_page.get_charbox(index, loose=True)) if index >= 0 else (0, 0, 0, 0)
