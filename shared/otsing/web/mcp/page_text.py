"""A stored page's main text, in parts of a size that a model can take."""

from otsing.model import urls
from otsing.model.url_record import UrlRecord
from otsing.storage import documents
from otsing.web.request import HttpRequest
from otsing.web.visitor import StoredCopy

PART_CHARACTERS = 12_000


def of(request: HttpRequest, copy: StoredCopy) -> tuple[str, str]:
    """The title and text of the page's stored document.

    A page that has only just been fetched has none yet. The search function cannot tell main text
    from menus by itself, so it then gives all of the visible text.
    """
    id = urls.page_id(copy.page.url)
    record = request.rows.get(UrlRecord, id)
    store = documents.DocumentStore(request.bucket)
    frames = store.read(record.segment) if record and record.segment else None
    document = documents.decode(frames[id]) if frames and id in frames else None
    if document and document.digest == copy.page.digest() and not document.rejection:
        content = document.content
        return content.title, content.main_text or content.other_text
    source = copy.readable
    return "", _visible(source.text) if source.filetype == "html" else source.text


def parts(text: str) -> list[str]:
    """Each ends with a line if it can, or else with a word. Together they are the text."""
    found, start = [], 0
    while (end := start + PART_CHARACTERS) < len(text):
        breaks = (text.rfind(sign, end - PART_CHARACTERS // 4, end) + 1 for sign in "\n ")
        end = next(filter(None, breaks), end)
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]


def _visible(source: str) -> str:
    from otsing.parse.html import layout, markup  # a search needs no parser

    if (body := markup.tree(source).select_one("body")) is None:
        return ""
    layout.remove_invisible(body)
    layout.unwrap_inline(body)
    return "\n".join(layout.lay_out(body).blocks)
