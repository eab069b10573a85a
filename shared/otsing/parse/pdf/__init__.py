"""PDF files. This module imports nothing, since each file's reader process loads it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from otsing.model.page import Page


def scanned_pages(page: "Page") -> list[int]:
    from otsing.parse.pdf import format

    return format.scanned_pages(page)
