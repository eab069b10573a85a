"""One word in one language: the base forms that it may have, and the parts of a compound."""

from functools import cache, lru_cache

import Stemmer
from simplemma.strategies import DefaultStrategy

from otsing.analysis.dictionaries import dictionary
from otsing.analysis.languages import Language, Rules
from otsing.analysis.words import fold

_MIN_BASE = 3  # letters left when an ending is taken off, and in each part of a compound
_SURE_PART = 5  # letters


class _Dictionaries:
    get_dictionary = staticmethod(dictionary)


_GUESSER = DefaultStrategy(dictionary_factory=_Dictionaries())


@lru_cache(maxsize=50_000)
def listed(word: str, code: str) -> str | None:
    """A folded word's lemma, if the dictionary has the word."""
    lemma = dictionary(code).get(word)
    return _one_word(lemma) if lemma else None


def bases(word: str, language: Language) -> list[str]:
    """What a word has in common with its other forms, the likeliest first.

    There can be several, since a dictionary gives one reading of a form that has two.
    """
    lemma = _lemma(word, language)
    if language.stemmer:
        found = _stemmer(language.stemmer).stemWords([lemma, word])
    else:
        # A form that is no longer than its lemma may well be a lemma of its own.
        itself = [word] if len(word) <= len(lemma) else []
        found = [lemma, *itself, *_by_endings(word, language)]
    return list(dict.fromkeys(base or word for base in found))


def stem(word: str, language: Language) -> str:
    """The one of a word's `bases` that needs no dictionary."""
    return (language.stemmer and _stemmer(language.stemmer).stemWord(word)) or word


def parts(lemma: str, language: Language) -> list[str]:
    """The lemmas of a compound's parts, or none if it is a simple word."""
    if not language.compounds:
        return []
    cuts = range(2, len(lemma) - _MIN_BASE + 1)
    unexplained = []
    # The most even cut is the likeliest: short words turn up inside long ones by chance.
    for cut in sorted(cuts, key=lambda at: abs(2 * at - len(lemma))):
        first, last = lemma[:cut], lemma[cut:]
        if not (tail := _last_part(last, language)):
            continue
        head = listed(first, language.code)
        if head and len(first) >= _MIN_BASE and (head == first or len(lemma) >= _SURE_PART + 3):
            return [head, tail, *parts(first, language), *parts(last, language)]
        if len(last) >= _SURE_PART and tail == last:
            unexplained.append(last)
    return [max(unexplained, key=len)] if unexplained else []


def _last_part(last: str, language: Language) -> str | None:
    """A short ending of a word is taken for a part only if it is a lemma and no suffix."""
    lemma = listed(last, language.code)
    if last in language.suffixes or (len(last) < _SURE_PART and lemma != last):
        return None
    return lemma


def _lemma(word: str, language: Language) -> str:
    lemma = listed(word, language.code)
    if not lemma and language.guessed:
        lemma = _one_word(_GUESSER.get_lemma(word, language.code) or word)
    return lemma or word


def _one_word(lemma: str) -> str | None:
    return fold(lemma) if lemma.isalpha() else None


def _by_endings(word: str, language: Language) -> list[str]:
    """Other readings, found by taking an ending off and then asking the dictionary."""
    lemma = listed(word, language.code)
    if lemma == word:
        return []
    shorter = _rewritten(word, language.endings)
    found = [each for form in shorter if (each := listed(form, language.code))]
    if lemma is None and not found:  # a name or a new word
        stems = [word, *shorter]
        found = stems + [each for stem in stems for each in _rewritten(stem, language.stem_endings)]
    return found


def _rewritten(word: str, rules: Rules) -> list[str]:
    return [
        word.removesuffix(ending) + instead
        for ending, instead in rules
        if word.endswith(ending) and len(word) - len(ending) >= _MIN_BASE
    ]


@cache
def _stemmer(name: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(name, 0)
