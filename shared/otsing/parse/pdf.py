"""The PDF format. `pdf_reader` does the reading, in a process of its own."""

import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass

from otsing.model import urls
from otsing.model.document import Content, Link, ParsedDocument, Rejection, Truncation
from otsing.parse import dates, pdf_reader
from otsing.parse.body import SNIFFED, Body, Readable
from otsing.parse.limits import (
    MAX_DESCRIPTION,
    MAX_PDF_PAGES,
    MAX_PDF_SECONDS,
    MAX_TEXT,
    MAX_TITLE,
    links_within_limit,
)
from otsing.parse.text import first_line, label, paragraphs

FILETYPE = "pdf"
_SIGNATURE = b"%PDF-"
# The signals by which a file itself can end the reader: it passes the limit on CPU time, or PDFium
# crashes on it, or aborts at the limit on memory. Others, such as SIGKILL, come from outside.
_CAUSED_BY_THE_FILE = (
    signal.SIGXCPU,
    signal.SIGSEGV,
    signal.SIGBUS,
    signal.SIGABRT,
    signal.SIGILL,
    signal.SIGTRAP,
    signal.SIGFPE,
)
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
class _Pdf:
    title: str
    subject: str
    created: str  # ISO 8601 or empty, as is `modified`
    modified: str
    pages: list[str]
    links: list[str]
    truncations: tuple[Truncation, ...]


def matches(body: Body) -> bool:
    """A file that is sent as a PDF may have some rubbish before its signature."""
    head = body.page.body[:SNIFFED]
    return head.lstrip().startswith(_SIGNATURE) or ("pdf" in body.media_type and _SIGNATURE in head)


def parse(body: Body) -> ParsedDocument:
    page = body.page
    if (pdf := _read(page.body)) is None:
        return ParsedDocument(rejection=Rejection.UNREADABLE)
    targets = (urls.normalise(link, page.url) for link in pdf.links)
    links, truncations = links_within_limit(Link(url) if url else None for url in targets)
    content = Content(
        title=label(pdf.title, MAX_TITLE) or first_line(pdf.pages[0]),
        description=label(pdf.subject, MAX_DESCRIPTION),
        main_text=paragraphs(pdf.pages),
        modified=dates.first_plausible([pdf.modified], page.fetched_at),
        published=dates.first_plausible([pdf.created], page.fetched_at),
        filetype=FILETYPE,
    )
    return ParsedDocument(content, links, truncations=pdf.truncations + truncations)


def readable(body: Body) -> Readable:
    pdf = _read(body.page.body)
    text = "\n\n".join(pdf.pages).replace("\r\n", "\n") if pdf else ""
    return Readable(FILETYPE, text, body.page.url)


def _read(body: bytes) -> _Pdf | None:
    """None if the file is damaged, needs a password or passes a limit before its first page."""
    records = [json.loads(line) for line in _run_reader(body)]
    if len(records) < 2:
        return None
    facts, *pages = records
    truncations: tuple[Truncation, ...] = ()
    if sum(len(page["text"]) for page in pages) >= MAX_TEXT:
        truncations = (Truncation.TEXT,)
    elif len(pages) < facts["pages"]:
        truncations = (
            Truncation.PDF_PAGES if len(pages) == MAX_PDF_PAGES else Truncation.PDF_EFFORT,
        )
    return _Pdf(
        title="" if _NO_TITLE.search(facts["Title"].strip()) else facts["Title"],
        subject=facts["Subject"],
        created=_iso(facts["CreationDate"]),
        modified=_iso(facts["ModDate"]),
        pages=[_BROKEN_WORD.sub("", page["text"]) for page in pages],
        links=[link for page in pages for link in page["links"]],
        truncations=truncations,
    )


def _iso(pdf_date: str) -> str:
    if not (date := _DATE.match(pdf_date)):
        return ""
    day, time, hours, minutes = date.groups()
    return f"{day}T{time or '000000'}{hours or '+00'}{minutes or '00'}"


def _run_reader(body: bytes) -> list[bytes]:
    """The whole lines that the reader printed. Raises if anything but the file stopped it."""
    done = subprocess.run(
        _READER,
        input=body,
        capture_output=True,
        # Lambda adds its layers to sys.path, not to the environment.
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the command
        timeout=3 * MAX_PDF_SECONDS,  # the limit is on CPU time, and the machine may be busy
    )
    started = done.stdout.startswith(pdf_reader.STARTED.encode())
    if not started or (done.returncode and -done.returncode not in _CAUSED_BY_THE_FILE):
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildProcessError(f"The PDF reader ended with status {done.returncode}. {cause}")
    return done.stdout.split(b"\n")[1:-1]
