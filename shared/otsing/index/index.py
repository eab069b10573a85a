"""One installation's pages and catalogue in OpenSearch."""

import json
import math
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from zlib import crc32

from otsing.analysis.dictionaries import Dictionaries, ObjectStore
from otsing.analysis.query import QueryAnalyzer
from otsing.index import bulk, fields, languages
from otsing.index.aliases import Alias
from otsing.index.connection import Connection, Refused, cause, is_passing
from otsing.model import urls
from otsing.model.errors import IndexDown, OtsingError

if TYPE_CHECKING:
    from otsing.index.document import Document
    from otsing.model.catalogue import Entry

Json = dict[str, Any]

_PREFIX = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_IF_THERE: Json = {"ignore_unavailable": True}
_LANGUAGES_SECONDS = 1  # for which a search trusts the list of the index's languages
_SWAP_PAUSES = (0.05, 0.15, 0.4, 1.0)  # seconds
_SHARD_GONE = re.compile(
    r"all shards failed\)|\"failed_shards\": \[\]|no such index \[\S+-\d+\]|no such shard"
    r"|No search context found|no_shard_available|already_closed|illegal_index_shard_state"
)
_FEW_SEGMENTS = 3
_SMALL_BYTES = 1e9  # well under 5 GB, beyond which a segment would not be merged again


class PageIndex:
    """Every method raises IndexDown when OpenSearch is away or overloaded."""

    def __init__(self, connection: Connection, prefix: str, dictionaries: Dictionaries) -> None:
        self._connection, self._dictionaries = connection, dictionaries
        self._analyzer: QueryAnalyzer | None = None
        self._analyzer_read_at = -math.inf
        self._call = connection.call
        self._pages = Alias(connection, f"{prefix}-pages")
        self._catalogue = Alias(connection, f"{prefix}-catalogue")
        self.pages, self.catalogue = self._pages.name, self._catalogue.name
        self.both = f"{self.pages},{self.catalogue}"

    @classmethod
    def connect(cls, url: str, prefix: str, bucket: ObjectStore | None = None) -> "PageIndex":
        """`bucket` keeps the dictionaries of the languages that are not shipped."""
        if not _PREFIX.fullmatch(prefix):
            raise OtsingError(
                f"OTSING_INDEX cannot be {prefix!r}; use lower-case letters, digits and hyphens."
            )
        return cls(Connection(url), prefix, Dictionaries(bucket))

    def ensure(self) -> bool:
        """Creates the index if it is missing. True if it is new or outdated, and needs filling."""
        return self._pages.ensure()

    def analyzer(self, max_age: float = _LANGUAGES_SECONDS) -> QueryAnalyzer:
        """For queries, in the languages that the index had at most `max_age` seconds ago."""
        if not self._analyzer or time.monotonic() - self._analyzer_read_at > max_age:
            self._analyzer = languages.query_analyzer(
                self._connection, self.pages, self.catalogue, self._dictionaries, self._analyzer
            )
            self._analyzer_read_at = time.monotonic()
        return self._analyzer

    def healthy(self) -> bool:
        try:
            answer = self._read(f"{self.pages}/_count", terminate_after=1, **_IF_THERE)
        except (IndexDown, Refused):
            return False
        return not answer["_shards"]["failed"]

    def refresh(self) -> None:
        self._analyzer_read_at = -math.inf
        self._call("POST", f"{self.both}/_refresh", **_IF_THERE)

    def compact(self) -> None:
        """Has a small index merged in the background: a search pays for each of its segments."""
        with suppress(IndexDown, Refused):  # it answers just as rightly without
            answer = self._call("GET", f"{self.pages}/_stats/store,segments")
            totals, shards = answer["_all"]["total"], answer["_shards"]["successful"]
            scattered = totals["segments"]["count"] > _FEW_SEGMENTS * shards
            if scattered and totals["store"]["size_in_bytes"] < _SMALL_BYTES:
                path = f"{self.pages}/_forcemerge"
                self._call("POST", path, max_num_segments=1, wait_for_completion=False)

    def count(self) -> int:
        return int(self._read(f"{self.pages}/_count", **_IF_THERE)["count"])

    def size_bytes(self) -> int:
        totals = self._call("GET", f"{self.pages}-*,{self.catalogue}-*/_stats/store")["_all"]
        return int(totals["primaries"].get("store", {}).get("size_in_bytes", 0))

    def stamps(self, ids: Iterable[str]) -> dict[str, str]:
        """The stamps of those pages that are in the index, searchable yet or not."""
        return {id: found[fields.STAMP] for id, found in self._get(ids, fields.STAMP).items()}

    def describe(self, id: str) -> Json | None:
        return self._get([id], fields.URL, fields.TITLE, fields.LANGUAGE).get(id)

    def write(
        self, changes: Mapping[str, "Document | None"], version: int, only: str | None = None
    ) -> dict[str, str]:
        """Writes pages, or deletes those given as None, unless a later version is there.

        Returns the ids that can never be written, with the reasons.
        """
        if not changes:
            return {}
        live, building = self._pages.indexes()
        if live is None:
            raise self._connection.down(f"has no index {self.pages} yet")
        targets = {
            name: index
            for name, index in ((self.pages, live), (building, building))
            if name and index and only in (None, index)
        }
        details = {"version": version, "version_type": "external_gte"}
        actions = (
            bulk.action(name, source, _id=id, require_alias=name == self.pages, **details)
            for id, source in self._sources(changes.items() if targets else (), targets.values())
            for name in targets
        )
        return bulk.send(self._connection, actions)

    def begin_rebuild(self) -> str:
        return self._pages.begin()

    def building(self) -> str | None:
        return self._pages.indexes()[1]

    def finish_rebuild(self, name: str) -> None:
        self._pages.finish(name)
        self._analyzer_read_at = -math.inf

    def remove(self, *, url: str | None = None, host: str | None = None) -> None:
        """Takes a page, or a site with and without its www., out of every result at once."""
        term = {fields.URL: url} if url else {fields.SITE: urls.site(host or "")}
        names = ",".join(filter(None, (*self._pages.indexes(), *self._catalogue.indexes())))
        if names:
            self._call("POST", f"{names}/_refresh", **_IF_THERE)
            query = {"query": {"term": term}}
            path = f"{names}/_delete_by_query"
            self._call("POST", path, query, conflicts="proceed", refresh=True, **_IF_THERE)

    def replace_catalogue(self, entries: Iterable["Entry"]) -> None:
        from otsing.index.document import Document

        name = self._catalogue.begin()
        documents = ((urls.page_id(entry.url), Document.of_entry(entry)) for entry in entries)
        sources = self._sources(documents, [name])
        try:
            bulk.send(self._connection, (bulk.action(name, each, _id=id) for id, each in sources))
        except IndexDown:
            if self._catalogue.indexes()[1] == name:  # else a later import has replaced this one
                raise
        self._catalogue.finish(name)
        self._analyzer_read_at = -math.inf

    def search(self, body: Json, **params: Any) -> Json:
        return self._search(self.pages, body, params)

    def search_catalogue(self, body: Json, **params: Any) -> Json:
        return self._search(self.catalogue, body, params)

    def search_both(self, body: Json, **params: Any) -> Json:
        return self._search(self.both, body, params)

    def msearch(self, searches: Sequence[tuple[str, Json]]) -> list[Json]:
        """Several searches at once, each in `pages`, `catalogue` or `both`."""
        lines = []
        for name, body in searches:
            text = json.dumps(body)
            lines += [json.dumps({"index": name, **_options(text)}), text]
        answer = self._read(f"{self.pages}/_msearch", "\n".join([*lines, ""]).encode())
        return [self._complete(each) for each in answer["responses"]]

    def sources(self, *, pages: Iterable[str], entries: Iterable[str]) -> list[Json]:
        """The stored fields of those of these documents that searches can see."""
        wanted = [{"_index": self.catalogue, "_id": id} for id in entries]
        wanted += [{"_id": id} for id in pages]
        if not wanted:
            return []
        answer = self._read(f"{self.pages}/_mget", json.dumps({"docs": wanted}), realtime=False)
        return [*self._found(answer).values()]

    def drop(self) -> None:
        self._pages.drop()
        self._catalogue.drop()

    def _sources(
        self, documents: Iterable[tuple[str, "Document | None"]], indexes: Iterable[str]
    ) -> Iterator[tuple[str, bytes | None]]:
        """Each document's JSON. Its languages are recorded in `indexes` before it is given out."""
        from otsing.index.source import encode  # not loaded until something is written

        mappings = languages.MappingUpdater(self._connection, indexes)
        for id, document in documents:
            if source := document and encode(document, self._dictionaries):
                mappings.record(source.markers)
            yield id, source.json if source else None

    def _search(self, name: str, body: Json, params: Json) -> Json:
        text = json.dumps(body)
        return self._complete(self._read(f"{name}/_search", text, **_options(text) | params))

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

    def _get(self, ids: Iterable[str], *names: str) -> dict[str, Json]:
        if not (wanted := list(ids)):
            return {}
        path = f"{self.pages}/_mget"
        return self._found(
            self._call("GET", path, {"ids": wanted}, _source_includes=",".join(names))
        )

    def _found(self, answer: Json) -> dict[str, Json]:
        for each in answer["docs"]:
            if "error" in each and each["error"]["type"] != "index_not_found_exception":
                raise self._connection.down(f"cannot read the index ({cause(each)[:200]})")
        return {each["_id"]: each["_source"] for each in answer["docs"] if each.get("found")}


def _errors(answer: Json) -> list[Any]:
    """What went wrong in a search, in each of several, or in reading each of some documents."""
    parts = answer.get("responses") or answer.get("docs") or [answer]
    found = (part.get("error") or part.get("_shards", {}).get("failures") for part in parts)
    return list(filter(None, found))


def _options(search: str) -> Json:
    """Replicas score a little differently, so each page of a search must come from the same."""
    return {"preference": str(crc32(search.encode())), **_IF_THERE}
