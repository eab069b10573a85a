"""Which answers are worth having, judged by their URL, media type and first bytes."""

from typing import NamedTuple

SIGNATURE_BYTES = 16  # how many of a body's first bytes `has_signature` wants to see


class FileFormat(NamedTuple):
    """A kind of file beside HTML and plain text. Fetching and search know it only by this."""

    module: str  # its parser in `otsing.parse`, which is loaded when the first such file comes
    filetypes: tuple[str, ...]  # for `filetype:`; links with these endings are followed
    signatures: tuple[bytes, ...] = ()  # such a file begins with one of these, whatever its type
    media_types: tuple[str, ...] = ()


ZIP, OLE, RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf"
SPREADSHEETS = ("xls", "xlsx", "ods")
_OFFICE = ("doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp", "rtf", "epub")
# Under an office type, a body with another start is worth a look too: it may be damaged, or HTML.
_OFFICE_TYPES = (
    "application/epub+zip",
    "application/msword",
    "application/rtf",
    "application/vnd.ms-excel",
    "application/vnd.ms-powerpoint",
    "application/vnd.oasis.opendocument.presentation",
    "application/vnd.oasis.opendocument.spreadsheet",
    "application/vnd.oasis.opendocument.text",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "text/rtf",
)

FILE_FORMATS = (
    FileFormat("pdf.format", ("pdf",), (b"%PDF-",), ("application/pdf", "application/x-pdf")),
    FileFormat("office.format", _OFFICE, (ZIP, OLE, RTF), _OFFICE_TYPES),
)
FILETYPES = tuple(name for each in FILE_FORMATS for name in each.filetypes)
_SIGNATURES = tuple(start for each in FILE_FORMATS for start in each.signatures)
_FILE_TYPES = frozenset(name for each in FILE_FORMATS for name in each.media_types)

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
TEXT_TYPES = frozenset({"text/plain", "text/markdown"})
_XML_TYPES = frozenset(
    f"{family}/{name}"
    for family in ("application", "text")
    for name in ("xml", "rss+xml", "x-rss+xml", "atom+xml", "rdf+xml")
)
_GZIP_TYPES = frozenset({"application/gzip", "application/x-gzip", "application/gzip-compressed"})
# What servers say when they do not know, or want the browser to save the file.
_VAGUE_TYPES = frozenset(
    {
        "",
        "application/download",
        "application/force-download",
        "application/octet-stream",
        "application/unknown",
        "application/x-download",
        "binary/octet-stream",
    }
)
_READABLE_TYPES = HTML_TYPES | TEXT_TYPES | _FILE_TYPES | _XML_TYPES

# Not "js": too many pages are named like /wiki/Node.js.
_UNREADABLE_ENDINGS = """
    avif bmp gif heic ico jpeg jpg png psd svg svgz tif tiff webp
    aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus swf wav webm wma wmv
    7z apk bz2 deb dmg exe gz iso jar msi rar rpm tar tgz whl xz zip zst
    css eot otf ttf wasm woff woff2
    asice bdoc ddoc
"""
_SKIPPED = frozenset(_UNREADABLE_ENDINGS.split()).difference(FILETYPES)


def media_type(content_type: str | None) -> str:
    """`text/html` of `Text/HTML; charset=utf-8`. Of a repeated header the last counts."""
    last = (content_type or "").rpartition("\n")[2]
    return last.partition(";")[0].partition(",")[0].strip().lower()


def is_wanted(content_type: str | None, url: str) -> bool:
    """May an answer of this type be a page, a sitemap or a feed?"""
    named = media_type(content_type)
    if named in _GZIP_TYPES:
        return _may_be_packed_sitemap(url)
    return named in _READABLE_TYPES or (named in _VAGUE_TYPES and is_worth_fetching(url))


def has_signature(start: bytes) -> bool:
    """Whether a body begins as one of FILE_FORMATS does, and so is wanted under any type."""
    return significant(start).startswith(_SIGNATURES)


def significant(start: bytes) -> bytes:
    """Without the BOM or the blank lines that a careless script sends before a file."""
    return start.removeprefix(b"\xef\xbb\xbf").lstrip()


def is_worth_fetching(url: str) -> bool:
    """False if the URL's own ending tells of an image, an archive or the like."""
    name = _file_name(url)
    _, dot, ending = name.rpartition(".")
    if ending == "gz" and _may_be_packed_sitemap(url):
        return True
    return not (dot and ending in _SKIPPED) or ":" in name  # a wiki's File:Map.png is a page


def _may_be_packed_sitemap(url: str) -> bool:
    return _file_name(url).endswith(".xml.gz") or "sitemap" in url.lower()


def _file_name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2].lower()
