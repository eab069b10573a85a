"""What a score is made of: clauses that add to it, and factors that multiply the sum."""

from dataclasses import dataclass, field
from enum import StrEnum

from otsing.search.ranking.clauses import Clause


class Signal(StrEnum):
    WORDS = "words"
    TITLE = "title"
    HEADINGS = "headings"
    LEAD = "first words"
    ANCHORS = "anchor text"
    URL = "address"
    EXACT = "typed form"
    PROXIMITY = "proximity"
    WHOLE = "whole query"
    COMPOUNDS = "parts of compounds"
    PREFIXES = "similar words"
    NAME = "site name"
    LINKS = "links"
    LENGTH = "length"


@dataclass(frozen=True)
class Addend:
    signal: Signal
    about: str  # the words of the query that it is for
    clause: Clause


@dataclass(frozen=True)
class Scoring:
    addends: list[Addend] = field(default_factory=list)
    factor: tuple[Signal, list[Clause]] | None = None  # functions, whose sum multiplies the score
