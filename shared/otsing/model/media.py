"""Which answers are worth having, judged before their bodies arrive."""

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
TEXT_TYPES = frozenset({"text/plain", "text/markdown"})
_PDF_TYPES = frozenset({"application/pdf", "application/x-pdf"})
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
_READABLE_TYPES = HTML_TYPES | TEXT_TYPES | _PDF_TYPES | _XML_TYPES

# Not "js": too many pages are named like /wiki/Node.js.
_UNREADABLE_ENDINGS = """
    avif bmp gif heic ico jpeg jpg png psd svg svgz tif tiff webp
    aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus swf wav webm wma wmv
    7z apk bz2 deb dmg exe gz iso jar msi rar rpm tar tgz whl xz zip zst
    css eot otf ttf wasm woff woff2
    asice bdoc ddoc doc docx epub odp ods odt ppt pptx rtf xls xlsx
"""
_SKIPPED = frozenset(_UNREADABLE_ENDINGS.split())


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
