"""One word in one language: the base forms that it may have, and the parts of a compound."""

from functools import cache, lru_cache

import Stemmer  # type: ignore[import-not-found]
from simplemma.strategies import DefaultStrategy

from otsing.languages.dictionaries import dictionary
from otsing.languages.table import Language
from otsing.languages.words import fold

_MIN_BASE = 3  # letters left when an ending is taken off, and in each part of a compound


class _Dictionaries:
    get_dictionary = staticmethod(dictionary)


_GUESSER = DefaultStrategy(dictionary_factory=_Dictionaries())  # type: ignore[arg-type]


@lru_cache(maxsize=50_000)
def listed(word: str, code: str) -> str | None:
    """A folded word's lemma, if the dictionary has the word."""
    lemma = dictionary(code).get(word)
    return _one_word(lemma) if lemma else None


def bases(word: str, language: Language) -> list[str]:
    """What a word has in common with its other forms, the likeliest first.

    There can be several, since a dictionary gives one reading of a form that has two.
    """
    lemma = _lemma(word, language.code)
    found = [lemma, *_without_endings(word, language)]
    if language.stemmer:
        found = _stemmer(language.stemmer).stemWords([*found, word])
    return list(dict.fromkeys(base or word for base in found))


def parts(lemma: str, language: Language) -> list[str]:
    """The lemmas of a compound's parts, or none if it is a simple word."""
    if not language.compounds:
        return []
    code = language.code
    for cut in sorted(
        range(_MIN_BASE, len(lemma) - _MIN_BASE + 1), key=lambda at: abs(2 * at - len(lemma))
    ):
        first, last = lemma[:cut], lemma[cut:]
        if listed(last, code) == last and (head := listed(first, code)):
            return [head, last, *parts(head, language), *parts(last, language)]
    return []


def _lemma(word: str, code: str) -> str:
    return listed(word, code) or _one_word(_GUESSER.get_lemma(word, code) or word) or word


def _one_word(lemma: str) -> str | None:
    return fold(lemma) if lemma.isalpha() else None


def _without_endings(word: str, language: Language) -> list[str]:
    found = []
    for ending, instead in language.endings:
        if word.endswith(ending) and len(word) - len(ending) >= _MIN_BASE:
            found.append(listed(word.removesuffix(ending) + instead, language.code))
    return [each for each in found if each]


@cache
def _stemmer(name: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(name, 0)
