"""From a tree back to a query, which parses to the same tree."""

from otsing.search.syntax.tree import (
    After,
    And,
    Before,
    FileType,
    Filter,
    Language,
    Node,
    Not,
    Or,
    Phrase,
    Prefix,
    PublishedAfter,
    PublishedBefore,
    Site,
    Term,
    Where,
)


def spelt_out(node: Node) -> str:
    """With every operator shown: `katus AND (plekk OR kivi) AND NOT puit`."""
    return _written(node, " AND ", "NOT ")


def as_typed(node: Node) -> str:
    """As a person would type it: `katus (plekk OR kivi) -puit`."""
    return _written(node, " ", "-")


def _written(node: Node, both: str, without: str) -> str:
    def operand(part: Node) -> str:
        text = _written(part, both, without)
        return f"({text})" if isinstance(part, And | Or) else text

    match node:
        case And(parts):
            return both.join(map(operand, parts))
        case Or(parts):
            return " OR ".join(map(operand, parts))
        case Not(part):
            return without + operand(part)
    return _term(node) if isinstance(node, Term) else _filter(node)


def _term(term: Term) -> str:
    place = "" if term.where is Where.ANYWHERE else f"in{term.where}:"
    if isinstance(term, Phrase):
        return f'{place}"{term.text}"'
    return place + term.text + ("*" if isinstance(term, Prefix) else "")


def _filter(node: Filter) -> str:
    match node:
        case Site(domain, path, port):
            return f"site:{domain}{f':{port}' if port is not None else ''}{path}"
        case Language(code):
            return f"lang:{code}"
        case FileType(name):
            return f"filetype:{name}"
        case After(day):
            return f"after:{day}"
        case Before(day):
            return f"before:{day}"
        case PublishedAfter(day):
            return f"published_after:{day}"
        case PublishedBefore(day):
            return f"published_before:{day}"
