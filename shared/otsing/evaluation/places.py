"""Where a query's right page stands in the list that a visitor gets, and how that has changed."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from otsing.frontier.spellings import page_key
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.storage import text_files

LISTED = 20  # results on a visitor's first page
MRR_DEPTH = 10

_MAX_RUN_BYTES = 500_000_000

Place = int | None  # from 1; None is not on the first page
Lists = Mapping[str, Sequence[str]]  # the URLs that each query gave


class Move(NamedTuple):
    query: str
    before: Place
    now: Place

    @property
    def is_fall(self) -> bool:
        return reciprocal(self.now) < reciprocal(self.before)

    def __str__(self) -> str:
        before, now = (str(x or f"below {LISTED}") for x in (self.before, self.now))
        return f"“{self.query}” from {before} to {now}"


class _SavedRun(BaseModel):
    """The lists and not the places, so that it can be judged again when the right pages change."""

    format: Literal[1]
    lists: dict[str, list[str]]


def place(listed: Sequence[str], right: Collection[str]) -> Place:
    """`right` has URLs, and bare paths that stand for that page on any site."""
    for number, url in enumerate(listed, 1):
        if page_key(url) in {page_key(urls.normalise(each, url) or each) for each in right}:
            return number
    return None


def reciprocal(place: Place) -> float:
    return 1 / place if place else 0


def mrr(places: Collection[Place]) -> float:
    return sum(reciprocal(x) for x in places if x and x <= MRR_DEPTH) / max(len(places), 1)


def saved_run(lists: Lists) -> bytes:
    return json.dumps({"format": 1, "lists": lists}, indent=1, ensure_ascii=False).encode()


def read_run(path: Path) -> Lists:
    try:
        return _SavedRun.model_validate_json(text_files.read_text(path, _MAX_RUN_BYTES)).lists
    except ValidationError:
        raise OtsingError(f"{path} is not a run that `otsing eval --save` has written.") from None
