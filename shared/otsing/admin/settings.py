"""The settings in force."""

from otsing.admin.installation import Installation
from otsing.model.errors import OtsingError
from otsing.model.settings import Settings
from otsing.process import maintenance
from otsing.storage import control


def in_force(installation: Installation) -> Settings:
    """For an installation that does not exist yet, those that it would start with."""
    if not installation.exists:
        return installation.from_file or Settings()
    return control.read(installation.connections(index=False).rows).settings


def apply_file(installation: Installation) -> None:
    """Put the settings file in force, and start the work that its changes call for."""
    if not installation.from_file:
        raise OtsingError(
            "There is no settings file; write otsing.toml, or name one with --config."
        )
    installation.apply_settings({})
    connections = installation.connections(index=False)
    maintenance.start_tasks(connections.rows, connections.queues.tasks, connections.clock.now())
