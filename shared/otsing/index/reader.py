"""Searching the index as one visitor. Every search passes through here, so none sees too much.

A private audience's pages are in an index of their own (see `aliases`). A filter would not do: it
hides hits, but their words would still move scores and be offered by the term suggester.
"""

import copy
import json
import math
import re
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Self, TypeVar
from zlib import crc32

from otsing.analysis.dictionaries import Dictionaries
from otsing.analysis.query import QueryAnalyzer
from otsing.index import fields, languages
from otsing.index.aliases import Alias, AliasLayout, private_index
from otsing.index.connection import Connection, Refused, cause, is_passing
from otsing.model.errors import IndexDown
from otsing.model.settings import PUBLIC

Json = dict[str, Any]
T = TypeVar("T")
_Audiences = frozenset[str] | None  # the private ones that a view sees; None is all

IF_THERE: Json = {"ignore_unavailable": True}

_RECENT_SECONDS = 1  # for which a search trusts what it knows of the index
_SWAP_PAUSES = (0.05, 0.15, 0.4, 1.0)  # seconds
_SHARD_GONE = re.compile(
    r"all shards failed\)|\"failed_shards\": \[\]|no such index \[\S+-\d+(\.\w+)?\]|no such shard"
    r"|No search context found|no_shard_available|already_closed|illegal_index_shard_state"
)
_LAST_EXPIRY = {
    "size": 0,
    "track_total_hits": False,
    "query": {"range": {fields.EXPIRES: {"lte": "now"}}},
    "aggs": {"last": {"max": {"field": fields.EXPIRES}}},
}


class _Recent(Generic[T]):
    """A fact about each view's indexes that is too costly to ask for in every search."""

    def __init__(self) -> None:
        self._known: dict[_Audiences, tuple[T, float]] = {}

    def get(self, view: _Audiences, read: Callable[[T | None], T], max_age: float) -> T:
        """`read` is given the outdated value, if there is one."""
        known = self._known.get(view)
        if not known or time.monotonic() - known[1] > max_age:
            known = self._known[view] = read(known[0] if known else None), time.monotonic()
        return known[0]

    def outdate(self) -> None:
        self._known = {view: (value, -math.inf) for view, (value, _) in self._known.copy().items()}


class IndexReader:
    """It sees the public pages alone, until `visible_to` or `unrestricted` says otherwise."""

    def __init__(self, connection: Connection, prefix: str, dictionaries: Dictionaries) -> None:
        self._connection, self._dictionaries = connection, dictionaries
        self._pages = Alias.of_pages(connection, prefix)
        self._catalogue = Alias(connection, f"{prefix}-catalogue")
        self.pages, self.catalogue = self._pages.name, self._catalogue.name
        self.both = f"{self.pages},{self.catalogue}"
        self._audiences: _Audiences = frozenset()
        self._analyzers, self._expiries = _Recent[QueryAnalyzer](), _Recent[int | None]()

    def read(self, path: str, body: str | bytes | None = None, **params: Any) -> Any:
        return self._read(path, body, **params)

    def query_analyzer(self, markers: frozenset[str]) -> QueryAnalyzer:
        return self.unrestricted().analyzer()

    def visible_to(self, audiences: Iterable[str]) -> Self:
        """A view that also sees the pages of these audiences. It costs nothing to make."""
        if self._audiences is None:
            return self
        return self._view(self._audiences.union(audiences) - {PUBLIC})

    def unrestricted(self) -> Self:
        """The operator's view, of every audience's pages."""
        return self._view(None)

    def analyzer(self, max_age: float = _RECENT_SECONDS) -> QueryAnalyzer:
        """For queries, in the languages that the index had at most `max_age` seconds ago."""

        def read(previous: QueryAnalyzer | None) -> QueryAnalyzer:
            return languages.query_analyzer(
                self._connection, self._visible(), self.catalogue, self._dictionaries, previous
            )

        return self._analyzers.get(self._audiences, read, max_age)

    def healthy(self) -> bool:
        try:
            answer = self._read(f"{self.pages}/_count", terminate_after=1, **IF_THERE)
        except (IndexDown, Refused):
            return False
        return not answer["_shards"]["failed"]

    def answers_within(self, seconds: float) -> bool:
        """For a page that can do without the index, and must not wait for one that hangs."""
        try:
            path = f"{self.pages}/_count"
            self._connection.call("GET", path, seconds=seconds, terminate_after=1, **IF_THERE)
        except (IndexDown, Refused):
            return False
        return True

    def count(self) -> int:
        """The pages that this view sees."""
        return int(self._read(f"{self._visible()}/_count", **IF_THERE)["count"])

    def search(self, body: Json, **params: Any) -> Json:
        return self._search(self.pages, body, params)

    def search_catalogue(self, body: Json, **params: Any) -> Json:
        return self._search(self.catalogue, body, params)

    def search_both(self, body: Json, **params: Any) -> Json:
        return self._search(self.both, body, params)

    def msearch(self, searches: Sequence[tuple[str, Json]]) -> list[Json]:
        """Several searches at once, each in `pages`, `catalogue` or `both`."""
        if not searches:
            return []
        lines, private = [], self._private()
        for name, body in searches:
            indexes, text, options = self._prepared(name, body, private)
            lines += [json.dumps({"index": indexes, **options}), text]
        answer = self._read(f"{self.pages}/_msearch", "\n".join([*lines, ""]).encode())
        return [self._complete(each) for each in answer["responses"]]

    def sources(self, *, pages: Iterable[str], entries: Iterable[str]) -> list[Json]:
        """The stored fields of those of these documents that searches can see."""
        indexes = [self.pages, *self._private()]
        wanted = [{"_index": self.catalogue, "_id": id} for id in entries]
        wanted += [{"_index": index, "_id": id} for id in pages for index in indexes]
        if not wanted:
            return []
        answer = self._read(f"{self.pages}/_mget", json.dumps({"docs": wanted}), realtime=False)
        return [each["_source"] for each in self._found(answer)]

    def _view(self, audiences: _Audiences) -> Self:
        if audiences == self._audiences:
            return self
        view = copy.copy(self)
        view._audiences = audiences
        return view

    def _private(self) -> list[str]:
        """The private indexes that this view sees. A rebuild may replace them at any time."""
        if self._audiences == frozenset():
            return []
        layout = AliasLayout(self.pages, self._read(f"{self.pages}-*/_alias"))
        if not layout.live:
            return []
        existing = layout.private(layout.live)
        if self._audiences is None:
            return existing
        return sorted({private_index(layout.live, x) for x in self._audiences} & set(existing))

    def _visible(self) -> str:
        return ",".join([self.pages, *self._private()])

    def _last_expiry(self) -> int | None:
        """The latest `fields.EXPIRES` that has passed, in milliseconds.

        OpenSearch can cache a search that names it, and cannot cache one that says "now".
        """

        def read(_: int | None) -> int | None:
            answer = self._read(f"{self._visible()}/_search", json.dumps(_LAST_EXPIRY), **IF_THERE)
            last = self._complete(answer).get("aggregations", {}).get("last", {}).get("value")
            return None if last is None else int(last)

        return self._expiries.get(self._audiences, read, _RECENT_SECONDS)

    def _outdate(self) -> None:
        self._analyzers.outdate()
        self._expiries.outdate()

    def _prepared(self, name: str, body: Json, private: Sequence[str]) -> tuple[str, str, Json]:
        """A search's indexes, body and parameters."""
        options = dict(IF_THERE)
        if name != self.catalogue:
            if (last := self._last_expiry()) is not None:
                expired = {"range": {fields.EXPIRES: {"lte": last, "format": "epoch_millis"}}}
                query = {"must": body.get("query", {"match_all": {}}), "must_not": expired}
                body = body | {"query": {"bool": query}}
            if private:
                name = ",".join([name, *private])
                if body.get("size") != 0:  # so that a word is equally rare in each index
                    options["search_type"] = "dfs_query_then_fetch"
        text = json.dumps(body)
        # Replicas score a little differently, so each page of a search must come from the same.
        return name, text, options | {"preference": str(crc32(text.encode()))}

    def _search(self, name: str, body: Json, params: Json) -> Json:
        indexes, text, options = self._prepared(name, body, self._private())
        return self._complete(self._read(f"{indexes}/_search", text, **options | params))

    def _read(self, path: str, body: str | bytes | None = None, **params: Any) -> Any:
        """A read that outlasts a rebuild's swap, in which the old index's shards go a moment
        before its alias moves. Any other failure is the caller's at once.
        """
        for pause in _SWAP_PAUSES:
            try:
                answer = self._connection.read(path, body, **params)
                if not (errors := _errors(answer)) or not _SHARD_GONE.search(json.dumps(errors)):
                    return answer
            except (IndexDown, Refused) as error:
                if not _SHARD_GONE.search(str(error)):
                    raise
            time.sleep(pause)
        return self._connection.read(path, body, **params)

    def _complete(self, answer: Json) -> Json:
        """An answer from every shard: a part of the results must not pass for all of them."""
        if "error" in answer and not is_passing(answer["status"]):
            raise Refused(answer["status"], answer["error"]["type"], cause(answer))
        if "error" in answer or answer["_shards"]["failed"]:
            raise self._connection.down("cannot search all of the index")
        return answer

    def _found(self, answer: Json) -> list[Json]:
        """The documents in the answer to an `_mget`."""
        for each in answer["docs"]:
            if "error" in each and each["error"]["type"] != "index_not_found_exception":
                raise self._connection.down(f"cannot read the index ({cause(each)[:200]})")
        return [each for each in answer["docs"] if each.get("found")]


def _errors(answer: Json) -> list[Any]:
    """What went wrong in a search, in each of several, or in reading each of some documents."""
    parts = answer.get("responses") or answer.get("docs") or [answer]
    found = (part.get("error") or part.get("_shards", {}).get("failures") for part in parts)
    return list(filter(None, found))
