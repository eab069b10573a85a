"""Rewrites what anydoc would misread or refuse in a file's XML, before it sees the file."""

import re
from html import escape
from xml.parsers import expat

# It stands before a raised number, which anydoc joins to the text before it: 10⁶ as 106.
RAISED = "\ue000"
_AFTER_A_NUMBER = re.compile(rf"(?<=\d){RAISED}")
_AFTER_A_WORD = re.compile(rf"(?<=[^\W\d]{{3}}){RAISED}")  # a footnote's mark, unlike the ² of km²

# The Symbol font has Greek letters and signs at the codes of other characters: µg is kept as mg.
_SYMBOLS = str.maketrans(
    "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghiklmnopqrstuwxyz-£³¹´¸»®¬¥Ö·",
    "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηικλμνοπθρστυωξψζ−≤≥≠×÷≈→←∞√•",
)
_SYMBOL_CODES = {code: code - 0xF000 for code in range(0xF020, 0xF100)}  # Word's private copies

_NO_BREAK_HYPHEN = re.compile(r"<w:noBreakHyphen\s*/>")
_SYMBOL = re.compile(r"<w:sym\s([^<>]*)/>")
_SYMBOL_CODE = re.compile(r'w:char="([0-9A-Fa-f]{2,4})"')
_TO_THE_TEXT = r"(?:<[^<>]*/>){0,30}</w:rPr><w:t(?:\s[^<>]*)?>"  # from one of a run's properties
_SYMBOL_RUN = re.compile(rf'(<w:rFonts\s[^<>]*w:ascii="Symbol"[^<>]*/>{_TO_THE_TEXT})([^<&]*)')
_RAISED_RUN = re.compile(rf'<w:vertAlign w:val="superscript"\s*/>{_TO_THE_TEXT}(?=[-−–]?\d)')
_RUBY_START = re.compile(r"<w:ruby>.{0,5000}?<w:rubyBase>", re.DOTALL)

_ROWS = ("row", "table-row", "tr", "p", "si")


def word_part(xml: bytes) -> bytes:
    """With plain text for Word's hyphens that do not break, its symbols and its ruby."""
    text = _NO_BREAK_HYPHEN.sub("<w:t>-</w:t>", xml.decode(errors="surrogateescape"))
    text = _SYMBOL.sub(_symbol, text)
    text = _SYMBOL_RUN.sub(lambda run: run[1] + escape(_in_symbol_font(run[2])), text)
    text = _RAISED_RUN.sub(rf"\g<0>{RAISED}", text)
    unwrapped, count = _RUBY_START.subn("</w:r>", text)
    if count and count == text.count("</w:rubyBase></w:ruby>"):
        text = unwrapped.replace("</w:rubyBase></w:ruby>", "<w:r>")
    return text.encode(errors="surrogateescape")


def _symbol(element: re.Match[str]) -> str:
    code = _SYMBOL_CODE.search(element[1])
    sign = chr(int(code[1], 16)) if code else " "
    if 'w:font="Symbol"' in element[1]:
        sign = _in_symbol_font(sign)
    # Another font's private code is a picture, which still parts its neighbours.
    return f'<w:t xml:space="preserve">{escape(sign) if sign.isprintable() else " "}</w:t>'


def _in_symbol_font(text: str) -> str:
    return text.translate(_SYMBOL_CODES).translate(_SYMBOLS)


def with_raised_numbers(text: str) -> str:
    if RAISED not in text:
        return text
    return _AFTER_A_WORD.sub(" ", _AFTER_A_NUMBER.sub("^", text)).replace(RAISED, "")


class _Full(Exception):
    pass


def first_rows(xml: bytes, max_nodes: int) -> tuple[bytes | None, int]:
    """The part up to the row or paragraph at which it has so many elements and texts, and how many
    that is. None if the whole part has fewer."""
    parser, open_tags, nodes, end = expat.ParserCreate(), list[str](), 0, 0

    def start(name: str, _: object) -> None:
        nonlocal nodes, end
        if nodes >= max_nodes and name.rpartition(":")[2] in _ROWS:
            end = parser.CurrentByteIndex
            raise _Full
        nodes += 1
        open_tags.append(name)

    def count(_: str) -> None:
        nonlocal nodes
        nodes += 1

    parser.StartElementHandler, parser.CharacterDataHandler = start, count
    parser.EndElementHandler = lambda _: open_tags.pop()
    parser.buffer_text = True
    try:
        parser.Parse(xml, True)
    except _Full:
        return xml[:end] + "".join(f"</{name}>" for name in reversed(open_tags)).encode(), nodes
    except expat.ExpatError:
        pass  # anydoc says whether it can be read
    return None, nodes
