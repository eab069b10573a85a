"""Reads the scans that wait for OCR."""

import os
from dataclasses import replace

from otsing import ocr
from otsing.connections import Connections
from otsing.model.clock import Deadline
from otsing.model.document import Need, ParsedDocument
from otsing.model.page import Page
from otsing.process.extractor import Extractor
from otsing.storage import control
from otsing.storage.jobs import JobQueue
from otsing_functions import programs
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.steps import step_function
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    rows, pages, events = connections.rows, connections.pages, connections.queues.pages
    jobs = JobQueue(rows, Need.OCR)
    if folder := programs.unpack("tesseract"):
        os.environ["PATH"] = os.pathsep.join([f"{folder}/bin", *os.get_exec_path()])
        os.environ["TESSDATA_PREFIX"] = f"{folder}/share/tessdata"

    def work(deadline: Deadline) -> Event:
        settings = control.read(rows).settings
        if not settings.content.ocr:
            return {"done": 0, "failed": 0}
        with jobs.noting_faults():
            ocr.prepare(settings.content)

        def read(page: Page, document: ParsedDocument) -> Page:
            return replace(page, extracted=ocr.read(page, settings.content))

        counts = Extractor(rows, pages, events, settings, Need.OCR, read).work(deadline)
        count("ScansRead", counts["done"])
        return {"done": counts["done"], "failed": counts["failed"]}

    return step_function(jobs, connections.clock, work)


handler = lambda_handler(bind)
