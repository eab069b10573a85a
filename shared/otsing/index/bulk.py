"""Writing many documents, in requests of a size that every cluster takes."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from otsing.index.connection import Connection, cause, is_passing

_REQUEST_BYTES = 5_000_000  # a larger document goes alone


def action(name: str, source: bytes | None, **details: Any) -> bytes:
    """The lines that write a source to an index, or delete the document if there is none."""
    head = json.dumps({"delete" if source is None else "index": {"_index": name, **details}})
    return b"%s\n%s" % (head.encode(), b"" if source is None else source + b"\n")


def send(connection: Connection, actions: Iterable[bytes]) -> dict[str, str]:
    """The ids that were refused for good, with the reasons."""
    refused = {}
    for body in _requests(actions):
        answer = connection.call(
            "POST", "_bulk", body, filter_path="items.*._id,items.*.status,items.*.error"
        )
        for item in answer["items"]:
            (outcome,) = item.values()
            if "error" not in outcome or outcome["status"] == 409:  # 409: a newer one is there
                continue
            if is_passing(outcome["status"]) or outcome["status"] == 404:
                raise connection.down(f"is not taking pages ({cause(outcome['error'])[:200]})")
            refused[outcome["_id"]] = cause(outcome["error"])[:200]
    return refused


def _requests(actions: Iterable[bytes]) -> Iterator[bytes]:
    body = bytearray()
    for lines in actions:
        if body and len(body) + len(lines) > _REQUEST_BYTES:
            yield bytes(body)
            body.clear()
        body += lines
    if body:
        yield bytes(body)
