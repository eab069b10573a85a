"""A stored page in the form that its cached copy is made from."""

from dataclasses import dataclass

from otsing.model.page import Page
from otsing.parse import head, markup, pdf
from otsing.parse.directives import directives
from otsing.parse.formats import Format, identify


@dataclass(frozen=True)
class Readable:
    filetype: str  # html, txt or pdf
    text: str  # HTML source, not yet made safe; else plain text with its line breaks
    noarchive: bool  # no copy may be shown
    base: str  # what the links in the text are relative to


def readable(page: Page, robot_name: str) -> Readable:
    """The text is empty if the page cannot be read."""
    source = identify(page)
    filetype, text, base = source.format, source.text, page.url
    metas: list[tuple[str, str]] = []
    if filetype is Format.HTML:
        found = head.read(markup.tree(text), page.url)
        metas, base = found.metas, found.base
    elif filetype is Format.PDF:
        document = pdf.read(page.body)
        text = "\n\n".join(document.pages).replace("\r\n", "\n") if document else ""
    elif filetype is not Format.TEXT:
        filetype, text = Format.TEXT, ""
    wishes = directives(page, robot_name, metas)
    return Readable(filetype.value, text, wishes.noarchive or wishes.noindex, base)
