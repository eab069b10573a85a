"""From a tree back to a query, which parses to the same tree."""

import re
from collections.abc import Callable

from otsing.analysis import variants
from otsing.analysis.query import runs
from otsing.search.syntax.tree import (
    After,
    And,
    Before,
    ExactHost,
    FileType,
    Filter,
    HasField,
    InLanguage,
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

_ONLY_JOINTS = re.compile(r"[^\W_][\w.'’/-]*")  # nothing in it is syntax


def spelt_out(node: Node) -> str:
    """With every operator shown: `katus AND (plekk OR kivi) AND NOT "e post"`."""
    return _written(node, " AND ", "NOT ", _term)


def as_typed(node: Node) -> str:
    """As a person would type it: `katus (plekk OR kivi) -e-post`."""
    return _written(node, " ", "-", _typed_term)


def _written(node: Node, both: str, without: str, term: Callable[[Term], str]) -> str:
    def operand(part: Node) -> str:
        text = _written(part, both, without, term)
        return f"({text})" if isinstance(part, And | Or) else text

    match node:
        case And(parts):
            return both.join(map(operand, parts))
        case Or(parts):
            return " OR ".join(map(operand, parts))
        case Not(part):
            return without + operand(part)
    if not isinstance(node, Term):
        return _filter(node)
    return ("" if node.where is Where.ANYWHERE else f"in{node.where}:") + term(node)


def _term(term: Term) -> str:
    # Without its quotes, an operator would run together with a minus before it.
    if isinstance(term, Phrase) or variants.OPERATOR.fullmatch(term.text):
        return f'"{term.text}"'
    return term.text + ("*" if isinstance(term, Prefix) else "")


def _typed_term(term: Term) -> str:
    written = term.written.lower() if isinstance(term, Phrase) else ""
    is_plain = _ONLY_JOINTS.fullmatch(written) and not variants.CLITIC.search(written)
    return written if is_plain and runs(written) == term.text.split() else _term(term)


def _filter(node: Filter) -> str:
    match node:
        case Site(domain, path, port):
            return f"site:{domain}{f':{port}' if port is not None else ''}{path}"
        case ExactHost(host):
            return f"exact_host:{host}"
        case InLanguage(code):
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
        case HasField():
            raise ValueError("The query syntax has no filter by a field.")
