"""The text and links of a PDF."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass

from otsing.model.document import Truncation
from otsing.parse import pdf_reader
from otsing.parse.limits import MAX_PDF_PAGES, MAX_PDF_SECONDS, MAX_TEXT

_READER = (sys.executable, "-P", "-m", pdf_reader.__name__)
# What programs write when the author gave no title.
_NO_TITLE = re.compile(
    r"^(untitled|microsoft (word|powerpoint)|powerpoint presentation|(slide|document) ?\d+$)"
    r"|\.(docx?|rtf|odt|pptx?|xlsx?|pdf|indd|qxd|dvi|tex|cdr)$",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?([+-]\d\d)?'?(\d\d)?")
_BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?")  # PDFium's mark for a hyphen at a line's end


@dataclass(frozen=True)
class Pdf:
    title: str
    subject: str
    modified: str  # ISO 8601, or empty
    pages: list[str]
    links: list[str]
    cuts: tuple[Truncation, ...]


def read(body: bytes) -> Pdf | None:
    """None if the file is damaged, needs a password or passes a limit before its first page."""
    records = [json.loads(line) for line in _run_reader(body).split(b"\n")[:-1]]
    if len(records) < 2:
        return None
    facts, *pages = records
    cuts: tuple[Truncation, ...] = ()
    if sum(len(page["text"]) for page in pages) >= MAX_TEXT:
        cuts = (Truncation.TEXT,)
    elif len(pages) < facts["pages"]:
        cuts = (Truncation.PDF_PAGES if len(pages) == MAX_PDF_PAGES else Truncation.PDF_EFFORT,)
    date = _DATE.match(facts["ModDate"])
    return Pdf(
        title="" if _NO_TITLE.search(facts["Title"].strip()) else facts["Title"],
        subject=facts["Subject"],
        modified=_iso(date) if date else "",
        pages=[_BROKEN_WORD.sub("", page["text"]) for page in pages],
        links=[link for page in pages for link in page["links"]],
        cuts=cuts,
    )


def _iso(date: re.Match[str]) -> str:
    day, time, hours, minutes = date.groups()
    return f"{day}T{time or '000000'}{hours or '+00'}{minutes or '00'}"


def _run_reader(body: bytes) -> bytes:
    """What the reader printed before it ended, in whatever way it ended."""
    try:
        return subprocess.run(
            _READER,
            input=body,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Lambda adds its layers to sys.path, not to the environment.
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # or Ctrl-C would make a sound file look damaged
            timeout=3 * MAX_PDF_SECONDS,  # the limit is on CPU time, and the machine may be busy
        ).stdout
    except subprocess.TimeoutExpired as late:
        return late.stdout or b""
