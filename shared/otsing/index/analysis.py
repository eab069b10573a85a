"""From a document's texts to the words, keys and counts that are searched."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from otsing.analysis import forms, vocabulary
from otsing.analysis.memo import Memo
from otsing.analysis.terms import Terms
from otsing.analysis.words import words
from otsing.index import fields, names
from otsing.index.document import Document
from otsing.index.mapping import END, ONCE, PREFIX_LENGTH, START
from otsing.model.signals import Anchor

# What one word counts for by its place, where a word of the main text counts for 1.
_IN_TITLE = 2
_IN_ENTRY = 2
_IN_OTHER_TEXT = 0.4
_IN_HOST = 0.4
_LESSER = 0.4  # of that, for a compound's part or a less likely reading
_MOST_LESSER = 0.9  # however often it comes, so that it stays below the word itself

_OPENER = re.compile(r"^\S{1,100}", re.MULTILINE)
_LEAD_WORDS = 30
_LEAD_HALVED = 5  # the place at which a word counts half as much as the first

# A word is stuffed in if it is this much of a text, or comes this many times in a row.
_STUFFED_SHARE = 0.15
_STUFFED_RUN = 10

_AS_SUFFIX: Memo[float, str] = Memo(lambda count: f"|{int(count * ONCE) or 1}", 10_000)

Weights = Mapping[str, float]


def analyse(document: Document, language: str | None) -> tuple[dict[str, Any], str]:
    """The fields that are searched, and the list of the page's inflected forms."""
    content, entry = document.content, document.entry
    title, main, other = words(content.title), words(content.main_text), words(content.other_text)
    headings = list(map(words, dict.fromkeys(content.headings)))
    entry_texts = (entry.title, entry.description, entry.category) if entry else ()
    listed = list(map(words, entry_texts))
    host = names.host_words(document.url)
    links = document.signals.anchors if document.signals else ()
    anchors = [words(link.text) for link in links]

    in_main, in_other = Counter(main), Counter(other)
    stuffed = _stuffed(main, in_main) | _stuffed(other, in_other)
    in_title = _once(title, 1, stuffed)
    in_headings = dict(_once(chain(*headings, *listed[:1]), 1, stuffed))
    _add(in_headings, _once(_openers(content.main_text), 1, stuffed), 1)
    in_anchors = _anchor_weights(zip(anchors, links, strict=True))

    weights: dict[str, float] = dict(in_main)
    _add(weights, in_other, _IN_OTHER_TEXT)
    _add(weights, in_title, _IN_TITLE)
    _add(weights, _once(chain(*listed), 1, stuffed), _IN_ENTRY)
    _add(weights, _once(host, 1, stuffed), _IN_HOST)
    weights |= dict.fromkeys(stuffed, 1 / ONCE)
    _add(weights, in_anchors, 1)

    keyed = vocabulary.of(language).of(weights)
    keyed |= vocabulary.of(language).of(in_headings)
    main_key = {word: each.main for word, each in keyed.items()}.__getitem__
    main_keys, other_keys = list(map(main_key, main)), list(map(main_key, other))
    plain = Counter(chain(main_keys, other_keys, map(main_key, chain(title, *listed))))
    lesser = {key for word in chain(in_main, in_other) for key in keyed[word].lesser}

    searched = {
        fields.TEXT_WORDS: [" ".join(main), " ".join(other)],
        fields.TITLE_WORDS: _whole([title], stuffed),
        fields.HEADING_WORDS: _whole(headings, stuffed),
        fields.ANCHOR_WORDS: _whole(anchors, set()),
        fields.URL_WORDS: " ".join(names.url_words(document.url)),
        fields.LABEL_WORDS: [" ".join(each) for each in (host, *listed)],
        fields.TERMS: _counted(weights, keyed),
        fields.PLAIN_TERMS: " ".join([f"{key}|{count}" for key, count in plain.items()]),
        # The lesser keys stand apart, so that `allintext:` finds them and proximity does not.
        fields.TEXT_TERMS: [
            " ".join(main_keys),
            " ".join(other_keys),
            " ".join(sorted(lesser - plain.keys())),
        ],
        fields.TITLE_TERMS: _counted(in_title, keyed),
        fields.HEADING_TERMS: _counted(in_headings, keyed),
        fields.LEAD_TERMS: _counted(_lead_weights(main, stuffed), keyed),
        fields.ANCHOR_TERMS: _counted(in_anchors, keyed),
        fields.PREFIXES: _beginnings(weights),
        fields.VECTOR_SCALE: 1 / (math.hypot(*[1 + math.log(n) for n in plain.values()]) or 1),
    }
    return searched, forms.listing(keyed)


def _stuffed(text: Sequence[str], counts: Counter[str]) -> set[str]:
    """The words that a text repeats beyond all reason. They count for next to nothing."""
    frequent = [(word, count) for word, count in counts.most_common(6) if count >= _STUFFED_RUN]
    joined = " ".join(text) + " "
    return {
        word
        for word, count in frequent
        if count > _STUFFED_SHARE * len(text) or f"{word} " * _STUFFED_RUN in joined
    }


def _once(found: Iterable[str], weight: float, stuffed: set[str]) -> Weights:
    return {word: 1 / ONCE if word in stuffed else weight for word in found}


def _openers(text: str) -> list[str]:
    """Glossaries, references and price lists name each subject first, with no heading for it."""
    return words(" ".join(_OPENER.findall(text)))


def _lead_weights(main: Sequence[str], stuffed: set[str]) -> Weights:
    """A text mostly names its subject at once. Each word counts by its first place."""
    backwards = reversed(list(enumerate(main[:_LEAD_WORDS])))
    return {word: 1 / (1 + at / _LEAD_HALVED) for at, word in backwards if word not in stuffed}


def _anchor_weights(anchors: Iterable[tuple[list[str], Anchor]]) -> Weights:
    """Each other site is a vote for a word. All of the page's own site is one vote at most."""
    sites: Counter[str] = Counter()
    wordings: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for said, link in anchors:
        for word in dict.fromkeys(said):
            sites[word] = max(sites[word], link.sites)
            wordings[word] += link.sites > 0
            inside[word] += link.inside
    # Two wordings may be one site's, so further ones add less and less.
    return {
        word: sites[word] + math.log10(wordings[word] or 1) + inside[word] / (inside[word] + 1)
        for word in sites
    }


def _add(total: dict[str, float], weights: Weights, factor: float) -> None:
    for word, weight in weights.items():
        total[word] = total.get(word, 0) + weight * factor


def _counted(weights: Weights, keyed: Mapping[str, Terms]) -> str:
    """Words as their keys, each with its whole count: `katus@et|30 plekk@et|10`."""
    counts: dict[str, float] = {}
    lesser: dict[str, float] = {}
    for word, weight in weights.items():
        main, others = keyed[word]
        counts[main] = counts.get(main, 0) + weight
        for key in others:
            lesser[key] = min(lesser.get(key, 0) + weight * _LESSER, _MOST_LESSER)
    _add(counts, lesser, 1)
    return _written(counts)


def _beginnings(weights: Weights) -> str:
    counts: dict[str, float] = {}
    for word, weight in weights.items():
        counts[word[:PREFIX_LENGTH]] = counts.get(word[:PREFIX_LENGTH], 0) + weight
    return _written(counts)


def _written(counts: Weights) -> str:
    return " ".join(map(operator.add, counts, _AS_SUFFIX.each(counts.values())))


def _whole(texts: Iterable[list[str]], stuffed: set[str]) -> list[str]:
    marked = ((START, *text, END) if stuffed.isdisjoint(text) else text for text in texts if text)
    return list(map(" ".join, marked))
