"""Keeps the settings in force, their history, and the settings file as it was last applied.

The file and the console both edit the settings. Only what has changed in the file since it was
last applied is taken from it, so neither undoes the other's work.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from otsing.admin import setting_checks, stored_records
from otsing.admin.stored_records import Damaged
from otsing.connections import Connections
from otsing.model import setting_changes
from otsing.model.errors import OtsingError
from otsing.model.row import Row
from otsing.model.setting_changes import SettingChange
from otsing.model.settings import MAX_FILE_BYTES, Settings
from otsing.storage import control
from otsing.storage.control import Control
from otsing.storage.rows import Rows

FORMAT = 1  # of a revision
FILE = "the settings file"  # as an author
KEPT_REVISIONS = 200

_ID = "main"
_HISTORY = "history/settings/"  # in the bucket, since the public site can read all of the table


@dataclass(frozen=True)
class AppliedFile(Row):
    """Until the console first edits the settings there is no such row, and `saved` stands in."""

    kind = "applied-file"

    settings: Settings


@dataclass(frozen=True)
class Revision:
    number: int
    at: float
    author: str
    changes: tuple[SettingChange, ...]
    format: int = FORMAT


def console_edits(rows: Rows) -> list[SettingChange]:
    """How the settings in force differ from the file that was last applied."""
    saved = control.read(rows).saved
    return setting_changes.between(_applied_file(rows) or saved, saved)


def with_file(rows: Rows, saved: Settings, file: Settings) -> Settings:
    """What `saved` would become if the file were applied."""
    if not (applied := _applied_file(rows)):
        return file
    changes = setting_changes.between(applied, file)
    return setting_changes.applied(saved, changes, "The settings file, with the console's edits")


def previewed(rows: Rows, saved: Settings, file: Settings) -> Settings:
    """As `with_file`, for searching by a file that is not applied. New pins find their pages."""
    settings = with_file(rows, saved, file)
    setting_checks.check(saved, settings)
    # A file that is not in force may hide more pages, and never fewer.
    logins = tuple(dict.fromkeys((*saved.logins, *settings.logins)))
    settings = settings.model_copy(update={"logins": logins})
    if not (new_pins := set(settings.search.pins) - set(saved.search.pins)):
        return settings
    from otsing.catalogue import pins  # a search does without the robot's modules

    return settings.with_pins_moved(pins.moved(rows, new_pins))


def agreed_file(
    rows: Rows,
    file: Settings,
    confirm: Callable[[str], bool],
    say: Callable[[str], None],
    *,
    whole: bool = False,
) -> Settings:
    """The file, or the file with the old scope if it would remove many pages without a yes."""
    from otsing.admin import page_loss  # a search does without the robot's modules

    saved = control.read(rows).saved
    loss = page_loss.count(rows, saved, file if whole else with_file(rows, saved, file))
    if not loss.is_large:
        return file
    if confirm(f"The settings file would remove {loss}. Put it in force?"):
        say(f"The settings file removes {loss}.")
        return file
    say(
        "The old scope is kept, with its logins and connect_to, since the settings file would"
        f" remove {loss}. `otsing settings apply --yes` puts all of it in force."
    )
    # As last applied, so that the next command sees the same change in the file, and asks again.
    return page_loss.with_old_scope(file, saved if whole else _applied_file(rows) or saved)


def apply_file(connections: Connections, file: Settings, *, whole: bool = False) -> None:
    """With `whole`, the console's edits are dropped."""
    rows = connections.rows
    _revise(connections, lambda saved: file if whole else with_file(rows, saved, file), FILE)
    rows.change(AppliedFile, _ID, lambda old: old and AppliedFile(file))


def edit(
    connections: Connections, change: Callable[[Settings], Settings], author: str
) -> Revision | None:
    """None if nothing has changed."""
    rows = connections.rows
    rows.put_missing(AppliedFile, {_ID: AppliedFile(control.read(rows).saved)})
    return _revise(connections, change, author)


def history(connections: Connections) -> Iterator[Revision | Damaged]:
    """The latest first."""
    numbers = range(control.read(connections.rows).revision, 0, -1)[:KEPT_REVISIONS]
    return filter(None, (revision(connections, number) for number in numbers))


def revision(connections: Connections, number: int) -> Revision | Damaged | None:
    return stored_records.read(connections.bucket, _key(number), Revision, FORMAT)


def _revise(
    connections: Connections, change: Callable[[Settings], Settings], author: str
) -> Revision | None:
    def revised(old: Control) -> Control:
        new = change(old.saved)
        setting_checks.check(old.saved, new)
        if len(new.model_dump_json(exclude_defaults=True).encode()) > MAX_FILE_BYTES:
            raise OtsingError(f"The settings are over {MAX_FILE_BYTES:,} bytes; shorten a list.")
        if not setting_changes.between(old.saved, new):
            return old
        return replace(old, saved=new, revision=old.revision + 1)

    before, after = control.update(connections.rows, revised)
    if before.revision == after.revision:
        return None
    if before.saved.search.pins != after.saved.search.pins:
        from otsing.catalogue import pins

        pins.follow(connections.rows)
    changes = tuple(setting_changes.between(before.saved, after.saved))
    made = Revision(after.revision, connections.clock.now(), author, changes)
    connections.bucket.put(_key(made.number), TypeAdapter(Revision).dump_json(made))
    if made.number > KEPT_REVISIONS:
        connections.bucket.delete(_key(made.number - KEPT_REVISIONS))
    return made


def _applied_file(rows: Rows) -> Settings | None:
    row = rows.get(AppliedFile, _ID)
    return row.settings if row else None


def _key(number: int) -> str:
    return f"{_HISTORY}{number:09}.json"
