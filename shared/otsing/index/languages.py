"""Which languages an index has terms in, so that a query is analysed in those and no others.

A writer records a language before the first page in it, as an unused field of the mapping. Unlike
`_meta`, fields that several writers add at once are merged, and reading them costs no search.
"""

from collections.abc import Iterable
from typing import Any

from otsing.analysis import morphology
from otsing.analysis.dictionaries import Dictionaries
from otsing.analysis.languages import LANGUAGES, SHIPPED
from otsing.analysis.query import QueryAnalyzer
from otsing.index.connection import Connection, Refused

_TERMS, _DICTIONARY = "has_terms_", "has_dictionary_"  # a field's name, before the language's code
_UNUSED = {"type": "keyword", "index": False, "doc_values": False}


def markers(codes: Iterable[str], dictionary: str | None) -> frozenset[str]:
    """The fields for a page that has terms in `codes`, made with one language's dictionary."""
    built = [_DICTIONARY + dictionary] if dictionary and dictionary not in SHIPPED else []
    return frozenset([*(_TERMS + code for code in codes), *built])


def markers_in(mappings: dict[str, Any]) -> frozenset[str]:
    names = mappings.get("properties", ())
    return frozenset(name for name in names if name.startswith((_TERMS, _DICTIONARY)))


class MappingUpdater:
    """Adds to the mappings of some indexes the fields that a batch of pages needs."""

    def __init__(self, connection: Connection, indexes: Iterable[str]) -> None:
        self._call = connection.call
        self._recorded: dict[str, frozenset[str]] = {}
        if names := ",".join(indexes):
            wanted = "*.mappings._meta,*.mappings.properties.has_*.type"
            answer = connection.read(
                f"{names}/_mapping", ignore_unavailable=True, filter_path=wanted
            )
            self._recorded = {name: markers_in(each["mappings"]) for name, each in answer.items()}

    def record(self, markers: frozenset[str]) -> None:
        for index, recorded in self._recorded.items():
            if missing := markers - recorded:
                self._add(index, dict.fromkeys(sorted(missing), _UNUSED))
                self._recorded[index] |= missing

    def _add(self, index: str, properties: dict[str, Any]) -> None:
        try:
            self._call("PUT", f"{index}/_mapping", {"properties": properties})
        except Refused as refusal:
            if refusal.status != 404:  # else a rebuild has just replaced the index
                raise


def query_analyzer(found: frozenset[str], dictionaries: Dictionaries) -> QueryAnalyzer:
    """For indexes that have these `markers`."""
    found = found or markers(SHIPPED, None)
    return QueryAnalyzer(
        [
            morphology.of(code, dictionaries.stored(language))
            if code in SHIPPED or _DICTIONARY + code in found
            else morphology.of(code, None)
            for code, language in LANGUAGES.items()
            if _TERMS + code in found
        ]
    )
