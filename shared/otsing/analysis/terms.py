"""Terms: what the index holds for a word, so that its inflected forms find it.

A key is a base form and its language, as `katus@et`. A page's word gets the keys of the page's
language. A query's word gets those of every language, so nobody has to say which one it is in,
and Estonian rules never join two English words.
"""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

from otsing.analysis import morphology
from otsing.analysis.languages import LANGUAGES, Language

_MIN_FOREIGN = 4  # letters; a shorter word is in some dictionary or other by chance
_MAX_INFLECTED = 40  # letters


class Terms(NamedTuple):
    main: str
    lesser: tuple[str, ...] = ()  # of less likely readings, and of a compound's parts


def of_page(word: str, code: str | None) -> Terms:
    """The keys of a folded word on a page in that language."""
    if not (possible := _written_in(word)):
        return Terms(word)
    own, *others = sorted(possible, key=lambda each: each.code != code)
    if code and code not in LANGUAGES:  # a dictionary would know such a word only by chance
        return Terms(f"{morphology.stem(word, own)}@{own.code}")
    readers = [own]
    if len(word) >= _MIN_FOREIGN and not morphology.listed(word, own.code):
        # Pages mix languages, so a word that only another one knows is read as that first.
        readers[:0] = [each for each in others if morphology.listed(word, each.code)][:1]
    found = []
    for language in readers:
        bases = morphology.bases(word, language)
        found += _tagged([*bases, *morphology.parts(bases[0], language)], language)
    main, *lesser = dict.fromkeys(found)
    return Terms(main, tuple(lesser))


@lru_cache(maxsize=10_000)
def of_query(word: str) -> tuple[str, ...]:
    """The keys by which a folded word finds pages."""
    found = []
    for language in _written_in(word):
        # With no stemmer to do it, the word stands for itself too: it may be a lemma.
        itself = [] if language.stemmer else [word]
        found += _tagged([*morphology.bases(word, language), *itself], language)
    return tuple(dict.fromkeys(found)) or (word,)


@lru_cache(maxsize=10_000)
def of_parts(word: str) -> tuple[str, ...]:
    """One key for each part of a query's compound."""
    found = []
    for language in _written_in(word):
        if language.compounds:
            lemma = morphology.bases(word, language)[0]
            found += _tagged(morphology.parts(lemma, language), language)
    return tuple(dict.fromkeys(found))


def _tagged(bases: list[str], language: Language) -> list[str]:
    return [f"{each}@{language.code}" for each in bases]


def _written_in(word: str) -> list[Language]:
    """The languages that could inflect this word."""
    if not word.isalpha() or not 1 < len(word) <= _MAX_INFLECTED:
        return []
    script = unicodedata.name(word[0], "").partition(" ")[0]
    return [language for language in LANGUAGES.values() if language.script == script]
