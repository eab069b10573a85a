"""From the boxes of the advanced form to a query."""

from collections.abc import Mapping

from otsing.search.limits import BadQuery, Fault
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.search.syntax.tree import Node, Where

_PLACES = {where.value for where in Where} - {Where.ANYWHERE}


def build(form: Mapping[str, str]) -> str:
    """The query for a form, or "" for an empty one.

    Its boxes are `all`, `phrase`, `any` and `none`; `where` (title, text, anchor or url); and
    `site` (one or more), `lang`, `filetype`, `after` and `before`.
    """
    parts = _read(form.get("all", ""))
    if phrase := _terms(form.get("phrase", "").lower()):
        parts.append(tree.Phrase(" ".join(term.text for term in phrase)))
    if either := _terms(form.get("any", "")):
        parts.append(tree.any_of(*either))
    parts += map(tree.Not, _terms(form.get("none", "")))
    place = f"allin{form['where']}: " if parts and form.get("where") in _PLACES else ""
    for name, read in filters.READERS.items():
        if values := form.get(name, "").replace(", ", " ").split():
            parts.append(tree.any_of(*map(read, values)))
    return place + as_typed(tree.all_of(*parts)) if parts else ""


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
