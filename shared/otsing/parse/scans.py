"""What OCR read in a PDF, in the form in which it is stored as `Page.extracted`."""

import json
from typing import NamedTuple

from otsing.model.document import Truncation
from otsing.model.errors import NewerFormat

FORMAT = 1


class Recognised(NamedTuple):
    pages: dict[int, str]  # by their numbers, from 0
    truncations: tuple[Truncation, ...] = ()


def encode(found: Recognised) -> str:
    return json.dumps({"format": FORMAT, **found._asdict()}, ensure_ascii=False)


def decode(stored: str) -> Recognised:
    found = json.loads(stored)
    if found["format"] != FORMAT:
        raise NewerFormat("The text of a scan", found["format"])
    pages = {int(number): text for number, text in found["pages"].items()}
    return Recognised(pages, tuple(map(Truncation, found["truncations"])))
