"""One word in one language: the base forms that it may have, and the parts of a compound."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import Stemmer

from otsing.analysis import dictionaries
from otsing.analysis.compounds import Splitter
from otsing.analysis.dictionaries import Dictionary
from otsing.analysis.languages import LANGUAGES, MIN_BASE, Language, rewritten


class Forms(NamedTuple):
    # What a word has in common with its other forms, the likeliest first. There can be several,
    # since a dictionary gives one reading of a form that has two.
    bases: list[str]
    parts: list[str]  # the base forms of a compound's parts, its first and its last part first


class Morphology:
    """Every word that it takes and gives is folded. Without a dictionary, it only stems."""

    def __init__(self, language: Language, dictionary: Dictionary | None) -> None:
        self.language, self.code = language, language.code
        self.dictionary = dictionary
        # A word's lemma, if the dictionary has the word.
        self.listed: Callable[[str], str | None] = dictionary.lemma if dictionary else _unlisted
        self._splitter = Splitter(language, self.listed) if language.compounding else None
        # With its cache off, a stemmer can be shared by threads, since it holds the GIL.
        self._stemmer = Stemmer.Stemmer(language.stemmer, 0) if language.stemmer else None

    def stem(self, word: str) -> str:
        """The base form that needs no dictionary. A query's word always has it among its terms."""
        if self._stemmer:
            return self._stemmer.stemWord(word) or word
        if not self.language.inflections:
            return word
        stems = (word.removesuffix(ending) for ending in self.language.inflections)
        return min((each for each in stems if len(each) >= MIN_BASE), key=len, default=word)

    def analyse(self, word: str) -> Forms:
        lemma = self._lemma(word)
        if self.language.endings:
            # A form that is no longer than its lemma may well be a lemma of its own.
            itself = [word] if len(word) <= len(lemma) else []
            bases = [lemma, *itself, *self._by_endings(word)]
        else:
            bases = [self.stem(lemma)] if lemma == word else [self.stem(lemma), self.stem(word)]
            if self.dictionary and self.language.capitalises_nouns:
                bases += map(self.stem, self.dictionary.lemmas(word)[1:])
            if self.language.clitics and not self.listed(word):
                hosts = rewritten(word, self.language.clitics)
                bases += [self.stem(self._lemma(host)) for host in hosts]
        parts = self._splitter.parts(lemma) if self._splitter else []
        return Forms(bases, list(map(self.stem, parts)))

    def _lemma(self, word: str) -> str:
        return self.listed(word) or (self._splitter.guess_lemma(word) if self._splitter else word)

    def _by_endings(self, word: str) -> list[str]:
        """Other readings, found by taking an ending off and then asking the dictionary."""
        lemma = self.listed(word)
        if lemma == word:
            return []
        shorter = rewritten(word, self.language.endings)
        found = [each for form in shorter if (each := self.listed(form))]
        if lemma is None and not found:  # a name or a new word
            stems = [word, *shorter]
            rules = self.language.stem_endings
            found = stems + [each for stem in stems for each in rewritten(stem, rules)]
        return found


@lru_cache(maxsize=4 * len(LANGUAGES))
def of(code: str, dictionary: Dictionary | None) -> Morphology:
    """Shared, so that what it remembers serves every page and query."""
    return Morphology(LANGUAGES[code], dictionary)


@cache
def shipped(code: str) -> Morphology:
    return of(code, dictionaries.shipped(code))


def _unlisted(word: str) -> str | None:
    return None
