"""What is typed into a PDF's form, which is no part of its pages' text."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from xml.etree import ElementTree

from pypdfium2 import raw  # type: ignore[import-untyped]

_WITH_TEXT = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # of a field's flags
_XFA_CAPTIONS = ("text", "p")  # in a template; p is a paragraph of rich text
_XFA_UNSHOWN = ("script", "variables", "extras", "desc", "items", "validate", "image")
_MAX_XFA_WORD = 255  # characters; a longer value with no space is a picture or a signature


def typed_text(document: Any, page: Any) -> Iterator[str]:
    """The values of a page's fields, and the text that was typed over it."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        if not raw.FPDFAnnot_GetFlags(annotation) & _UNSHOWN:
            yield _text(document.formenv, annotation)
        raw.FPDFPage_CloseAnnot(annotation)


def _text(form: Any, annotation: Any) -> str:
    if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_FREETEXT:
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    has_text = form and raw.FPDFAnnot_GetFormFieldType(form, annotation) in _WITH_TEXT
    if has_text and not raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))
    return ""


def _string(read: Callable[[Any, int], int]) -> str:
    """PDFium gives the size when it is asked with no buffer."""
    buffer = (ctypes.c_ushort * (read(None, 0) // 2))()
    read(buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")


def xfa_text(document: Any) -> str:
    """The captions and values of a form that is all XML, whose one page says "Please wait"."""
    packets, size = [], ctypes.c_ulong()
    for number in range(raw.FPDF_GetXFAPacketCount(document)):
        raw.FPDF_GetXFAPacketContent(document, number, None, 0, size)
        buffer = ctypes.create_string_buffer(size.value)
        raw.FPDF_GetXFAPacketContent(document, number, buffer, len(buffer), size)
        packets.append(buffer.raw)
    lines: list[str] = []
    with suppress(ElementTree.ParseError, LookupError, ValueError):
        for part in ElementTree.fromstring(b"".join(packets).strip()):
            if _name(part) == "template":
                lines += _captions(part)
            elif _name(part) == "datasets":
                values = (text for data in part.iterfind("{*}data") for text in data.itertext())
                lines += (x for x in values if max(map(len, x.split()), default=0) <= _MAX_XFA_WORD)
    return "\n\n".join(filter(str.strip, lines))


def _captions(element: ElementTree.Element) -> Iterator[str]:
    if _name(element) in _XFA_CAPTIONS:
        yield "".join(element.itertext())
    elif _name(element) not in _XFA_UNSHOWN:
        for child in element:
            yield from _captions(child)


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
