"""The indexes behind an installation's aliases: made, filled out of sight, and swapped in."""

import time
from typing import Any

from otsing.engine import mapping
from otsing.engine.connection import Connection, Refused
from otsing.errors import IndexDown, NewerFormat


class Alias:
    """A name that searches use, and beside it a second one for the index that will replace it."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._call = connection.call
        self.name = name
        self._next = f"{name}-next"

    def indexes(self) -> tuple[str | None, str | None]:
        """The live index and the one being built."""
        held = {alias: index for index, aliases in self._all().items() for alias in aliases}
        return held.get(self.name), held.get(self._next)

    def ensure(self) -> bool:
        """Creates the first index if there is none. True if it is new or of an older format."""
        if self.indexes()[0] is None:
            try:
                self._create(f"{self.name}-0", {self.name: {"is_write_index": True}})
            except (Refused, IndexDown):
                if self.indexes()[0] is None:  # otherwise another process was quicker
                    raise
            else:
                return True
        answer = self._call("GET", f"{self.name}/_mapping", filter_path="*.mappings._meta")
        found = max((each["mappings"]["_meta"]["format"] for each in answer.values()), default=0)
        if found > mapping.FORMAT:
            raise NewerFormat(f"The index {self.name}", found)
        if found < mapping.FORMAT:  # it must take new pages until its successor is ready
            self._call("PUT", f"{self.name}/_mapping", {"properties": mapping.PROPERTIES})
        return bool(found < mapping.FORMAT)

    def begin(self) -> str:
        """Starts a new index, in place of any unfinished one."""
        name = f"{self.name}-{time.time_ns()}"
        self._create(name, {self._next: {}})
        for index, aliases in self._all().items():
            if self._next in aliases and index < name:
                self._delete(index)
        return name

    def finish(self, name: str) -> None:
        """Makes a new index the live one at a stroke. Nothing happens if it was superseded."""
        existing = self._all()
        if self._next not in existing.get(name, ()):
            return
        self._call("POST", f"{name}/_refresh")
        actions: list[dict[str, Any]] = [
            {"remove_index": {"index": index}}
            for index, aliases in existing.items()
            if self._next not in aliases
        ]
        actions.append({"remove": {"index": name, "alias": self._next}})
        actions.append({"add": {"index": name, "alias": self.name, "is_write_index": True}})
        try:
            self._call("POST", "_aliases", {"actions": actions})
        except Refused:
            if self.indexes()[1] == name:  # otherwise another process was quicker
                raise

    def drop(self) -> None:
        for index in self._all():
            self._delete(index)

    def _all(self) -> dict[str, list[str]]:
        answer = self._call("GET", f"{self.name}-*/_alias")
        return {
            index: list(each["aliases"])
            for index, each in sorted(answer.items())
            if index.removeprefix(f"{self.name}-").isdigit()  # not a longer prefix's
        }

    def _create(self, name: str, aliases: dict[str, Any]) -> None:
        nodes = self._call("GET", "_cluster/stats", filter_path="nodes")["nodes"]
        alone = "single-node" in nodes.get("discovery_types", {})
        definition = mapping.definition(shards=nodes["count"]["data"], alone=alone)
        self._call("PUT", name, definition | {"aliases": aliases})

    def _delete(self, index: str) -> None:
        self._call("DELETE", index, ignore_unavailable=True)
