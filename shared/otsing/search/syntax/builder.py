"""Between a query and the boxes of the advanced form.

The boxes are `all`, `phrase`, `any` and `none`; `where` (title, text, anchor or url); `site` (one
or more), `lang`, `filetype`, `after` and `before`; and `rest`, for query syntax that fits no other.
The two dates go by the date that a result shows.
"""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from otsing.search.limits import BadQuery, Fault
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.search.syntax.tokens import QUOTES, with_letters
from otsing.search.syntax.tree import Node, Where

_FILTERS: dict[type, str] = {
    tree.Site: "site",
    tree.InLanguage: "lang",
    tree.FileType: "filetype",
    tree.PublishedAfter: "after",
    tree.PublishedBefore: "before",
}
BOXES = ("all", "phrase", "any", "none", "where", *_FILTERS.values(), "rest")

_READERS = filters.READERS | {
    box: filters.READERS[f"published_{box}"] for box in ("after", "before")
}
_PLACES = {where.value for where in Where} - {Where.ANYWHERE}
_OPERATOR = re.compile(r"""(?<![^\s(])(?:AND|OR|NOT)(?![^\s()"])""")
_IN_QUOTES = re.compile(r'(?<!\w)"(.*?)"(?![\w"])')
_BETWEEN_VALUES = re.compile(r"[\s,;]+")


def build(form: Mapping[str, str]) -> str:
    """The query for a form, or "" for an empty one."""
    parts = _read(_as_words(form.get("all", ""), joined_by="AND"))
    quoted = _quoted(form.get("phrase", ""))
    parts += (phrase := _read(quoted))
    if either := _terms(_as_words(form.get("any", ""), joined_by="OR")):
        parts.append(tree.any_of(*either))
    excluded = _terms(_as_words(form.get("none", ""), joined_by="OR"))
    parts += (tree.Not(type(term)(term.text, term.where)) for term in excluded)
    place = f"allin{form['where']}: " if parts and form.get("where") in _PLACES else ""
    for name in _FILTERS.values():
        if chosen := filters_in(form, name):
            parts.append(tree.any_of(*chosen))
    # `rest` comes first, since an operator such as allintitle: holds for all that follows it.
    pieces = [as_typed(each) for each in _read(form.get("rest", ""))]
    if parts:
        typed = as_typed(tree.all_of(*parts))
        # The phrase keeps its punctuation, of which the tree has none.
        pieces.append(place + (typed.replace(as_typed(phrase[0]), quoted, 1) if phrase else typed))
    return " ".join(pieces)


def filters_in(form: Mapping[str, str], box: str) -> list[tree.Filter]:
    values = _BETWEEN_VALUES.split(form.get(box, ""))
    return [_READERS[box](value) for value in values if value]


def boxes(query: str) -> dict[str, str]:
    """The form from which `build` makes a query of the same meaning."""
    with suppress(BadQuery):
        node = parse(query)
        form = _distributed(node)
        if Counter(tree.conjuncts(parse(build(form)))) == Counter(tree.conjuncts(node)):
            return form
    return {"rest": query.strip()}


def _distributed(node: Node) -> dict[str, str]:
    places = {leaf.where for leaf, _ in tree.leaves(node) if isinstance(leaf, tree.Term)}
    where = places.pop() if len(places) == 1 else Where.ANYWHERE
    form = {"where": where.value} if where is not Where.ANYWHERE else {}
    for part in tree.conjuncts(node):
        box, text = _box_for(part, where, form) or ("rest", as_typed(part))
        form[box] = f"{form.get(box, '')} {text}".strip()
    return form


def _box_for(part: Node, where: Where, form: Mapping[str, str]) -> tuple[str, str] | None:
    """The box that can hold a part of a query beside what `form` has, and the text for it."""

    def term(node: Node) -> str:
        if isinstance(node, tree.Term) and node.where is where:
            return as_typed(replace(node, where=Where.ANYWHERE))
        return ""

    def value(node: Node) -> str:
        text = as_typed(node).partition(":")[2]
        return "" if _BETWEEN_VALUES.search(text) else text

    match part:
        # Words joined by punctuation also find their variants, which a quoted phrase does not.
        case tree.Phrase(text, written="") if term(part) and "phrase" not in form:
            return "phrase", text
        case tree.Word() | tree.Phrase() | tree.Prefix() if term(part):
            return "all", term(part)
        case tree.Not(tree.Phrase(written=written)) if written:
            return None
        case tree.Not(excluded) if term(excluded):
            return "none", term(excluded)
        case tree.Or(choices) if all(map(term, choices)) and "any" not in form:
            return "any", " ".join(map(term, choices))
    choices = part.parts if isinstance(part, tree.Or) else (part,)
    is_sites = all(isinstance(each, tree.Site) for each in choices)
    box = "site" if is_sites else _FILTERS.get(type(part))
    if box and box not in form and all(map(value, choices)):
        return box, ", ".join(map(value, choices))
    return None


def _as_words(box: str, joined_by: str) -> str:
    """A box says how its words are joined, so any other operator in it is one of the words."""
    return _OPERATOR.sub(lambda found: found[0] if found[0] == joined_by else found[0].lower(), box)


def _quoted(box: str) -> str:
    """The whole box as one phrase, in which nothing is syntax."""
    text = with_letters(_IN_QUOTES.sub(r"\1", QUOTES.sub('"', box.lower())))
    return '"{}"'.format(" ".join(text.replace('"', " ").split()))


def _read(box: str) -> list[Node]:
    try:
        return [parse(box)]
    except BadQuery as error:
        if error.code is Fault.EMPTY_QUERY:
            return []
        raise


def _terms(box: str) -> list[tree.Term]:
    """The words and quoted phrases in a box which itself says how they are joined."""
    leaves = (leaf for node in _read(box) for leaf, _ in tree.leaves(node))
    return [leaf for leaf in leaves if isinstance(leaf, tree.Term)]
