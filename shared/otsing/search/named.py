"""The page that a query plainly names although it lacks one of the words.

`1.9.3 release notes` means the page titled "1.9.3", whether or not that says "notes".
"""

from dataclasses import replace

from otsing.analysis.query import query_words
from otsing.index import fields
from otsing.index.mapping import END, START
from otsing.index.view import IndexView
from otsing.search.criteria import Criteria, narrowing_parts
from otsing.search.hits import Hit, Tier, hits_in, reading
from otsing.search.ranking import matching
from otsing.search.ranking.clauses import Clause, as_typed, either
from otsing.search.ranking.query import RankedQuery
from otsing.search.steps import Steps, ask
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Term, Where, Word

_TERMS = range(2, 7)
_ONE_WORD_MARGIN = 1.5


def has_identifier(criteria: Criteria) -> bool:
    return len(criteria.terms) in _TERMS and any(map(_is_identifier, criteria.terms))


def margin(criteria: Criteria) -> float:
    """How many times the best full match's score the page needs.

    A number names it so plainly that it need only do as well word for word. One word hardly does.
    """
    if has_identifier(criteria):
        return 1 - 1 / len(criteria.terms)
    return _ONE_WORD_MARGIN if len(criteria.words) == 2 else 1


def find(view: IndexView, criteria: Criteria, query: RankedQuery) -> Steps[list[Hit]]:
    """The best such page, if there is one. Its `probes` are the words that it has."""
    terms = [part for part in tree.conjuncts(criteria.node) if isinstance(part, Term)]
    if criteria.needed is not None or len(terms) not in _TERMS or (*terms,) != criteria.terms:
        return []
    clauses = {term: matching.term(term, criteria.analyzer) for term in terms}
    ways = [
        {
            "bool": {
                "filter": [_titled(rest, criteria), *map(clauses.get, rest)],
                "must_not": clauses[lacking],
            }
        }
        for lacking in terms
        if isinstance(lacking, Word) and not _is_identifier(lacking)
        if (rest := [x for x in terms if x != lacking])
    ]
    if not ways:
        return []
    narrowing = [
        matching.matching(x, criteria.analyzer) for x in narrowing_parts(query.criteria.node)
    ]
    probes = [{"bool": {"filter": clauses[x], "_name": x.text}} for x in clauses]
    pages = {"bool": {"filter": [either(ways), *narrowing], "should": probes}}
    body = {"query": query.scoring.of(pages), "size": 1, "track_total_hits": False}
    answers = yield from ask({"named": (view.pages, body | reading(displays=True))})
    return [replace(hit, tier=Tier.NAMED) for hit in hits_in(answers["named"])]


def _titled(terms: list[Term], criteria: Criteria) -> Clause:
    """The title has the query's number or code, or else is just these words."""
    if identifiers := list(filter(_is_identifier, terms)):
        in_title = (replace(term, where=Where.TITLE) for term in identifiers)
        return matching.matching(tree.all_of(*in_title), criteria.analyzer)
    said = [word for term in terms for word in query_words(term.text)]
    return as_typed(fields.TITLE_WORDS, [START, *said, END])


def _is_identifier(term: Term) -> bool:
    return any(map(str.isdigit, term.text))
