"""A data folder as one file, and back. The index is left out, since it can be rebuilt.

The file is a gzipped tar. Its first member, MANIFEST, has the format and the time.
"""

import gzip
import io
import json
import os
import shutil
import sqlite3
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

from otsing.admin.installation import Tick
from otsing.connections import DATABASE_FILE, STORE_FOLDER
from otsing.model.errors import NewerFormat, OtsingError
from otsing.storage import PAGES_PREFIX
from otsing.storage.pages import id_in_key

FORMAT = 1
MANIFEST = "otsing-backup.json"

_LINK_TABLES = Path(STORE_FOLDER, "links")
_SCRATCH = ".backup-"
_FOLDERS_LEFT_OUT = ("opensearch", f"{STORE_FOLDER}.drafts", str(_LINK_TABLES))
_ENDINGS_LEFT_OUT = (".lock", ".db-wal", ".db-shm", ".db-journal", ".part")
_BUSY_SECONDS = 60
_IN_FLIGHT_SECONDS = 60  # a page is written a moment before its event and its row


@dataclass
class BackupProgress:
    files: int = 0
    bytes: int = 0

    def add(self, member: tarfile.TarInfo) -> None:
        self.files += 1
        self.bytes += member.size


def write(folder: Path, file: BinaryIO, progress: BackupProgress, tick: Tick) -> None:
    """The table is as it was at one moment. A page that changes after it may be newer."""
    with (
        TemporaryDirectory(prefix=_SCRATCH, dir=folder) as scratch,
        gzip.open(file, "wb", compresslevel=1) as packed,
        tarfile.open(fileobj=packed, mode="w|") as archive,
    ):
        manifest = json.dumps({"format": FORMAT, "taken_at": time.time()}).encode()
        head = tarfile.TarInfo(MANIFEST)
        head.size = len(manifest)
        archive.addfile(head, io.BytesIO(manifest))
        for name, path in _snapshot(folder, Path(scratch)):
            with suppress(FileNotFoundError), path.open("rb") as content:
                member = archive.gettarinfo(arcname=name.as_posix(), fileobj=content)
                archive.addfile(member, content)
                progress.add(member)
            _forget_members(archive)
            tick()


def restore(source: Path, folder: Path, progress: BackupProgress, tick: Tick) -> list[str]:
    """Into a folder that has no data. Returns the ids of pages that are newer than the table."""
    if (folder / DATABASE_FILE).exists() or (folder / STORE_FOLDER).exists():
        raise OtsingError(f"{folder} holds data; move it away, or name a new folder with --data.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=_SCRATCH, dir=folder) as scratch:
            taken_at = _unpack(source, Path(scratch), progress, tick)
            for path in Path(scratch).iterdir():
                path.replace(folder / path.name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
    pages = folder / STORE_FOLDER / PAGES_PREFIX
    return [
        id_in_key(PAGES_PREFIX + name.as_posix())
        for name in _names(pages, ())
        if (pages / name).stat().st_mtime >= taken_at - _IN_FLIGHT_SECONDS
    ]


def _unpack(source: Path, folder: Path, progress: BackupProgress, tick: Tick) -> float:
    """Into an empty folder. Returns when the backup was taken."""
    try:
        with gzip.open(source) as packed, tarfile.open(fileobj=packed, mode="r|") as archive:
            taken_at = _read_manifest(archive, source)
            while member := archive.next():
                _extract(archive, member, folder)
                progress.add(member)
                _forget_members(archive)
                tick()
            packed.read()  # gzip's checksum is at the very end
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
        raise OtsingError(
            f"{source} is not a whole backup of Otsing's ({error}); nothing was changed."
        ) from None
    return taken_at


def _snapshot(folder: Path, scratch: Path) -> Iterator[tuple[Path, Path]]:
    """Each file's name in the archive, and where to read it."""
    _copy_table_and_links(folder, scratch)
    for name in _names(scratch, ()):
        yield name, scratch / name
    for name in _names(folder, _FOLDERS_LEFT_OUT):
        if name.suffix != ".db":
            yield name, folder / name
        elif name != Path(DATABASE_FILE):
            with closing(_connect(folder / name)) as database:
                _copy_database(database, scratch / "other.db")
            yield name, scratch / "other.db"


def _copy_table_and_links(folder: Path, scratch: Path) -> None:
    """Link analysis drops files that its row no longer names, so the two are taken at one moment.

    Writers wait only while the files get second names, and not for the copying.
    """
    with ExitStack() as stack:
        lock, reader = (
            stack.enter_context(closing(_connect(folder / DATABASE_FILE))) for _ in range(2)
        )
        lock.execute("BEGIN IMMEDIATE")
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM totals").fetchall()  # the first read fixes its view
        for name in _names(folder / _LINK_TABLES, ()):
            (second := scratch / _LINK_TABLES / name).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                second.hardlink_to(folder / _LINK_TABLES / name)
        lock.execute("ROLLBACK")
        _copy_database(reader, scratch / DATABASE_FILE)


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)


def _copy_database(database: sqlite3.Connection, target: Path) -> None:
    target.unlink(missing_ok=True)
    with closing(_connect(target)) as copy:
        database.backup(copy)
    target.chmod(0o600)


def _names(root: Path, left_out: tuple[str, ...]) -> Iterator[Path]:
    for parent, folders, files in os.walk(root, followlinks=True):
        here = Path(parent).relative_to(root)
        folders[:] = [
            name
            for name in sorted(folders)
            if str(here / name) not in left_out and not name.startswith(_SCRATCH)
        ]
        yield from (here / name for name in sorted(files) if not name.endswith(_ENDINGS_LEFT_OUT))


def _read_manifest(archive: tarfile.TarFile, source: Path) -> float:
    head = archive.next()
    if not head or head.name != MANIFEST or not (content := archive.extractfile(head)):
        raise ValueError(f"it does not begin with {MANIFEST}")
    manifest = json.load(content)
    if manifest["format"] > FORMAT:
        raise NewerFormat(str(source), manifest["format"])
    return float(manifest["taken_at"])


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    name = PurePosixPath(member.name)
    content = archive.extractfile(member) if member.isfile() else None
    if not content or name.is_absolute() or ".." in name.parts:
        raise ValueError(f"{member.name!r} is not a file of a data folder")
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)
    path.chmod(member.mode & 0o666)
    os.utime(path, (member.mtime, member.mtime))


def _forget_members(archive: tarfile.TarFile) -> None:
    """tarfile would keep a list of them all, and there are millions."""
    vars(archive)["members"].clear()
    vars(archive)["inodes"].clear()
