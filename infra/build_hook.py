"""Makes the shipped dictionaries whenever the package is built or installed."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeDictionaries(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(self.root, "shared")))
        from otsing.analysis import dictionaries, languages

        for code in languages.SHIPPED:
            dictionaries.make(code)
