"""A collection's documents, one JSON object a line."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from otsing.evaluation.tables import fault, numbered_lines, plain_name
from otsing.model import urls
from otsing.model.errors import OtsingError

_KEYS = {
    "id": ("id", "docid", "docno"),
    "url": ("url",),
    "title": ("title",),
    "text": ("text", "contents", "content", "body", "abstract"),
}


class Doc(NamedTuple):
    id: str
    url: str
    title: str
    text: str


def read_docs(path: Path, encoding: str | None) -> list[Doc]:
    docs: dict[str, Doc] = {}
    taken: set[str] = set()
    for number, line in numbered_lines(path, encoding):
        try:
            doc = _doc(json.loads(line), len(docs))
        except json.JSONDecodeError as error:
            problem = f"not JSON at column {error.colno}; put one whole object on each line"
            raise fault(path, number, problem) from None
        except (ValueError, RecursionError) as error:
            raise fault(path, number, str(error)) from None
        if doc.id in docs or doc.url in taken:
            name = doc.id if doc.id in docs else doc.url
            raise fault(path, number, f"{name} is taken; give each document its own id and URL")
        docs[doc.id] = doc
        taken.add(doc.url)
    if not docs:
        raise OtsingError(f"{path} is empty; fill it, or remove it to judge the live index.")
    return list(docs.values())


def _doc(value: object, place: int) -> Doc:
    if not isinstance(value, dict):
        raise ValueError('expected one object a line, as {"id": "d1", "title": "…", "text": "…"}')
    fields = {plain_name(key): each for key, each in value.items()}
    id, url, title, text = (_field(fields, names) for names in _KEYS.values())
    if not (id or url):
        raise ValueError('the document needs an "id"')
    if not any(name in fields for name in (*_KEYS["title"], *_KEYS["text"])):
        raise ValueError('the document needs a "text" or a "title"')
    # Without a URL, each is a site of its own, under a name that shares no word with a query.
    return Doc(id or url, urls.normalise(url or id) or f"http://{place:09}.xdocs/", title, text)


def _field(fields: Mapping[str, object], names: tuple[str, ...]) -> str:
    name = next((name for name in names if fields.get(name) is not None), None)
    if name is None:
        return ""
    if not isinstance(fields[name], str | int | float):
        raise ValueError(f'"{name}" must be a string')
    return str(fields[name]).strip().encode(errors="replace").decode()  # no lone surrogates
