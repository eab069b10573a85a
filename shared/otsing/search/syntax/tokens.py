"""Cutting a typed query into brackets, operators, filters, phrases and runs of other text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from otsing.analysis.variants import OPERATOR
from otsing.analysis.words import INVISIBLE
from otsing.search.limits import MAX_CHARACTERS, BadQuery, Fault
from otsing.search.syntax import filters
from otsing.search.syntax.tree import Filter, Where


class Keyword(Enum):
    OPEN = auto()
    CLOSE = auto()
    AND = auto()
    OR = auto()
    NOT = auto()


@dataclass(frozen=True)
class Place:
    """An operator such as intitle:, which holds for one operand, or allintitle:, for the rest."""

    where: Where
    for_the_rest: bool


@dataclass(frozen=True)
class Text:
    text: str
    quoted: bool = False


Token = Keyword | Place | Text | Filter

_KEYWORDS = {
    "(": Keyword.OPEN,
    ")": Keyword.CLOSE,
    "AND": Keyword.AND,
    "OR": Keyword.OR,
    "NOT": Keyword.NOT,
}
QUOTES = re.compile("[“”„‟«»″＂]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_LETTERS = {"o~": "õ", 'a"': "ä", 'o"': "ö", 'u"': "ü"}
_SPELT_OUT = re.compile("|".join(_LETTERS), re.IGNORECASE)

_NEXT = re.compile(
    rf"""
      (?P<mark> [()] | (?:AND|OR|NOT)(?=[\s()]|$) | NOT(?=") )
    | (?<![^\s(:]) {OPERATOR.pattern} (?=[\s)]|$)  # ->> is no exclusion
    | (?P<minus> [-−–](?=[^\s)−–-]) )
    | (?ai: (?P<all>all)? in (?P<where>title|text|anchor|url) ) :
    | (?P<filter> (?ai:{"|".join(filters.READERS)}) ) : (?P<gap>\s*)
      (?P<value> (?: [^\s()] | (?<=[^\s:])\([^\s()]*\) )* )
    | (?P<quote> " )
    | [^\s()]+ (?:\(\*\))?
    """,
    re.VERBOSE,
)
_CLOSING = re.compile(r'"(?=[\s)]|$)')
_CLOSING_BEFORE_PUNCTUATION = re.compile(r'"(?![\w"])')
_OPENING = re.compile(r'\s"\S')
_BEFORE_PATH = re.compile(r"^(\w+://)?[^/]*")
_CAPITAL_OPERATOR = re.compile(r"(?<!\S)(AND|OR|NOT)(?!\S)")


def tokens(query: str, *, unquote: bool = False) -> Iterator[Token]:
    """With `unquote`, a phrase with a capital operator in it is read as a group in brackets."""
    if len(query) > MAX_CHARACTERS:
        raise BadQuery(Fault.TOO_LONG)
    query = _UNPRINTABLE.sub(" ", QUOTES.sub('"', _INVISIBLE.sub("", query)))
    query, position = unicodedata.normalize("NFC", query), 0
    while found := _NEXT.search(query, position):
        position = found.end()
        if found["quote"]:
            end = _end_of_phrase(query, position)
            phrase, position = with_letters(query[position:end]), end + 1
            if unquote and _CAPITAL_OPERATOR.search(phrase):
                yield from (Keyword.OPEN, *tokens(phrase), Keyword.CLOSE)
            else:
                yield Text(phrase, quoted=True)
        elif found["filter"]:
            token, position = _filter(found)
            yield token
        else:
            yield _plain(found)


def with_letters(text: str) -> str:
    """The text with o~, a", o" and u" as the letters that they stand for."""
    return _SPELT_OUT.sub(lambda found: _LETTERS[found[0].lower()], text)


def _plain(found: re.Match[str]) -> Token:
    if found["where"]:
        return Place(Where(found["where"].lower()), for_the_rest=bool(found["all"]))
    if found["minus"]:
        return Keyword.NOT
    return _KEYWORDS[found["mark"]] if found["mark"] else Text(with_letters(found[0]))


def _filter(found: re.Match[str]) -> tuple[Token, int]:
    """A filter and where it ends. Prose such as "read before: this" has none, only a word."""
    name, value = found["filter"].lower(), found["value"].rstrip(",;")
    if not value or value in _KEYWORDS:
        return Text(""), found.start("value")
    value = value.strip('"') if value.startswith('"') else value
    value = _BEFORE_PATH.sub(lambda host: with_letters(host[0]), value)
    try:
        return filters.READERS[name](value), found.end()
    except BadQuery:
        if found["gap"]:
            return Text(name), found.start("value")
        raise


def _end_of_phrase(query: str, start: int) -> int:
    closing = _CLOSING.search(query, start)
    end = closing.start() if closing else len(query)
    # As in `"punane maja", "katus"`: with no better quote to end it, this one is no umlaut.
    sloppy = _CLOSING_BEFORE_PUNCTUATION.search(query, start, end)
    if sloppy and sloppy.end() < end and (not closing or _OPENING.search(query, sloppy.end(), end)):
        return sloppy.start()
    return end
