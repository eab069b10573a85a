"""The settings in force: reading them, applying the file, and editing them from the console."""

from collections.abc import Callable, Mapping

from otsing.admin import settings_store
from otsing.admin.installation import Installation
from otsing.admin.settings_store import Revision
from otsing.model import setting_changes
from otsing.model.errors import OtsingError
from otsing.model.setting_changes import SettingChange
from otsing.model.settings import Settings
from otsing.process import maintenance
from otsing.storage import control

# They reach the machine's files, programs, secrets or network, or decide who sees private pages.
# A user of the console does not own the machine.
FILE_ONLY = (
    "logins",
    "connect_to",
    "scope.allow_private",
    "content.chromium",
    "content.allow_no_sandbox",
    "search.semantic_model",
    "site.logo",
    "site.stylesheet",
    "site.audience_header",
    "site.trusted_proxies",
    "site.trust_local_users",
)
_SOURCE = "The settings"


def in_force(installation: Installation) -> Settings:
    """For an installation that does not exist yet, those that it would start with."""
    if not installation.exists:
        return installation.from_file or Settings()
    return control.read(installation.connections(index=False).rows).settings


def saved(installation: Installation) -> Settings:
    """Those in force, less the flags of a running crawl."""
    return control.read(installation.connections(index=False).rows).saved


def apply_file(installation: Installation, *, whole: bool = False) -> None:
    """Put the settings file in force, and start the work that its changes call for.

    With `whole`, the console's edits are dropped.
    """
    if not installation.from_file:
        raise OtsingError(
            "There is no settings file; write otsing.toml, or name one with --config."
        )
    installation.apply_settings(whole=whole)
    _start_tasks(installation)


def console_edits(installation: Installation) -> list[SettingChange]:
    """From the file's value to the one in force."""
    return settings_store.console_edits(installation.connections(index=False).rows)


def edit(
    installation: Installation,
    values: Mapping[str, object],
    author: str,
    *,
    shown: Settings | None = None,
) -> Revision | None:
    """Set these values, by names such as crawl.delay. Returns None if nothing has changed.

    `shown` are the settings that the author began from. Only what differs from them is changed,
    so that a form left open undoes nothing.
    """
    if not shown:
        return _edit(
            installation, lambda now: setting_changes.with_values(now, values, _SOURCE), author
        )
    wanted = setting_changes.with_values(shown, values, _SOURCE)
    return _apply(installation, setting_changes.between(shown, wanted), author)


def add(installation: Installation, name: str, item: object, author: str) -> Revision | None:
    """Add an item to a list, such as search.synonyms, unless it is there."""
    with_item = setting_changes.with_values(Settings(), {name: [item]}, _SOURCE)
    return _apply(installation, setting_changes.between(Settings(), with_item), author)


def history(installation: Installation, limit: int = 50) -> list[Revision]:
    """The latest first."""
    return settings_store.history(installation.connections(index=False), limit)


def undo(installation: Installation, number: int, author: str) -> Revision | None:
    """Take back one revision's changes, and keep those of the later ones."""
    if not (revision := settings_store.revision(installation.connections(index=False), number)):
        raise OtsingError(f"The history has no revision {number} of the settings.")
    return _apply(installation, [each.reversed() for each in revision.changes], author)


def _apply(
    installation: Installation, changes: list[SettingChange], author: str
) -> Revision | None:
    return _edit(installation, lambda now: setting_changes.applied(now, changes, _SOURCE), author)


def _edit(
    installation: Installation, change: Callable[[Settings], Settings], author: str
) -> Revision | None:
    def allowed(now: Settings) -> Settings:
        new = change(now)
        for each in setting_changes.between(now, new):
            if each.name in FILE_ONLY:
                raise OtsingError(f"{each.name} can be changed only in the settings file.")
        return new

    connections = installation.connections(index=False, create=True)
    revision = settings_store.edit(connections, allowed, author)
    if revision:
        installation.prepare_for(saved(installation))
        _start_tasks(installation)
    return revision


def _start_tasks(installation: Installation) -> None:
    connections = installation.connections(index=False)
    maintenance.start_tasks(connections.rows, connections.queues.tasks, connections.clock.now())
