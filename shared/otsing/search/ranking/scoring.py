"""What a score is made of: clauses that add to it, and factors that multiply the sum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from otsing.index.index import PageIndex
from otsing.search.answer import Reason
from otsing.search.ranking.clauses import Clause


class Reranker(Protocol):
    def prepare(self, text: str) -> None:
        """Begins any slow work on a query's words, to be done while OpenSearch ranks."""

    def __call__(
        self, index: PageIndex, text: str, best: Sequence[tuple[str, float]]
    ) -> Mapping[str, Reason]:
        """What to add to each score, by URL, given the URLs and scores of the best matches.

        An addition is never negative, so the matches that it was not given stay below.
        """


class Signal(StrEnum):
    WORDS = "words"
    TITLE = "title"
    HEADINGS = "headings"
    LEAD = "first words"
    ANCHORS = "anchor text"
    URL = "address"
    EXACT = "typed form"
    PROXIMITY = "proximity"
    PASSAGE = "passage"
    WHOLE = "whole query"
    COMPOUNDS = "parts of compounds"
    PREFIXES = "similar words"
    NAME = "site name"
    SYNONYMS = "synonyms"
    LINKS = "links"
    LENGTH = "length"
    FIRST_PHASE = "first phase"
    LANGUAGE = "language"
    RECENCY = "recency"
    DUPLICATE = "duplicate"
    PIN = "pin"


@dataclass(frozen=True)
class Addend:
    signal: Signal
    about: str  # the words of the query that it is for
    clause: Clause


@dataclass(frozen=True)
class Scoring:
    addends: list[Addend] = field(default_factory=list)
    factor: tuple[Signal, list[Clause]] | None = None  # functions, whose sum multiplies the score
    is_unranked: bool = False  # the boolean model's
