"""What a page must have to match a query, and what it is scored by."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from otsing.analysis.query import QueryAnalyzer, query_words
from otsing.search.ranking import matching
from otsing.search.ranking.clauses import Clause, either
from otsing.search.request import Match
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Node, Term, Word, conjuncts


@dataclass(frozen=True)
class Synonym:
    word: Word  # its text has spaces if it is several words
    stands_for: int  # how many of the query's words


@dataclass(frozen=True)
class Criteria:
    node: Node
    terms: tuple[Term, ...]  # to score; they may include words that `node` no longer asks for
    analyzer: QueryAnalyzer = field(compare=False)  # bound to the query as it was typed
    needed: int | None = None  # how many of `plain_parts(node)` a page must have; None is all
    synonyms: tuple[Synonym, ...] = ()  # to score; `node` has them as alternatives
    is_question: bool = False  # or a long query, as `match=auto` reads it

    @classmethod
    def of(cls, node: Node, match: Match, analyzer: QueryAnalyzer) -> "Criteria":
        criteria = cls(node, tuple(tree.wanted_terms(node)), matching.bound_to(node, analyzer))
        return criteria.needing_any() if match is Match.ANY else criteria

    def needing_any(self) -> "Criteria":
        """Filters and exclusions only narrow: without a phrase, one of the words must be there."""
        return replace(self, needed=0 if self.has_phrase else 1)

    @property
    def has_phrase(self) -> bool:
        return any(map(tree.wanted_terms, binding_parts(self.node)))

    @cached_property
    def words(self) -> list[str]:
        """Those of `terms`, folded."""
        return [word for term in self.terms for word in query_words(term.text)]

    @cached_property
    def content_words(self) -> list[str]:
        return self.analyzer.content_words(self.words)

    @cached_property
    def clause(self) -> Clause:
        """The pages that match."""
        plain, analyzer = plain_parts(self.node), self.analyzer
        if self.needed is None or not plain:
            return matching.matching(self.node, analyzer)
        # With the words as `should` clauses, and not under a filter, OpenSearch can skip by score.
        words = [plain_clause(part, analyzer) for part in plain]
        binding = [matching.matching(part, analyzer) for part in binding_parts(self.node)]
        return {"bool": {"filter": binding, "should": words, "minimum_should_match": self.needed}}


def plain_parts(node: Node) -> list[Node]:
    """The words, and choices between words, that `match=any` and `match=auto` may do without."""
    return [part for part in dict.fromkeys(conjuncts(node)) if _is_plain(part)]


def binding_parts(node: Node) -> list[Node]:
    """The phrases, exclusions and filters, which hold under every `match`."""
    return [part for part in conjuncts(node) if not _is_plain(part)]


def narrowing_parts(node: Node) -> list[Node]:
    """The exclusions and filters."""
    parts = conjuncts(node)
    return [part for part in parts if isinstance(part, tree.Not) or not tree.wanted_terms(part)]


def split_off_filters(node: Node) -> tuple[Node, list[Node]]:
    """A query without its filters, and those. A query of filters alone keeps them."""
    filters = [part for part in conjuncts(node) if tree.is_filter(part)]
    rest = [part for part in conjuncts(node) if part not in filters]
    return (tree.all_of(*rest), filters) if rest and filters else (node, [])


def plain_clause(part: Node, analyzer: QueryAnalyzer) -> Clause:
    return either([matching.term(leaf, analyzer) for leaf in tree.wanted_terms(part)])


def _is_plain(node: Node) -> bool:
    return isinstance(node, Word) or (isinstance(node, tree.Or) and all(map(_is_plain, node.parts)))
