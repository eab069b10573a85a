"""What searches need to know of an installation's indexes, read once for many of them."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from otsing.index import fields, hiding, languages, mapping
from otsing.index.aliases import AliasLayout
from otsing.index.hiding import Rule
from otsing.index.reader import IndexReader, Json
from otsing.model.chunking import chunks
from otsing.model.errors import IndexDown, NewerFormat
from otsing.model.gate import Gate

_RULES_A_SEARCH = 100  # OpenSearch takes 1,024 clauses in all
_LISTED_A_SEARCH = 10_000
_MAX_TRAITS = 500
_MAX_LANGUAGES = 200
_SERIALS = count()
_CHANGES = "indices.*.uuid,indices.*.total.refresh.external_total"
_DEFINITIONS = "*.aliases,*.mappings._meta,*.mappings.properties.has_*.type"


class OutdatedIndex(IndexDown):
    """An earlier release wrote the index, and its rebuild has yet to begin."""


@dataclass(frozen=True)
class Facts:
    """Of one index."""

    markers: frozenset[str] = frozenset()  # see `languages.markers`
    size: int = 0  # documents
    sites: frozenset[str] = frozenset()  # two of them at most
    traits: frozenset[str] = frozenset()  # the `standing.Trait`s that some of its pages have
    languages: Mapping[str, int] = field(default_factory=dict)  # the documents in each
    rules: tuple[Rule, ...] = ()  # those that cover some of its documents
    last_expiry: int | None = None  # the latest `fields.EXPIRES` that has passed, in milliseconds
    next_expiry: float = math.inf  # in seconds
    listed: frozenset[str] = frozenset()  # the URLs of its pages that have a catalogue entry
    listed_digest: tuple[Any, ...] = ()  # changes when they do


@dataclass(frozen=True)
class IndexState:
    gate: Gate
    changes: Json  # differs once anything new can be searched
    layout: AliasLayout  # of the pages
    public: Facts
    private: Mapping[str, Facts]  # by index
    catalogue: Facts
    serial: int = field(default_factory=lambda: next(_SERIALS))

    def private_for(self, audiences: frozenset[str]) -> list[str]:
        live = self.layout.live
        return self.layout.readable_by(live, audiences) if live else []

    @property
    def next_expiry(self) -> float:
        return min(facts.next_expiry for facts in (self.public, *self.private.values()))


def current(reader: IndexReader, gate: Gate, known: IndexState | None) -> IndexState:
    """It is `known`, at the cost of one small request, if nothing has changed."""
    every = f"{reader.pages}-*,{reader.catalogue}-*"
    changes = reader.read(f"{every}/_stats/refresh", filter_path=_CHANGES)
    now = time.time()
    if known and (known.gate, known.changes) == (gate, changes) and now < known.next_expiry:
        return known
    definitions = reader.read(every, filter_path=_DEFINITIONS)
    pages, catalogue = (AliasLayout(name, definitions) for name in (reader.pages, reader.catalogue))
    rules = hiding.rules(gate)

    def facts(name: str | None, before: Facts | None, searched_as: str | None = None) -> Facts:
        if not name:
            return Facts()
        markers = _markers(name, definitions[name]["mappings"])
        return _facts(reader, searched_as or name, markers, rules, now, before)

    earlier = known.private if known else {}
    private = pages.private(pages.live) if pages.live else []
    return IndexState(
        gate,
        changes,
        pages,
        facts(pages.live, known.public if known else None, reader.pages),
        {name: facts(name, earlier.get(name)) for name in private},
        facts(catalogue.live, None, reader.catalogue),
    )


def _markers(name: str, mappings: Json) -> frozenset[str]:
    if (found := mappings["_meta"]["format"]) > mapping.FORMAT:
        raise NewerFormat(f"The index {name}", found)
    if found < mapping.FORMAT:
        raise OutdatedIndex("The index is being rebuilt for this release; try again in a moment.")
    return languages.markers_in(mappings)


def _facts(
    reader: IndexReader,
    name: str,
    markers: frozenset[str],
    rules: Sequence[Rule],
    now: float,
    before: Facts | None,
) -> Facts:
    def expiring(comparison: str) -> Json:
        moment = {comparison: int(now * 1000), "format": "epoch_millis"}
        return {"range": {fields.EXPIRES: moment}}

    batches = list(chunks(rules, _RULES_A_SEARCH))
    has_entry = {"exists": {"field": fields.CATEGORY}}
    searches = [
        _counting({"match_all": {}}, {"terms": {"field": fields.SITE, "size": 2}}),
        _counting({"match_all": {}}, {"terms": {"field": fields.TRAITS, "size": _MAX_TRAITS}}),
        _counting({"match_all": {}}, {"terms": {"field": fields.LANGUAGE, "size": _MAX_LANGUAGES}}),
        _counting(expiring("lte"), {"max": {"field": fields.EXPIRES}}),
        _counting(expiring("gt"), {"min": {"field": fields.EXPIRES}}),
        _counting(has_entry, {"sum": {"field": fields.TIE_BREAKER}}),
        *map(_covered, batches),
    ]
    answers = reader.msearch([(name, each) for each in searches])
    every, traits, by_language, expired, expiring_later, listed, *covered = answers
    last, upcoming = _aggregated(expired).get("value"), _aggregated(expiring_later).get("value")
    digest = (_total(listed), _aggregated(listed).get("value"))
    if before and before.listed_digest == digest:
        addresses = before.listed
    else:
        are_pages = _total(listed) and name != reader.catalogue
        addresses = frozenset(_addresses(reader, name, has_entry) if are_pages else ())
    return Facts(
        markers,
        size=_total(every),
        sites=frozenset(_counts(every)),
        traits=frozenset(_counts(traits)),
        languages=_counts(by_language),
        rules=tuple(
            rule
            for batch, answer in zip(batches, covered, strict=True)
            for rule, bucket in zip(batch, _aggregated(answer).get("buckets", ()), strict=False)
            if bucket["doc_count"]
        ),
        last_expiry=None if last is None else int(last),
        next_expiry=math.inf if upcoming is None else upcoming / 1000,
        listed=addresses,
        listed_digest=digest,
    )


def _counting(query: Json, aggregation: Json | None = None) -> Json:
    body = {"query": query, "size": 0, "track_total_hits": True}
    return body | {"aggs": {"it": aggregation}} if aggregation else body


def _covered(rules: Sequence[Rule]) -> Json:
    clauses = [rule.pages for rule in rules]
    return _counting({"bool": {"should": clauses}}, {"filters": {"filters": clauses}})


def _addresses(reader: IndexReader, name: str, query: Json) -> Iterator[str]:
    body = {"query": query, "size": _LISTED_A_SEARCH, "sort": fields.URL, "stored_fields": "_none_"}
    while True:
        (answer,) = reader.msearch([(name, body)])
        hits = answer["hits"]["hits"]
        yield from (hit["sort"][0] for hit in hits)
        if len(hits) < _LISTED_A_SEARCH:
            return
        body["search_after"] = hits[-1]["sort"]


def _counts(answer: Json) -> dict[str, int]:
    return {bucket["key"]: bucket["doc_count"] for bucket in _aggregated(answer).get("buckets", ())}


def _total(answer: Json) -> int:
    return int(answer["hits"]["total"]["value"])


def _aggregated(answer: Json) -> Json:
    """It is empty if a rebuild has just removed the index."""
    return dict(answer.get("aggregations", {}).get("it", {}))
