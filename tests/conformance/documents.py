"""Holds office files and scans to the words that are expected of each."""

import re
from dataclasses import replace

from otsing import ocr
from otsing.model.document import Need
from otsing.model.page import Page
from otsing.model.settings import ContentSettings
from otsing.parse.registry import parse

LEAST_FOUND = 0.98
_EXPECTED = ".expected.txt"


def found_shares(folder):
    """For each file, the share of the expected text's running words that it gives."""
    for expected in sorted(folder.glob(f"*{_EXPECTED}")):
        name = expected.name.removesuffix(_EXPECTED)
        found = set(_words(_document((folder / name).read_bytes()).text))
        words = _words(expected.read_text(encoding="utf-8"))
        yield name, sum(word in found for word in words) / len(words)


def _document(body):
    page = Page("http://a.test/", body, {"content-type": "application/octet-stream"})
    document = parse(page)
    if Need.OCR in document.needs:
        return parse(replace(page, extracted=ocr.read(page, ContentSettings())))
    return document


def _words(text):
    """Not numbers: a workbook's expected text has 15, the code of `#VALUE!`, for each such cell."""
    return re.findall(r"[^\W\d_]+", text.lower())
