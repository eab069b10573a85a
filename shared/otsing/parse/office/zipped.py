"""The formats that are XML in a ZIP archive: Office Open XML, OpenDocument and EPUB."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import anydoc

from otsing.model.document import Rejection
from otsing.parse.limits import MAX_ARCHIVE_ENTRIES, MAX_UNPACKED_BYTES
from otsing.parse.office import mending
from otsing.parse.office.container import RejectedFile, excel_header

_WORD_TEXT = re.compile(r"word/(?:document|header|footer|footnotes|endnotes|comments)\d*\.xml")
# anydoc reads all of a file or nothing, and needs up to 800 bytes for each element and text. So
# once the large parts of a file have _MANY_BYTES, they share _MAX_NODES and give their first rows.
_LARGE_PART, _MANY_BYTES = 100_000, 6_000_000
_MAX_NODES = 1_050_000
_ENCRYPTED = 0x1  # of an entry's flags
# The parts whose text anydoc leaves out, wholly or in part.
_WITH_MORE_TEXT = re.compile(
    r"word/(?:header|footer|comments)\d*\.xml|xl/(?:workbook|comments\d*|comments/\w+)\.xml"
    r"|(?:word|xl|ppt)/(?:drawings|charts|diagrams|comments|threadedComments|slides)/[^/]+\.xml"
    r"|(?:Object \d+/)?content\.xml|styles\.xml"
)
_PARAGRAPHS = frozenset({"p", "h", "text", "header-decl", "footer-decl"})
_GAPS = frozenset({"s", "tab", "br", "line-break"})
# Field codes, deleted text, authors, and what stands in for a drawing or a page's number.
_UNSHOWN = frozenset(
    {"instrText", "delText", "tracked-changes", "creator", "date", "note-citation", "binary-data"}
    | {"page-number", "fld", "Fallback", "desc"}
)
# anydoc has read these boxes of a slide, and on a master page they say "Click to edit".
_BOX_CLASS = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}class"
_MAIN_BOXES = ("title", "subtitle", "outline", "notes")
_SHEET_NAME = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}name"
_SHEET_MARGIN = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)\b[^>]*>([^<]+)")
_PROPERTY_PARTS = re.compile(r"docProps/core\.xml|meta\.xml|.*\.(?:opf|psmdcp)")
_PROPERTIES = {"creation-date": "created", "keyword": "keywords", "keywords": "keywords"} | {
    name: name for name in ("title", "subject", "description", "language", "created", "modified")
}


class ZippedFile:
    def __init__(self, file: bytes, archive: ZipFile) -> None:
        self._file, self._archive = file, archive
        entries = archive.infolist()
        # No entry is read past the size that it declares.
        unpacked = sum(entry.file_size for entry in entries)
        if len(entries) > MAX_ARCHIVE_ENTRIES or unpacked > MAX_UNPACKED_BYTES:
            raise RejectedFile(Rejection.OVERSIZED)
        if any(entry.flag_bits & _ENCRYPTED for entry in entries) or self._has_drm():
            raise RejectedFile(Rejection.LOCKED)
        if (format := anydoc.format_from_bytes(file)) is None:
            is_office = any(self._named(r"\[Content_Types\]\.xml|mimetype"))
            raise RejectedFile(
                Rejection.UNREADABLE if is_office and archive.testzip() else Rejection.UNSUPPORTED
            )
        self.filetype: str = format
        self.is_cut = False
        if mended := self._mended_parts():
            self._replace(mended)

    def document(self) -> anydoc.Document:
        return anydoc.to_document(self._file)

    def properties(self) -> dict[str, str]:
        # dc:date is when a book was published, but when an OpenDocument file was last saved.
        names = _PROPERTIES | {"date": "created" if self.filetype == "epub" else "modified"}
        found: dict[str, str] = {}
        for root in self._parsed(_PROPERTY_PARTS):
            for element in root.iter():
                name = element.get("property", "").removeprefix("dcterms:") or _name(element)
                if names.get(name) == "keywords":  # OpenDocument has an element for each
                    found["keywords"] = f"{found.get('keywords', '')},{element.text or ''}"
                elif name in names and element.text:
                    found.setdefault(names[name], element.text)
        return found

    def paragraphs(self) -> Iterator[str]:
        for root in self._parsed(_WITH_MORE_TEXT):
            yield from _paragraphs(root)
        for name in self._named(r"xl/worksheets/[^/]+\.xml"):  # too large to parse for so little
            for coded in _SHEET_MARGIN.findall(self._archive.read(name)):
                yield excel_header(unescape(coded.decode(errors="replace")))

    def links(self) -> Iterator[str]:
        for root in self._parsed(r".*\.rels"):
            yield from (
                x.get("Target", "") for x in root if x.get("Type", "").endswith("/hyperlink")
            )
        for root in self._parsed(r"styles\.xml"):
            for link in root.iterfind(".//{*}a"):
                yield link.get("{http://www.w3.org/1999/xlink}href", "")

    def _mended_parts(self) -> dict[str, bytes]:
        mended = dict(self._starts_of_large_parts())
        self.is_cut = bool(mended)
        for name in self._named(_WORD_TEXT):
            xml = mended.get(name) or self._archive.read(name)
            if (plain := mending.word_part(xml)) != xml:
                mended[name] = plain
        return mended

    def _starts_of_large_parts(self) -> Iterator[tuple[str, bytes]]:
        parts = (entry for entry in self._archive.infolist() if entry.filename.endswith(".xml"))
        large = sorted((x for x in parts if x.file_size > _LARGE_PART), key=lambda x: x.file_size)
        if sum(entry.file_size for entry in large) <= _MANY_BYTES:
            return
        room = _MAX_NODES
        for done, entry in enumerate(large):
            start, nodes = mending.first_rows(
                self._archive.read(entry), room // (len(large) - done)
            )
            room -= nodes
            if start:
                yield entry.filename, start

    def _replace(self, parts: dict[str, bytes]) -> None:
        written = io.BytesIO()
        with ZipFile(written, "w") as archive:
            for name in dict.fromkeys(self._archive.namelist()):
                archive.writestr(name, parts.get(name) or self._archive.read(name))
        self._file, self._archive = written.getvalue(), ZipFile(written)

    def _has_drm(self) -> bool:
        """A book may also list fonts as encrypted, which are only obfuscated."""
        listed = (x for root in self._parsed(r"META-INF/encryption\.xml") for x in root.iter())
        return any(each.get("URI", "").endswith(("html", "htm")) for each in listed)

    def _named(self, pattern: str | re.Pattern[str]) -> Iterator[str]:
        return filter(re.compile(pattern).fullmatch, self._archive.namelist())

    def _parsed(self, pattern: str | re.Pattern[str]) -> Iterator[Element]:
        """A part that is not well-formed is passed over."""
        for name in self._named(pattern):
            with suppress(ElementTree.ParseError):
                yield ElementTree.fromstring(self._archive.read(name))


def _paragraphs(element: Element) -> Iterator[str]:
    """One that lies in another, as in a text box or a note, comes by itself."""
    name = _name(element)
    if name in _PARAGRAPHS:
        yield mending.with_raised_numbers("".join(_own_text(element)))
    elif name in ("spreadsheet", "sheets"):
        yield from (sheet.get("name") or sheet.get(_SHEET_NAME, "") for sheet in element)
    if name not in _UNSHOWN and element.get(_BOX_CLASS) not in _MAIN_BOXES:
        for child in element:
            yield from _paragraphs(child)


def _own_text(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = _name(child)
        if name in _GAPS or name in _PARAGRAPHS:
            yield " "
        elif name not in _UNSHOWN:
            yield from _own_text(child)
        yield child.tail or ""


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
