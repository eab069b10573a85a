"""The indexes behind an installation's aliases: made, filled out of sight, and swapped in.

An index such as `otsing-pages-1` has the public pages. Beside it, each private audience has one
named `otsing-pages-1.DIGEST`, which has no alias and is deleted with it. Further aliases mark
a public index: `otsing-pages-next` while it is being filled, and `otsing-pages-of-ID` for the
installation that owns it.
"""

import re
import time
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from otsing.index import mapping
from otsing.index.connection import Connection, Refused
from otsing.model.errors import IndexDown, NewerFormat
from otsing.model.page import AUDIENCE_SEPARATOR


def private_index(public_index: str, audience: str) -> str:
    """Pages that several audiences share have an index whose name has each one's digest."""
    return f"{public_index}.{'-'.join(map(_digest, audience.split(AUDIENCE_SEPARATOR)))}"


def _digest(audience: str) -> str:
    return sha256(audience.encode()).hexdigest()[:16]


class AliasLayout:
    """The indexes that one alias had at one moment."""

    def __init__(self, alias: str, answer: Mapping[str, Any]) -> None:
        """`answer` is that to `GET ALIAS-*/_alias`, which may list a longer prefix's too."""
        pattern = re.compile(rf"({re.escape(alias)}-\d+)(\.[0-9a-f]{{16}}(?:-[0-9a-f]{{16}})*)?")
        names = [found for found in map(pattern.fullmatch, sorted(answer)) if found]
        self.aliases = {x[0]: list(answer[x[0]].get("aliases", ())) for x in names if not x[2]}
        self._public_of = {x[0]: x[1] for x in names}
        held = {name: index for index, each in self.aliases.items() for name in each}
        self._in_use = {x for x, each in self.aliases.items() if {alias, f"{alias}-next"} & {*each}}
        self.live: str | None = held.get(alias)
        self.building: str | None = held.get(f"{alias}-next")  # the live one, if it began empty
        marks = (name.rpartition("-of-") for name in self.aliases.get(self.live or "", ()))
        self.owner: str | None = next((id for start, _, id in marks if start == alias), None)

    def private(self, public_index: str) -> list[str]:
        return [x for x, public in self._public_of.items() if public == public_index != x]

    def readable_by(self, public_index: str, audiences: Iterable[str]) -> list[str]:
        """Those of the private indexes that a visitor in these audiences may search."""
        digests = set(map(_digest, audiences))
        private = self.private(public_index)
        return [x for x in private if digests.intersection(x.rpartition(".")[2].split("-"))]

    def every(self) -> list[str]:
        return list(self._public_of)

    def unused(self) -> list[str]:
        return [x for x, public in self._public_of.items() if public not in self._in_use]


class Alias:
    """A name that searches use, and beside it a second one for the index that will replace it."""

    def __init__(self, connection: Connection, name: str, companion: "Alias | None" = None) -> None:
        """A `companion`'s indexes have the same owner, and go when these are replaced."""
        self._call = connection.call
        self.name = name
        self._next = f"{name}-next"
        self._companion = companion

    @classmethod
    def of_pages(cls, connection: Connection, prefix: str) -> "Alias":
        return cls(connection, f"{prefix}-pages", cls(connection, f"{prefix}-catalogue"))

    def building(self) -> str | None:
        return self.layout().building

    def is_empty(self) -> bool:
        """Whether the live index has no document, of any audience."""
        live = self.layout().live
        return not (
            live and self._call("GET", f"{live},{live}.*/_count", terminate_after=1)["count"]
        )

    def layout(self) -> AliasLayout:
        return AliasLayout(self.name, self._call("GET", f"{self.name}-*/_alias"))

    def inspect(self) -> tuple[AliasLayout, bool]:
        """The layout, and whether it has a live index of this release's format."""
        answer = self._call("GET", f"{self.name}-*", filter_path="*.aliases,*.mappings._meta")
        layout = AliasLayout(self.name, answer)
        found = answer[layout.live]["mappings"]["_meta"]["format"] if layout.live else 0
        if found > mapping.FORMAT:
            raise NewerFormat(f"The index {self.name}", found)
        return layout, found == mapping.FORMAT

    def ensure(self, owner: str | None = None) -> bool:
        """Makes an empty index unless there is one of this format. True if it did."""
        layout, is_current = self.inspect()
        return not is_current and self.replace(layout, owner, to_fill=False)

    def replace(self, old: AliasLayout, owner: str | None, *, to_fill: bool) -> bool:
        """Puts an empty live index in place of all of `old`. False if another process did first."""
        if self._companion and old.live:
            self._companion.drop()
        for index in old.every():
            self._delete(index)
        # An alias takes only one write index, so of two processes one is refused.
        aliases = {self.name: {"is_write_index": True}} | self._mark(owner)
        try:
            self._create(self._new_name(old), aliases | ({self._next: {}} if to_fill else {}))
        except (Refused, IndexDown):
            if self.layout().live is None:
                raise
            return False
        return True

    def adopt(self, index: str, owner: str) -> None:
        actions = [{"add": {"index": index, "alias": alias}} for alias in self._mark(owner)]
        self._call("POST", "_aliases", {"actions": actions})

    def create_private(self, name: str) -> None:
        try:
            self._create(name, {})
        except Refused as refusal:
            if refusal.kind != "resource_already_exists_exception":  # another process was quicker
                raise

    def begin(self) -> str:
        """Starts a new index, in place of any unfinished one."""
        layout = self.layout()
        name = self._new_name(layout)
        self._create(name, {self._next: {}} | self._mark(layout.owner))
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

    def _mark(self, owner: str | None) -> dict[str, Any]:
        return {f"{self.name}-of-{owner}": {}} if owner else {}

    def _new_name(self, layout: AliasLayout) -> str:
        """Later than any there, and never one that a queued message of a lost index may name."""
        numbers = (int(index.rpartition("-")[2]) + 1 for index in layout.aliases)
        return f"{self.name}-{max([time.time_ns(), *numbers])}"

    def _create(self, name: str, aliases: dict[str, Any]) -> None:
        # Not `_cluster/stats`, which reads every shard, and can leave out a node that is at work.
        wanted = "nodes.*.roles,nodes.*.settings.discovery.type"
        found = self._call("GET", "_nodes", filter_path=wanted)
        nodes = found["nodes"].values()
        alone = any(x.get("settings") == {"discovery": {"type": "single-node"}} for x in nodes)
        shards = sum("data" in node.get("roles", ()) for node in nodes)
        definition = mapping.definition(shards=shards, alone=alone)
        if alone:  # or a damaged file would go unnoticed, and fail some searches for good
            definition["settings"]["shard.check_on_startup"] = "checksum"
        self._call("PUT", name, definition | {"aliases": aliases})

    def _swap(self, new: str, layout: AliasLayout) -> None:
        self._call("POST", f"{','.join([new, *layout.private(new)])}/_refresh")
        live = layout.live
        old = [live, *layout.private(live)] if live and live != new else []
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
