"""The binary formats of Office 97 to 2003. Section numbers are those of Microsoft's
specifications [MS-DOC], [MS-XLS] and [MS-PPT]."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import anydoc
import olefile

from otsing.model.document import Rejection
from otsing.parse.office.container import RejectedFile, excel_header

_Filetype = Literal["doc", "xls", "ppt"]
_MAIN_STREAMS: dict[str, _Filetype] = {
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
}
_CODE_PAGE = 1  # this and the next are identifiers in the SummaryInformation stream
_PROPERTIES = {
    2: "title",
    3: "subject",
    5: "keywords",
    6: "description",
    12: "created",
    13: "modified",
}
_CODECS = {1200: "utf-16-le", 10000: "mac-roman"}

_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")
_HYPERLINK_FIELD = re.compile(r'\x13\s*HYPERLINK\s+"([^"]+)"')
_HEADER, _FOOTER, _CONTINUE, _SHEET, _TEXT_OBJECT, _HYPERLINK = 0x14, 0x15, 0x3C, 0x85, 0x1B6, 0x1B8
_URL_MONIKER = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
_PPT_STRING, _PPT_HYPERLINK, _PPT_MARGINS = 0xFBA, 0xFD7, 0xFD9


class OleFile:
    is_cut = False

    def __init__(self, file: bytes) -> None:
        self._file, self._ole = file, olefile.OleFileIO(io.BytesIO(file))
        if self._ole.exists("EncryptedPackage"):  # how a DOCX, XLSX or PPTX is locked
            raise RejectedFile(Rejection.LOCKED)
        if (main := next(filter(self._ole.exists, _MAIN_STREAMS), None)) is None:
            raise RejectedFile(Rejection.UNSUPPORTED)
        self._main = self._stream(main)
        self.filetype: str = _MAIN_STREAMS[main]

    def document(self) -> anydoc.Document:
        return anydoc.to_document(self._file, anydoc.format_from_extension(self.filetype))

    def properties(self) -> dict[str, str]:
        found = self._ole.getproperties("\x05SummaryInformation", convert_time=True)
        page = found.get(_CODE_PAGE, 1252) % 2**16  # it is stored as a signed number
        return {
            name: value.decode(_CODECS.get(page, f"cp{page}"), "replace")
            if isinstance(value, bytes)
            else str(value)
            for id, name in _PROPERTIES.items()
            if (value := found.get(id))
        }

    def paragraphs(self) -> Iterator[str]:
        if self.filetype == "doc":
            text = _FIELD_CODE.sub("", self._word_stories())
            yield from (
                re.sub("[\x00-\x06\x08\x13-\x15\x1f]", "", text).replace("\x07", "\r").split("\r")
            )
        elif self.filetype == "xls":
            yield from _excel_texts(self._main)
        else:
            strings = _powerpoint_strings(memoryview(self._main))
            yield from (text for parent, _, text in strings if parent == _PPT_MARGINS)

    def links(self) -> Iterator[str]:
        if self.filetype == "doc":
            yield from _HYPERLINK_FIELD.findall(self._word_stories())
        elif self.filetype == "xls":
            for kind, data in _excel_records(self._main):
                if kind == _HYPERLINK and (address := data.partition(_URL_MONIKER)[2]):
                    yield address[4:].decode("utf-16-le", "replace").partition("\0")[0]
        else:
            strings = _powerpoint_strings(memoryview(self._main))
            yield from (text for *place, text in strings if place == [_PPT_HYPERLINK, 1])

    def _stream(self, name: str) -> bytes:
        return bytes(self._ole.openstream(name).read())

    def _word_stories(self) -> str:
        """The text after the body: notes, headers, comments and text boxes ([MS-DOC] 2.4.1)."""
        (flags,) = struct.unpack_from("<H", self._main, 0x0A)
        (body_length,) = struct.unpack_from("<I", self._main, 0x4C)
        (at,) = struct.unpack_from("<I", self._main, 0x1A2)
        table = self._stream("1Table" if flags & 0x200 else "0Table")
        while table[at] == 1:  # formatting comes before the table of pieces
            at += 3 + struct.unpack_from("<H", table, at + 1)[0]
        count = (struct.unpack_from("<I", table, at + 1)[0] - 4) // 12
        positions = struct.unpack_from(f"<{count + 1}I", table, at + 5)
        pieces = []
        for number, (start, end) in enumerate(pairwise(positions)):
            (place,) = struct.unpack_from("<2xI", table, at + 9 + 4 * count + 8 * number)
            is_narrow = place & 2**30
            offset, width = ((place - 2**30) // 2, 1) if is_narrow else (place, 2)
            first = max(body_length - start, 0)
            data = self._main[offset + first * width : offset + (end - start) * width]
            pieces.append(data.decode("cp1252" if is_narrow else "utf-16-le", "replace"))
        return "".join(pieces)


def _excel_records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _excel_texts(stream: bytes) -> Iterator[str]:
    """Sheets' names, headers and footers, and the text of notes and boxes ([MS-XLS] 2.4.329)."""
    awaited, parts = 0, list[str]()
    for kind, data in _excel_records(stream):
        if kind in (_HEADER, _FOOTER):
            yield excel_header(_excel_string(data[2:]))
        elif kind == _SHEET:
            yield _excel_string(data[7:])
        elif kind == _TEXT_OBJECT:
            awaited, parts = struct.unpack_from("<H", data, 10)[0], []
        elif kind == _CONTINUE and awaited > 0:
            parts.append(_excel_string(data))
            if (awaited := awaited - len(parts[-1].encode("utf-16-le")) // 2) <= 0:
                yield from "".join(parts).splitlines()


def _excel_string(data: bytes) -> str:
    """Its first byte says whether the characters take two bytes or one."""
    return data[1:].decode("utf-16-le" if data and data[0] & 1 else "latin-1", "replace")


def _powerpoint_strings(records: memoryview, parent: int = 0) -> Iterator[tuple[int, int, str]]:
    """Each string, after its container's type and its own role there ([MS-PPT] 2.3.1)."""
    at = 0
    while at + 8 <= len(records):
        options, kind, size = struct.unpack_from("<HHI", records, at)
        data = records[at + 8 : at + 8 + size]
        if options & 0xF == 0xF:
            yield from _powerpoint_strings(data, kind)
        elif kind == _PPT_STRING:
            yield parent, options >> 4, bytes(data).decode("utf-16-le", "replace")
        at += 8 + size
