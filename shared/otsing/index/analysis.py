"""From a document's texts to the words, terms and counts that are searched."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from otsing.analysis import forms, variants
from otsing.analysis.memo import Memo
from otsing.analysis.terms import PageAnalyzer, Terms
from otsing.analysis.words import has_unspaced, words
from otsing.index import fields, names
from otsing.index.document import Document
from otsing.index.mapping import END, ONCE, PREFIX_LENGTH, START
from otsing.model.signals import Anchor

# What one word counts for by its place, where a word of the main text counts for 1.
_IN_TITLE = 2
_IN_ENTRY = 2
_IN_OTHER_TEXT = 0.4
_IN_HOST = 0.4
_JOINED = 0.8  # of that, for a token: wifi for Wi-Fi
_LESSER = 0.4  # of that, for a part, a less likely reading, or the word without its accents
_MOST_LESSER = 0.9  # however often it comes, so that it stays below the word itself

# Glossaries, references and price lists name each subject first, with no heading for it.
_OPENER = re.compile(r"^\S{1,100}", re.MULTILINE)
_LEAD_WORDS = 30
_LEAD_HALVED = 5  # the place at which a word counts half as much as the first

# A word is stuffed in if it is this much of a text, or comes this many times in a row.
_STUFFED_SHARE = 0.15
_STUFFED_RUN = 10

_AS_SUFFIX: Memo[float, str] = Memo(lambda count: f"|{int(count * ONCE) or 1}", 10_000)

Weights = Mapping[str, float]


def analyse(document: Document, analyzer: PageAnalyzer) -> tuple[dict[str, Any], str]:
    """The fields that are searched, and the page's `forms.listing`."""
    content, entry = document.content, document.entry
    title, main, other = words(content.title), words(content.main_text), words(content.other_text)
    heading_texts = list(dict.fromkeys(content.headings))
    headings = list(map(words, heading_texts))
    entry_texts = (entry.title, entry.description, entry.category) if entry else ()
    listed = list(map(words, entry_texts))
    host = names.host_words(document.url)
    links = document.signals.anchors if document.signals else ()
    anchors = [words(link.text) for link in links]
    openers = " ".join(_OPENER.findall(content.main_text))

    in_main, in_other = Counter(main), Counter(other)
    stuffed = _stuffed(main, in_main) | _stuffed(other, in_other)
    of_words = _by_place(
        title=title,
        main=in_main,
        other=in_other,
        headings=chain(*headings, *listed[:1]),
        openers=words(openers),
        entry=chain(*listed),
        host=host,
        anchors=zip(anchors, links, strict=True),
        stuffed=stuffed,
    )
    of_tokens = _by_place(
        title=_tokens(content.title, stuffed),
        main=Counter(_tokens(content.main_text, stuffed, main)),
        other=Counter(_tokens(content.other_text, stuffed, other)),
        headings=_tokens("\n".join([*heading_texts, *entry_texts[:1]]), stuffed),
        openers=variants.tokens(openers),
        entry=_tokens("\n".join(entry_texts), stuffed),
        host=variants.tokens(names.host_label(document.url)),
        anchors=((_tokens(link.text, set()), link) for link in links),
        stuffed=set(),
    )
    word_terms = analyzer.words.of(of_words.page) | analyzer.words.of(of_words.headings)
    token_terms = analyzer.tokens.of(of_tokens.page) | analyzer.tokens.of(of_tokens.headings)

    def counted(in_words: Weights, in_tokens: Weights) -> str:
        return _counted((in_words, word_terms, 1), (in_tokens, token_terms, _JOINED))

    main_term = {word: each.main for word, each in word_terms.items()}.__getitem__
    main_terms, other_terms = list(map(main_term, main)), list(map(main_term, other))
    plain = Counter(chain(main_terms, other_terms, map(main_term, chain(title, *listed))))
    lesser = {term for word in of_words.text for term in word_terms[word].lesser}
    for token in of_tokens.text:
        lesser.add(token_terms[token].main)
        lesser.update(token_terms[token].lesser)

    searched = {
        fields.TEXT_WORDS: [" ".join(main), " ".join(other)],
        fields.TITLE_WORDS: _whole([title], stuffed),
        fields.HEADING_WORDS: _whole(headings, stuffed),
        fields.ANCHOR_WORDS: _whole(anchors, set()),
        fields.URL_WORDS: " ".join(names.url_words(document.url)),
        fields.LABEL_WORDS: [" ".join(each) for each in (host, *listed)],
        fields.TERMS: counted(of_words.page, of_tokens.page),
        fields.PLAIN_TERMS: " ".join([f"{term}|{count}" for term, count in plain.items()]),
        # The lesser terms stand apart, so that `allintext:` finds them and proximity does not.
        fields.TEXT_TERMS: [
            " ".join(main_terms),
            " ".join(other_terms),
            " ".join(sorted(lesser - plain.keys())),
        ],
        fields.TITLE_TERMS: counted(of_words.title, of_tokens.title),
        fields.HEADING_TERMS: counted(of_words.headings, of_tokens.headings),
        fields.LEAD_TERMS: counted(_lead_weights(main, stuffed), {}),
        fields.ANCHOR_TERMS: counted(of_words.anchors, of_tokens.anchors),
        fields.PREFIXES: _prefixes(of_words.page),
        fields.VECTOR_SCALE: 1 / (math.hypot(*[1 + math.log(n) for n in plain.values()]) or 1),
    }
    return searched, forms.listing(word_terms, token_terms)


class _Places(NamedTuple):
    """What each of a page's words, or each of its tokens, counts for in each field."""

    page: Weights
    title: Weights
    headings: Weights
    anchors: Weights
    text: Iterable[str]  # all that is in the visible text


def _by_place(
    *,
    title: Iterable[str],
    main: Weights,
    other: Weights,
    headings: Iterable[str],
    openers: Iterable[str],
    entry: Iterable[str],
    host: Iterable[str],
    anchors: Iterable[tuple[Iterable[str], Anchor]],
    stuffed: set[str],
) -> _Places:
    in_title, in_anchors = _once(title, stuffed), _anchor_weights(anchors)
    in_headings = _once(headings, stuffed)
    _add(in_headings, _once(openers, stuffed), 1)
    page = dict(main)
    _add(page, other, _IN_OTHER_TEXT)
    _add(page, in_title, _IN_TITLE)
    _add(page, _once(entry, stuffed), _IN_ENTRY)
    _add(page, _once(host, stuffed), _IN_HOST)
    page |= dict.fromkeys(stuffed, 1 / ONCE)
    _add(page, in_anchors, 1)
    return _Places(page, in_title, in_headings, in_anchors, [*main, *other])


def _tokens(text: str, stuffed: set[str], its_words: Sequence[str] | None = None) -> Iterable[str]:
    """A text's tokens and pairs of characters. Stuffed words count once, and not again in these."""
    found: Iterable[str] = variants.tokens(text)
    if not text.isascii() and has_unspaced(text):
        found = chain(found, variants.character_pairs(its_words or words(text)))
    if not stuffed:
        return found
    counts = Counter(found)
    for token in [each for each in counts if not stuffed.isdisjoint(words(each))]:
        counts[token] = 1
    return counts.elements()


def _stuffed(text: Sequence[str], counts: Counter[str]) -> set[str]:
    """The words that a text repeats beyond all reason. They count for next to nothing."""
    frequent = [(word, count) for word, count in counts.most_common(6) if count >= _STUFFED_RUN]
    joined = " ".join(text) + " "
    return {
        word
        for word, count in frequent
        if count > _STUFFED_SHARE * len(text) or f"{word} " * _STUFFED_RUN in joined
    }


def _once(found: Iterable[str], stuffed: set[str]) -> dict[str, float]:
    return {word: 1 / ONCE if word in stuffed else 1 for word in found}


def _lead_weights(main: Sequence[str], stuffed: set[str]) -> Weights:
    """A text mostly names its subject at once. Each word counts by its first place."""
    backwards = reversed(list(enumerate(main[:_LEAD_WORDS])))
    return {word: 1 / (1 + at / _LEAD_HALVED) for at, word in backwards if word not in stuffed}


def _anchor_weights(anchors: Iterable[tuple[Iterable[str], Anchor]]) -> Weights:
    """Each other site is a vote for a word. All of the page's own site is one vote at most."""
    sites: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for said, link in anchors:
        for word in dict.fromkeys(said):
            sites[word] = max(sites[word], link.sites)
            texts[word] += link.sites > 0
            inside[word] += link.inside
    # Two different link texts may be one site's, so further ones add less and less.
    return {
        word: sites[word] + math.log10(texts[word] or 1) + inside[word] / (inside[word] + 1)
        for word in sites
    }


def _add(total: dict[str, float], weights: Weights, factor: float) -> None:
    for word, weight in weights.items():
        total[word] = total.get(word, 0) + weight * factor


def _counted(*groups: tuple[Weights, Mapping[str, Terms], float]) -> str:
    """Words and tokens as their terms, each with its whole count: `katus@et|30 plekk@et|10`."""
    counts: dict[str, float] = {}
    lesser: dict[str, float] = {}
    for weights, terms, factor in groups:
        for written, weight in weights.items():
            main, others = terms[written]
            counts[main] = counts.get(main, 0) + weight * factor
            for term in others:
                lesser[term] = lesser.get(term, 0) + weight
    counts.pop("", None)
    for term, weight in lesser.items():
        counts[term] = counts.get(term, 0) + min(weight * _LESSER, _MOST_LESSER)
    return _written(counts)


def _prefixes(weights: Weights) -> str:
    counts: dict[str, float] = {}
    for word, weight in weights.items():
        counts[word[:PREFIX_LENGTH]] = counts.get(word[:PREFIX_LENGTH], 0) + weight
    return _written(counts)


def _written(counts: Weights) -> str:
    return " ".join(map(operator.add, counts, _AS_SUFFIX.each(counts.values())))


def _whole(texts: Iterable[list[str]], stuffed: set[str]) -> list[str]:
    marked = ((START, *text, END) if stuffed.isdisjoint(text) else text for text in texts if text)
    return list(map(" ".join, marked))
