"""What a command may ask of an installation, whether embedded or a deployed stack."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from otsing import control
from otsing.services import Services
from otsing.settings import Settings

Event = dict[str, Any]
Tick = Callable[[], None]


class Installation(ABC):
    def __init__(self, from_file: Settings | None) -> None:
        self.from_file = from_file

    @abstractmethod
    def services(self, *, index: bool = True, create: bool = False) -> Services:
        """The stores and, with `index`, an index that answers.

        Without `create`, an installation that does not exist yet is an error.
        """

    @abstractmethod
    def invoke(self, function: str, event: Event) -> Event:
        """Call a handler, named as its module in otsing_functions, and return its answer."""

    @abstractmethod
    def crawl(self, tick: Tick) -> None:
        """Return once nothing is due, queued or leased. `tick` is called as the work goes on."""

    @abstractmethod
    def settle(self, tick: Tick = lambda: None) -> None:
        """Return once the pages and chores queues are empty and all of it can be searched."""

    @property
    def settings(self) -> Settings:
        """Those of the file, if there is one, or else those that the installation has."""
        return self.from_file or control.read(self.services(index=False).rows).settings

    def apply_settings(self, overrides: Mapping[str, str | int | float]) -> Settings:
        """Put the file's settings, if any, in force, with a crawl's flags on top."""
        rows = self.services(index=False, create=True).rows
        saved = self.from_file or control.read(rows).saved
        settings = saved.overridden(overrides)
        control.change(rows, saved=saved, overrides=overrides)
        return settings
