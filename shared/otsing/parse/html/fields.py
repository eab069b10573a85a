"""The values of the fields that a site's owner has defined."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element

from otsing.model.document import FieldValue
from otsing.model.parse_settings import FieldDefinition
from otsing.parse import field_values
from otsing.parse.html.head import LIST_METAS, Head
from otsing.parse.html.structured_data import StructuredData
from otsing.parse.limits import MAX_FIELD_TEXT, MAX_FIELD_VALUES
from otsing.parse.text import keywords, label


class Fields(NamedTuple):
    values: tuple[tuple[str, tuple[FieldValue, ...]], ...]
    unread: tuple[tuple[str, str], ...]  # each field's first text that is no value of its type


def read(
    definitions: Iterable[FieldDefinition], document: Document, head: Head, data: StructuredData
) -> Fields:
    found: dict[str, tuple[FieldValue, ...]] = {}
    unread: dict[str, str] = {}
    for name, sources, type in definitions:
        for source in sources:
            texts = filter(str.strip, _texts(source, document, head, data))
            values = {
                text: field_values.read(text, type, head.language_code)
                for text in islice(dict.fromkeys(texts), MAX_FIELD_VALUES)
            }
            bad = [label(text, MAX_FIELD_TEXT) for text, value in values.items() if value is None]
            if good := tuple(dict.fromkeys(x for x in values.values() if x is not None)):
                found[name] = good
                unread.pop(name, None)  # an earlier source's text is no loss
            if bad:
                unread.setdefault(name, bad[0])
            if good:
                break
    return Fields(tuple(found.items()), tuple(unread.items()))


def _texts(source: str, document: Document, head: Head, data: StructuredData) -> Iterable[str]:
    kind, _, name = source.partition(":")
    if kind == "jsonld":
        return data.values(name)
    if kind == "css":
        return map(_text, document.select(name)[: 5 * MAX_FIELD_VALUES])
    contents = [text for each, text in head.metas if each == name.lower()]
    return keywords(contents) if name.lower() in LIST_METAS else contents


def _text(element: Element) -> str:
    """What microdata would take for its value."""
    value = element.attr("value") if element.tag in ("data", "meter") else None
    return element.attr("content") or element.attr("datetime") or value or element.text
