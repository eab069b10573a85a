"""The `web` model: BM25F over the whole page, and on top of it what else tells a good answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise

from otsing.analysis import variants
from otsing.analysis.query import QueryAnalyzer, query_words
from otsing.index import fields, names
from otsing.index.mapping import END, PREFIX_LENGTH, START
from otsing.search.ranking.classic import prefixes
from otsing.search.ranking.clauses import any_form, any_term, as_typed, near, worth
from otsing.search.ranking.matching import key_start
from otsing.search.ranking.scoring import Addend, Scoring, Signal
from otsing.search.syntax.tree import Phrase, Prefix, Term, Word

Weights = Mapping[Signal, float]

WEIGHTS: Weights = {
    Signal.WORDS: 1.0,
    Signal.TITLE: 0.2,
    Signal.HEADINGS: 0.3,
    Signal.LEAD: 0.3,
    Signal.ANCHORS: 1.5,
    Signal.URL: 0.15,
    Signal.EXACT: 0.2,
    Signal.PROXIMITY: 0.05,
    Signal.PASSAGE: 0.0,
    Signal.WHOLE: 0.5,
    Signal.COMPOUNDS: 1.0,
    Signal.PREFIXES: 0.6,
    Signal.NAME: 50.0,
    Signal.COMPLETIONS: 1.5,
}
# A few words name a page, as its title does.
SHORT_WEIGHTS: Weights = {**WEIGHTS, Signal.TITLE: 0.35}
# A long page has most of a question's words somewhere, and the page that answers it has them
# together. Links name a page in a word or two, which says little about a whole question.
QUESTION_WEIGHTS: Weights = {**WEIGHTS, Signal.PASSAGE: 0.8, Signal.TITLE: 0.4, Signal.ANCHORS: 0.5}

_PLACES = (
    (Signal.TITLE, fields.TITLE_TERMS),
    (Signal.HEADINGS, fields.HEADING_TERMS),
    (Signal.LEAD, fields.LEAD_TERMS),
    (Signal.ANCHORS, fields.ANCHOR_TERMS),
)
_AS_FINISHED = (0.05, 0.1, 0.2, 0.6, 1)  # by the letters of an unfinished word
_IF_UNLISTED = 0.6
_COMPLETED = 30  # words that a beginning is taken for, in the text
_FUNCTION_WORD = 0.1  # of the weight of a content word
_NEAR = 4  # moves by which two words may differ from a phrase
_IN_PASSAGE = 10  # the same, for any two words of a question
_IN_TITLE = 3  # times the weight of a pair of words in the text
_NAME_BY_TITLE = 0.1  # of the weight of a name: anyone can choose a title, but not a host

# OpenSearch takes 1,024 clauses in all, so only the start of a long query gets every signal.
_MAX_WORDS = 150
_MAX_IN_DETAIL = 24
_MAX_WHOLE = 12
_MAX_IN_PASSAGE = 8  # words, which make 28 pairs


def web(terms: Sequence[Term], analyzer: QueryAnalyzer, weights: Weights = WEIGHTS) -> Scoring:
    typed = [query_words(term.text) for term in terms if not isinstance(term, Prefix)]
    said = [word for each in typed for word in each]
    content = analyzer.content_words(said) or said
    counts = Counter(content)
    addends = prefixes(terms, analyzer)
    last = terms[-1] if terms else None
    start = said[-1] if isinstance(last, Word | Phrase) and last.is_unfinished else None
    for word in list(dict.fromkeys(said))[:_MAX_WORDS]:
        if word != start:
            boost = weights[Signal.WORDS] * (counts[word] or _FUNCTION_WORD)
            addends.append(
                Addend(Signal.WORDS, word, any_form(fields.TERMS, word, analyzer, boost))
            )
    in_detail = content[:_MAX_IN_DETAIL]
    for word in dict.fromkeys(in_detail):
        if word != start:
            addends += _places(word, analyzer, weights)
    if start:
        addends += _unfinished(said, analyzer, weights)
    for pair in dict.fromkeys(pairwise(in_detail)):
        addends += _pair(pair, analyzer, weights[Signal.PROXIMITY])
    if weights[Signal.PASSAGE]:
        addends += _passage(content, analyzer, weights[Signal.PASSAGE])
    addends += _exact_terms(terms, weights[Signal.WORDS])
    if 0 < len(said) <= _MAX_WHOLE:
        addends += _whole(said, analyzer, weights)
    return Scoring([each for each in addends if weights[each.signal]])


def _unfinished(said: list[str], analyzer: QueryAnalyzer, weights: Weights) -> Iterator[Addend]:
    """The last word's completions, and the word as it stands, the more the likelier it is whole."""
    start = said[-1]
    yield Addend(Signal.COMPLETIONS, start, key_start(start, weights[Signal.COMPLETIONS]))
    # They are equally rare here, so a stray fragment does not outweigh the word that it begins.
    in_text = {"value": start[:PREFIX_LENGTH], "rewrite": f"top_terms_blended_freqs_{_COMPLETED}"}
    if len(start) > 1:
        clause = {"prefix": {fields.PREFIXES: in_text | {"boost": weights[Signal.PREFIXES]}}}
        yield Addend(Signal.COMPLETIONS, start, clause)
    share = _AS_FINISHED[min(len(start), len(_AS_FINISHED)) - 1]
    share *= 1 if analyzer.is_listed(start) else _IF_UNLISTED
    terms = analyzer.terms(start)
    for signal, field in ((Signal.WORDS, fields.TERMS), *_PLACES):
        yield Addend(signal, start, any_term(field, terms, share * weights[signal]))


def _places(word: str, analyzer: QueryAnalyzer, weights: Weights) -> Iterator[Addend]:
    for signal, field in _PLACES:
        yield Addend(signal, word, any_form(field, word, analyzer, weights[signal]))
    similar = any_term(fields.PREFIXES, [word[:PREFIX_LENGTH]], weights[Signal.PREFIXES])
    yield Addend(Signal.PREFIXES, word, similar)
    yield Addend(Signal.URL, word, as_typed(fields.URL_WORDS, [word], weights[Signal.URL]))
    exact = [
        as_typed(field, [word], weights[Signal.EXACT])
        for field in (fields.TEXT_WORDS, fields.TITLE_WORDS)
    ]
    yield Addend(Signal.EXACT, word, {"dis_max": {"queries": exact}})
    for part in analyzer.parts(word):
        yield Addend(
            Signal.COMPOUNDS, word, any_term(fields.TERMS, part, weights[Signal.COMPOUNDS])
        )


def _pair(pair: Sequence[str], analyzer: QueryAnalyzer, weight: float) -> Iterator[Addend]:
    about = " ".join(pair)
    yield Addend(Signal.PROXIMITY, about, near(fields.TEXT_TERMS, pair, _NEAR, analyzer, weight))
    yield Addend(Signal.PROXIMITY, about, as_typed(fields.TITLE_WORDS, pair, _IN_TITLE * weight))


def _passage(said: Sequence[str], analyzer: QueryAnalyzer, weight: float) -> Iterator[Addend]:
    """Every pair of words, in either order. The pairs that a word is in share one weight."""
    distinct = list(dict.fromkeys(said))[:_MAX_IN_PASSAGE]
    for pair in combinations(distinct, 2):
        clause = near(fields.TEXT_TERMS, pair, _IN_PASSAGE, analyzer, weight / (len(distinct) - 1))
        yield Addend(Signal.PASSAGE, " ".join(pair), clause)


def _exact_terms(terms: Sequence[Term], weight: float) -> Iterator[Addend]:
    """`--force`, `$PATH` and `miller's` match as words. A page that has just that comes first."""
    for typed in dict.fromkeys(term.typed for term in terms if not isinstance(term, Prefix)):
        if not typed.isalnum() and (exact := variants.exact_term(typed)):
            yield Addend(Signal.EXACT, typed, any_term(fields.TERMS, [exact], weight))


def _whole(said: list[str], analyzer: QueryAnalyzer, weights: Weights) -> Iterator[Addend]:
    about, boost = " ".join(said), weights[Signal.WHOLE]
    lines = (fields.TITLE_WORDS, fields.HEADING_WORDS, fields.ANCHOR_WORDS)
    whole = [as_typed(field, [START, *said, END], boost) for field in lines]
    yield Addend(Signal.WHOLE, about, {"dis_max": {"queries": whole}})
    if len(said) > 1:
        in_own_text = {
            "must": as_typed(fields.TEXT_WORDS, said, boost),
            "filter": near(fields.TEXT_TERMS, said, 0, analyzer),
        }
        within = [as_typed(fields.HEADING_WORDS, said, boost), {"bool": in_own_text}]
        yield Addend(Signal.PROXIMITY, about, {"bool": {"should": within}})
    for kind, share in ((names.HOST, 1), (names.TITLE, _NAME_BY_TITLE)):
        named = {"term": {fields.NAMES: kind + names.name(said)}}
        yield Addend(Signal.NAME, about, worth(share * weights[Signal.NAME], named))
