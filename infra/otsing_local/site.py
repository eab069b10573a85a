"""The search function of a data folder, which follows the settings as they change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from otsing.connections import Address, embedded
from otsing.model.settings import Settings
from otsing.storage import control
from otsing.storage.rows import Rows
from otsing_functions.binding import Event
from otsing_local.gateway import function_for
from otsing_local.invoke import bound


@dataclass(frozen=True)
class Preview:
    """Settings from a file that has not been applied. They show until those in force change."""

    settings: Settings
    revision: int


@dataclass(frozen=True)
class SiteRecipe:
    """All that another process needs to make the same function."""

    folder: Path
    opensearch_url: Address
    index_prefix: str
    preview: Preview | None

    def __call__(self) -> Callable[[Event], Event]:
        connections = embedded(self.folder, self.opensearch_url, self.index_prefix)
        settings = following(connections.rows, self.preview)
        function = cache(lambda name: bound(name, connections, settings))
        return lambda event: function(function_for(event))(event)


def following(rows: Rows, preview: Preview | None) -> Callable[[], Settings]:
    """The settings in force, which are the same object until they change."""

    @lru_cache(maxsize=1)
    def read(version: int) -> Settings:
        state = control.read(rows)
        if preview and preview.revision == state.revision:
            state = replace(state, saved=preview.settings)
        return state.settings

    return lambda: read(control.version(rows))
