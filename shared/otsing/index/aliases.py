"""The indexes behind an installation's aliases: made, filled out of sight, and swapped in."""

import time
from typing import Any

from otsing.index import mapping
from otsing.index.connection import Connection, Refused
from otsing.model.errors import IndexDown, NewerFormat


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
        return found < mapping.FORMAT

    def begin(self) -> str:
        """Starts a new index, in place of any unfinished one."""
        name = f"{self.name}-{time.time_ns()}"
        self._create(name, {self._next: {}})
        # One may be going live just now, so only those that are left with no alias are deleted.
        for index, aliases in self._all().items():
            if self._next in aliases and index < name:
                self._delete(f"{index}/_alias/{self._next}")
        for index, aliases in self._all().items():
            if not aliases:
                self._delete(index)
        return name

    def finish(self, name: str) -> None:
        """Makes a new index the live one at a stroke. Nothing happens if it was superseded."""
        while self._next in (existing := self._all()).get(name, ()):
            try:
                self._swap(name, [old for old, aliases in existing.items() if self.name in aliases])
            except Refused:
                if self._all() == existing:  # otherwise another process came between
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

    def _swap(self, new: str, old: list[str]) -> None:
        self._call("POST", f"{new}/_refresh")
        actions = [
            *({"remove_index": {"index": index}} for index in old),
            {"remove": {"index": new, "alias": self._next, "must_exist": True}},
            {"add": {"index": new, "alias": self.name, "is_write_index": True}},
        ]
        self._call("POST", "_aliases", {"actions": actions})

    def _delete(self, path: str) -> None:
        try:
            self._call("DELETE", path)
        except Refused as refusal:
            if refusal.status != 404:  # of two at once, one gets that even with ignore_unavailable
                raise
