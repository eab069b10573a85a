"""WARC files, in and out."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from otsing.admin import blocks
from otsing.admin.files import whole_or_not_at_all
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.warc.exporting import Exported, export_to
from otsing.warc.importing import Imported, import_file
from otsing.warc.intake import Intake
from otsing.warc.writing import WarcWriter

__all__ = ["Exported", "Imported", "export_file", "export_stream", "import_files"]


def import_files(
    installation: Installation, paths: Sequence[Path], report: Imported, tick: Tick = no_tick
) -> None:
    """Adds to `report` as it goes, and returns when the pages can be searched."""
    installation.refuse_demo()
    installation.apply_settings({})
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
