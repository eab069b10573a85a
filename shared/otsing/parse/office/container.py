"""What the three containers of office files have in common: ZIP, OLE and RTF."""

import re
from collections.abc import Iterable
from typing import Protocol

import anydoc

from otsing.model.document import Rejection

# In Excel's headers: &L opens the left part, &"Arial,Bold" and &12 set the font, &P is the page.
_EXCEL_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|([LCR])|[A-Z+-]|(&))')


class Container(Protocol):
    filetype: str
    is_cut: bool  # `document` has only the start of the text

    def document(self) -> anydoc.Document: ...

    def properties(self) -> dict[str, str]:
        """Any of title, subject, description, keywords, language; created, modified (ISO 8601)."""

    def paragraphs(self) -> Iterable[str]:
        """The text that `document` may lack. What it has already does no harm."""

    def links(self) -> Iterable[str]:
        """The same, of links' targets."""


class RejectedFile(Exception):
    def __init__(self, rejection: Rejection) -> None:
        self.rejection = rejection


def excel_header(coded: str) -> str:
    return _EXCEL_CODE.sub(lambda code: " " if code[1] else code[2] or "", coded)
