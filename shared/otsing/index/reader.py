"""Reading an installation's indexes, through a rebuild's swap and with no part left out.

This is the operator's way in, and knows no gate. Visitors read through `view.IndexView`.
"""

import copy
import json
import re
import time
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, Self

from pydantic_core import to_json

from otsing.analysis.dictionaries import Dictionaries
from otsing.index import languages
from otsing.index.aliases import Alias, AliasLayout
from otsing.index.connection import Connection, Refused, cause, is_passing
from otsing.model.errors import IndexDown

Json = dict[str, Any]

IF_THERE: Json = {"ignore_unavailable": True}

_OUT_OF_TIME = "time_exceeded_exception"  # how some phases of a search meet its `timeout`
_SWAP_PAUSES = (0.05, 0.15, 0.4, 1.0)  # seconds
_SHARD_GONE = re.compile(
    r"all shards failed\)|\"failed_shards\": \[\]|no such index \[\S+-\d+(\.\w+)?\]|no such shard"
    r"|No search context found|no_shard_available|already_closed|illegal_index_shard_state"
)


class IndexReader:
    """It sees the public pages alone, until `unrestricted` says otherwise."""

    def __init__(self, connection: Connection, prefix: str, dictionaries: Dictionaries) -> None:
        self._connection, self._dictionaries = connection, dictionaries
        self._pages = Alias.of_pages(connection, prefix)
        self._catalogue = Alias(connection, f"{prefix}-catalogue")
        self.pages, self.catalogue = self._pages.name, self._catalogue.name
        self._sees_private = False
        # An analyzer remembers the words that it has met, so it is kept while its languages last.
        self.query_analyzer = lru_cache(maxsize=8)(
            partial(languages.query_analyzer, dictionaries=dictionaries)
        )

    def unrestricted(self) -> Self:
        """A reader of every audience's pages."""
        reader = copy.copy(self)
        reader._sees_private = True
        return reader

    def healthy(self) -> bool:
        try:
            answer = self.read(f"{self.pages}/_count", terminate_after=1, **IF_THERE)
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
        """The pages that it sees."""
        return int(self.read(f"{self._visible()}/_count", **IF_THERE)["count"])

    def search(self, body: Json) -> Json:
        return self.msearch([(self._visible(), body)])[0]

    def msearch(self, searches: Sequence[tuple[str, Json]], preference: str = "") -> list[Json]:
        """Several searches in one request, each with the names of its indexes.

        Replicas score a little differently, and searches with one `preference` go to the same.
        """
        if not searches:
            return []
        lines = [
            line
            for names, body in searches
            for line in (
                to_json({"index": names} | _options(names, body, preference)),
                to_json(body),
            )
        ]
        answer = self.read(f"{self.pages}/_msearch", b"\n".join([*lines, b""]))
        return [self._complete(each) for each in answer["responses"]]

    def search_with_scores_by_name(self, names: str, body: Json, preference: str = "") -> Json:
        """Each hit has the score of each named clause, which `_msearch` cannot give."""
        options = _options(names, body, preference) | {"include_named_queries_score": True}
        return self._complete(self.read(f"{names}/_search", json.dumps(body), **options))

    def _private(self) -> list[str]:
        """The private indexes that it sees. A rebuild may replace them at any time."""
        if not self._sees_private:
            return []
        layout = AliasLayout(self.pages, self.read(f"{self.pages}-*/_alias"))
        return layout.private(layout.live) if layout.live else []

    def _visible(self) -> str:
        return ",".join([self.pages, *self._private()])

    def read(self, path: str, body: str | bytes | None = None, **params: Any) -> Any:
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
        if (errors := _errors(answer)) and _OUT_OF_TIME in json.dumps(errors):
            return {"took": 0, "timed_out": True, "hits": {"total": {"value": 0}, "hits": []}}
        if "error" in answer and not is_passing(answer["status"]):
            raise Refused(answer["status"], answer["error"]["type"], cause(answer))
        if "error" in answer or answer["_shards"]["failed"]:
            raise self._connection.down("cannot search all of the index")
        return answer


def _options(names: str, body: Json, preference: str) -> Json:
    options = IF_THERE | {"preference": preference} if preference else IF_THERE
    if "," in names and body.get("size") != 0:  # so that a word is equally rare in each index
        return options | {"search_type": "dfs_query_then_fetch"}
    return options


def _errors(answer: Json) -> list[Any]:
    """What went wrong in a search, or in each of several."""
    parts = answer.get("responses") or [answer]
    found = (part.get("error") or part.get("_shards", {}).get("failures") for part in parts)
    return list(filter(None, found))
