"""Which languages an index has terms in, so that a query is analysed in those and no others.

A writer records a language before the first page in it, as an unused field of the mapping. Unlike
`_meta`, fields that several writers add at once are merged, and reading them costs no search.
"""

from collections.abc import Iterable
from typing import Any

from otsing.analysis import morphology
from otsing.analysis.dictionaries import Dictionaries
from otsing.analysis.languages import LANGUAGES, SHIPPED
from otsing.analysis.query import QueryAnalyzer, shipped_analyzer
from otsing.index import mapping
from otsing.index.connection import Connection, Refused

_TERMS, _DICTIONARY = "has_terms_", "has_dictionary_"  # a field's name, before the language's code
_UNUSED = {"type": "keyword", "index": False, "doc_values": False}
_FIRST_FORMAT = 3  # that records its languages, and has terms for tokens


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
        mappings = _mappings(connection, names) if (names := ",".join(indexes)) else {}
        self._recorded = {name: set(each.get("properties", ())) for name, each in mappings.items()}
        for name, each in mappings.items():
            # An older index, live or half built, takes pages until its successor is ready.
            if each["_meta"]["format"] < mapping.FORMAT:
                self._add(name, mapping.PROPERTIES)

    def record(self, markers: frozenset[str]) -> None:
        for index, recorded in self._recorded.items():
            if missing := markers - recorded:
                self._add(index, dict.fromkeys(sorted(missing), _UNUSED))
                recorded |= missing

    def _add(self, index: str, properties: dict[str, Any]) -> None:
        try:
            self._call("PUT", f"{index}/_mapping", {"properties": properties})
        except Refused as refusal:
            if refusal.status != 404:  # else a rebuild has just replaced the index
                raise


def query_analyzer(
    connection: Connection,
    pages: str,
    catalogue: str,
    dictionaries: Dictionaries,
    previous: QueryAnalyzer | None,
) -> QueryAnalyzer:
    """For those indexes. It is `previous` if their languages are unchanged."""
    mappings = _mappings(connection, f"{pages},{catalogue}")
    found = {name for each in mappings.values() for name in each.get("properties", ())}
    older = [name for name, each in mappings.items() if each["_meta"]["format"] < _FIRST_FORMAT]
    if older or not found:
        found |= markers(SHIPPED, None)
    readers = tuple(
        morphology.of(code, dictionaries.stored(language))
        if code in SHIPPED or _DICTIONARY + code in found
        else morphology.of(code, None)
        for code, language in LANGUAGES.items()
        if _TERMS + code in found
    )
    has_variants = all(name.startswith(catalogue) for name in older)
    known = previous or shipped_analyzer()
    if (known.readers, known.has_variants) == (readers, has_variants):
        return known
    return QueryAnalyzer(readers, has_variants=has_variants)


def _mappings(connection: Connection, names: str) -> dict[str, dict[str, Any]]:
    answer = connection.read(
        f"{names}/_mapping",
        ignore_unavailable=True,
        filter_path="*.mappings._meta,*.mappings.properties.has_*.type",
    )
    return {name: each["mappings"] for name, each in answer.items()}
