"""The indexes behind an installation's aliases: made, filled out of sight, and swapped in.

An index such as `otsing-pages-0` has the public pages. Beside it, each private audience has one
named `otsing-pages-0.DIGEST`, which has no alias and is deleted with it.
"""

import re
import time
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from otsing.index import mapping
from otsing.index.connection import Connection, Refused
from otsing.model.errors import IndexDown, NewerFormat


def private_index(public_index: str, audience: str) -> str:
    return f"{public_index}.{sha256(audience.encode()).hexdigest()[:16]}"


class AliasLayout:
    """The indexes that one alias had at one moment."""

    def __init__(self, alias: str, answer: Mapping[str, Any]) -> None:
        """`answer` is that to `GET ALIAS-*/_alias`, which may list a longer prefix's too."""
        pattern = re.compile(rf"({re.escape(alias)}-\d+)(\.[0-9a-f]{{16}})?")
        names = [found for found in map(pattern.fullmatch, sorted(answer)) if found]
        self.aliases = {x[0]: list(answer[x[0]]["aliases"]) for x in names if not x[2]}
        self._public_of = {x[0]: x[1] for x in names}
        held = {name: index for index, each in self.aliases.items() for name in each}
        self.live: str | None = held.get(alias)
        self.building: str | None = held.get(f"{alias}-next")

    def private(self, public_index: str) -> list[str]:
        return [x for x, public in self._public_of.items() if public == public_index != x]

    def every(self) -> list[str]:
        return list(self._public_of)

    def unused(self) -> list[str]:
        return [x for x, public in self._public_of.items() if not self.aliases.get(public)]


class Alias:
    """A name that searches use, and beside it a second one for the index that will replace it."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._call = connection.call
        self.name = name
        self._next = f"{name}-next"

    @classmethod
    def of_pages(cls, connection: Connection, prefix: str) -> "Alias":
        return cls(connection, f"{prefix}-pages")

    def building(self) -> str | None:
        return self.layout().building

    def is_empty(self) -> bool:
        """Whether the live index has no document, of any audience."""
        live = self.layout().live
        return not (
            live and self._call("GET", f"{live},{live}.*/_count", terminate_after=1)["count"]
        )

    def indexes(self) -> tuple[str | None, str | None]:
        """The live index and the one being built."""
        layout = self.layout()
        return layout.live, layout.building

    def layout(self) -> AliasLayout:
        return AliasLayout(self.name, self._call("GET", f"{self.name}-*/_alias"))

    def create_private(self, name: str) -> None:
        try:
            self._create(name, {})
        except Refused as refusal:
            if refusal.kind != "resource_already_exists_exception":  # another process was quicker
                raise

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
        for index, aliases in self.layout().aliases.items():
            if self._next in aliases and index < name:
                self._delete(f"{index}/_alias/{self._next}")
        for index in self.layout().unused():
            self._delete(index)
        return name

    def finish(self, name: str) -> None:
        """Makes a new index the live one at a stroke. Nothing happens if it was superseded."""
        while self._next in (layout := self.layout()).aliases.get(name, ()):
            try:
                self._swap(name, layout)
            except Refused:
                if self.layout().aliases == layout.aliases:  # else another process came between
                    raise

    def drop(self) -> None:
        for index in self.layout().every():
            self._delete(index)

    def _create(self, name: str, aliases: dict[str, Any]) -> None:
        nodes = self._call("GET", "_cluster/stats", filter_path="nodes")["nodes"]
        alone = "single-node" in nodes.get("discovery_types", {})
        definition = mapping.definition(shards=nodes["count"]["data"], alone=alone)
        self._call("PUT", name, definition | {"aliases": aliases})

    def _swap(self, new: str, layout: AliasLayout) -> None:
        self._call("POST", f"{','.join([new, *layout.private(new)])}/_refresh")
        old = [layout.live, *layout.private(layout.live)] if layout.live else []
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
