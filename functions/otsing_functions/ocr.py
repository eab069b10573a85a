"""Reads the scans that wait for OCR. The dispatcher invokes it while there are any.

No file is begun after the event's `seconds`.
"""

import os

from otsing import ocr
from otsing.connections import Connections
from otsing.model.clock import Deadline
from otsing.model.document import Need, ParsedDocument
from otsing.model.page import Page
from otsing.process import extraction
from otsing.process.extractor import Extractor
from otsing.storage import control
from otsing_functions import programs
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.extraction_trigger import SECONDS_A_CALL
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    rows, pages, events = connections.rows, connections.pages, connections.queues.pages
    if folder := programs.unpack("tesseract"):
        os.environ["PATH"] = os.pathsep.join([f"{folder}/bin", *os.get_exec_path()])
        os.environ["TESSDATA_PREFIX"] = f"{folder}/share/tessdata"

    def run(event: Event, seconds: float) -> Event:
        content = control.read(rows).settings.content
        if not content.ocr:
            return {"done": 0, "failed": 0}
        deadline = Deadline.after(connections.clock, event.get("seconds", SECONDS_A_CALL))
        with extraction.noting_faults(rows, Need.OCR):
            ocr.prepare(content)

        def read(page: Page, document: ParsedDocument) -> str:
            return ocr.read(page, content)

        counts = Extractor(rows, pages, events, content, Need.OCR, read).work(deadline)
        count("ScansRead", counts["done"])
        return {"done": counts["done"], "failed": counts["failed"]}

    return run


handler = lambda_handler(bind)
