"""What a query means, as a typed tree. Every `text` is lower case, composed and not syntax."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum


class Where(StrEnum):
    """The part of a page in which a term is looked for."""

    ANYWHERE = "anywhere"  # title, visible text, incoming link text, host name, catalogue entry
    TITLE = "title"
    TEXT = "text"
    ANCHOR = "anchor"
    URL = "url"


@dataclass(frozen=True)
class Word:
    """One word in any of its forms, or a sign such as `.net` or `->>`.

    A synonym's text may have spaces. It then means those words in a row, each in any form.
    """

    text: str
    where: Where = Where.ANYWHERE
    written: str = field(default="", compare=False)  # as typed, with its case and a sign before it
    typed: str = field(default="", compare=False)  # the same, with any clitic: miller's
    is_unfinished: bool = False  # it also stands for the words that begin so


@dataclass(frozen=True)
class Phrase:
    """One or more words, parted by single spaces, in this order and in the typed forms only."""

    text: str
    where: Where = Where.ANYWHERE
    # As typed if punctuation joins the words, and "" if it is quoted. Wi-Fi also finds wifi.
    written: str = field(default="", compare=False)
    typed: str = field(default="", compare=False)  # as in `Word`
    is_unfinished: bool = False  # its last word may go on


@dataclass(frozen=True)
class Prefix:
    """Any word that starts so."""

    text: str
    where: Where = Where.ANYWHERE


@dataclass(frozen=True)
class Site:
    """A domain and its subdomains."""

    domain: str  # ASCII, without a port
    path: str = ""  # if given, a kept URL's path and query must start so, as in "/docs"
    port: int | None = None  # if given, only this one


@dataclass(frozen=True)
class ExactHost:
    """One host, without its subdomains and its twin with or without www."""

    host: str  # ASCII, with its port unless that is the usual one


@dataclass(frozen=True)
class InLanguage:
    code: str  # a primary subtag, such as "et"


@dataclass(frozen=True)
class FileType:
    name: str  # as in Content.filetype


@dataclass(frozen=True)
class After:
    day: date  # changed on this day (UTC) or later


@dataclass(frozen=True)
class Before:
    day: date  # changed before this day began


@dataclass(frozen=True)
class PublishedAfter:
    day: date  # as After, by the page's own date, or its last change if it gives none


@dataclass(frozen=True)
class PublishedBefore:
    day: date


@dataclass(frozen=True)
class HasField:
    """A value of one of the site's own fields. A parameter says this, and no query can."""

    name: str
    key: str | None = None  # see `field_values.key`; with neither this nor a range, any value
    start: float | None = None  # a number or a date is this or more
    end: float | None = None  # and below this


@dataclass(frozen=True)
class And:
    parts: tuple["Node", ...]  # in the typed order; none at all is every page


@dataclass(frozen=True)
class Or:
    parts: tuple["Node", ...]  # two or more; any of them may be a Not or a filter


@dataclass(frozen=True)
class Not:
    part: "Node"


Term = Word | Phrase | Prefix
Filter = (
    Site
    | ExactHost
    | InLanguage
    | FileType
    | After
    | Before
    | PublishedAfter
    | PublishedBefore
    | HasField
)
Node = Term | Filter | And | Or | Not


def all_of(*parts: Node) -> Node:
    flat = [each for part in parts for each in (part.parts if isinstance(part, And) else [part])]
    return _joined(And, flat)


def any_of(*parts: Node) -> Node:
    flat = [each for part in parts for each in (part.parts if isinstance(part, Or) else [part])]
    return _joined(Or, flat)


def negation(part: Node) -> Node:
    return part.part if isinstance(part, Not) else Not(part)


def _joined(kind: type[And] | type[Or], parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


def conjuncts(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, And) else (node,)


def is_filter(node: Node) -> bool:
    """Whether it has no term, wanted or not."""
    return not any(isinstance(leaf, Term) for leaf, _ in leaves(node))


def sites(node: Node) -> list[Site | ExactHost]:
    """The filters that narrow a query to some sites."""
    return [leaf for leaf, wanted in leaves(node) if wanted and isinstance(leaf, Site | ExactHost)]


def leaves(node: Node, wanted: bool = True) -> Iterator[tuple[Term | Filter, bool]]:
    """Each term and filter in the typed order, and whether it is wanted rather than excluded."""
    match node:
        case And(parts) | Or(parts):
            for part in parts:
                yield from leaves(part, wanted)
        case Not(part):
            yield from leaves(part, not wanted)
        case _:
            yield node, wanted


def wanted_terms(node: Node) -> list[Term]:
    return [leaf for leaf, wanted in leaves(node) if wanted and isinstance(leaf, Term)]
