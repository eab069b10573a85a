"""WARC files in and out, and files of records in."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from otsing.admin import blocks, record_files, records
from otsing.admin.files import whole_or_not_at_all
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.admin.records import StoredRecords
from otsing.catalogue.spreadsheet import BadFile
from otsing.model.record import Record
from otsing.warc.exporting import Exported, export_to
from otsing.warc.importing import Imported, import_file
from otsing.warc.intake import Intake
from otsing.warc.writing import WarcWriter

__all__ = [
    "BadFile",
    "Exported",
    "Imported",
    "StoredRecords",
    "export_file",
    "export_stream",
    "import_files",
]


def import_files(
    installation: Installation,
    paths: Sequence[Path],
    report: Imported,
    tick: Tick = no_tick,
    encoding: str | None = None,
) -> StoredRecords | None:
    """Returns when all can be searched, with what became of the records if any file has such.

    For WARC files it adds to `report` as it goes.
    """
    installation.refuse_demo()
    settings = installation.apply_settings({})
    of_records = [path for path in paths if path.suffix.lower() in record_files.ENDINGS]
    read: dict[str, Record | None] = {}
    for path in of_records:  # all of them first, so that a bad row changes nothing
        read |= record_files.read(path, settings.fields, encoding)
    if archives := [path for path in paths if path not in of_records]:
        _import_archives(installation, archives, report, tick)
    if not of_records:
        return None
    stored = records.store(installation.connections(), read, tick)
    installation.drain(tick)
    return stored


def _import_archives(
    installation: Installation, paths: Sequence[Path], report: Imported, tick: Tick
) -> None:
    installation.expect_crawl()
    connections = installation.connections()
    intake = Intake(
        connections.rows, connections.pages, connections.queues.pages, connections.clock
    )
    for path in paths:
        with path.open("rb") as file:
            import_file(intake, file, report, tick)
    blocks.block(connections, *report.blocks)
    if report.pages or report.blocks or report.absences or report.skipped:
        installation.drain(tick)
        installation.finish_crawl(tick)


def export_file(
    installation: Installation, path: Path, report: Exported, tick: Tick, *, private: bool
) -> None:
    """Gzipped if its name ends in .gz. Adds to `report` as it goes."""
    installation.connections(index=False)  # a missing installation is named before a bad path
    with whole_or_not_at_all(path, mode=0o600) as file:
        export_stream(installation, file, path.name, report, tick, private=private)


def export_stream(
    installation: Installation,
    file: BinaryIO,
    name: str,
    report: Exported,
    tick: Tick,
    *,
    private: bool,
) -> None:
    connections = installation.connections(index=False)
    writer = WarcWriter(file, name, gzipped=name.lower().endswith(".gz"))
    export_to(writer, connections.rows, connections.pages, report, tick, private=private)
