"""The plain text format."""

from otsing.model import media, passages
from otsing.model.document import Content, ParsedDocument, Truncation
from otsing.parse import soft_errors
from otsing.parse.body import Body
from otsing.parse.limits import MAX_TEXT
from otsing.parse.text import first_line, paragraphs

FILETYPE = "txt"


def matches(body: Body) -> bool:
    return (body.media_type in media.TEXT_TYPES or not body.media_type) and body.is_text


def parse(body: Body) -> ParsedDocument:
    title, text = first_line(body.text), paragraphs([body.text])
    if rejection := soft_errors.rejection(body.page.url, [title], [text]):
        return ParsedDocument(rejection=rejection)
    return ParsedDocument(
        Content(title=title, main_text=text, passages=passages.cut(text), filetype=FILETYPE),
        truncations=(Truncation.TEXT,) if len(body.text) > MAX_TEXT else (),
    )
