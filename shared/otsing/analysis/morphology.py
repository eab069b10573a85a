"""One word in one language: the base forms that it may have, and the parts of a compound."""

from functools import cache, lru_cache

import Stemmer

from otsing.analysis import dictionaries, function_words
from otsing.analysis.dictionaries import Dictionary
from otsing.analysis.languages import LANGUAGES, Language, Rules
from otsing.analysis.memo import Memo

_MIN_BASE = 3  # letters left when an ending is taken off, and in each part of a compound
_SURE_PART = 5  # letters; shorter words turn up inside long ones by chance
_MIN_GUESSED_PART = 4  # letters of a listed word that an unlisted one is taken to inflect like
_REMEMBERED = 30_000  # look-ups in the dictionary


class Morphology:
    """Every word that it takes and gives is folded. Without a dictionary, it only stems."""

    def __init__(self, language: Language, dictionary: Dictionary | None) -> None:
        self.language, self.code = language, language.code
        self.has_dictionary = dictionary is not None
        self._lemmas = Memo(dictionary.lemma if dictionary else lambda _: None, _REMEMBERED)
        # With its cache off, a stemmer can be shared by threads, since it holds the GIL.
        self._stemmer = Stemmer.Stemmer(language.stemmer, 0) if language.stemmer else None

    def listed(self, word: str) -> str | None:
        """A word's lemma, if the dictionary has the word."""
        return self._lemmas[word]

    def stem(self, word: str) -> str:
        """The base form that needs no dictionary. A query's word always has it among its terms."""
        if self._stemmer:
            return self._stemmer.stemWord(word) or word
        stems = (word.removesuffix(ending) for ending in self.language.inflections)
        return min((each for each in stems if len(each) >= _MIN_BASE), key=len, default=word)

    def bases(self, word: str) -> list[str]:
        """What a word has in common with its other forms, the likeliest first.

        There can be several, since a dictionary gives one reading of a form that has two.
        """
        lemma = self._lemma(word)
        if self.language.endings:
            # A form that is no longer than its lemma may well be a lemma of its own.
            itself = [word] if len(word) <= len(lemma) else []
            found = [lemma, *itself, *self._by_endings(word)]
        else:
            found = [self.stem(lemma), self.stem(word)]
        return list(dict.fromkeys(found))

    def parts(self, word: str) -> list[str]:
        """The base forms of a compound's parts, or none if it is a simple word."""
        if not self.language.compounding:
            return []
        return [self.stem(part) for part in self._parts(self._lemma(word))]

    def _lemma(self, word: str) -> str:
        """An unlisted compound inflects as its last part does.

        No guess drops a letter before that part, so it never turns a word into another one.
        """
        if lemma := self.listed(word):
            return lemma
        if self.language.compounding:
            for cut in range(2, len(word) - _MIN_GUESSED_PART + 1):
                if (last := self.listed(word[cut:])) and last[0] == word[cut]:
                    return word[:cut] + last
        return word

    def _by_endings(self, word: str) -> list[str]:
        """Other readings, found by taking an ending off and then asking the dictionary."""
        lemma = self.listed(word)
        if lemma == word:
            return []
        shorter = _rewritten(word, self.language.endings)
        found = [each for form in shorter if (each := self.listed(form))]
        if lemma is None and not found:  # a name or a new word
            stems = [word, *shorter]
            rules = self.language.stem_endings
            found = stems + [each for stem in stems for each in _rewritten(stem, rules)]
        return found

    def _parts(self, lemma: str) -> list[str]:
        cuts = range(2, len(lemma) - _MIN_BASE + 1)
        unexplained = []
        # The most even cut is the likeliest: short words turn up inside long ones by chance.
        for cut in sorted(cuts, key=lambda at: abs(2 * at - len(lemma))):
            first, last = lemma[:cut], lemma[cut:]
            if not (tail := self._last_part(last)):
                continue
            head = self._first_part(first)
            if head and (head == first or len(lemma) >= _SURE_PART + _MIN_BASE):
                return [head, tail, *self._parts(first), *self._parts(last)]
            if len(last) >= _SURE_PART and tail == last:
                unexplained.append(last)
        if not unexplained:
            return []
        last = max(unexplained, key=len)
        return [last, *self._parts(last), *self._unjoined(lemma.removesuffix(last))]

    def _unjoined(self, first: str) -> list[str]:
        """The parts of a compound's beginning, if that is an unlisted compound itself."""
        assert self.language.compounding
        forms = (first, *_rewritten(first, self.language.compounding.joints)[:1])
        return next(filter(None, map(self._parts, forms)), [])

    def _first_part(self, first: str) -> str | None:
        assert self.language.compounding
        if len(first) < _MIN_BASE or self._is_affix(first):
            return None
        if (lemma := self.listed(first)) == first:
            return lemma
        joined = _rewritten(first, self.language.compounding.joints)
        return next((each for each in joined if self.listed(each) == each), lemma)

    def _last_part(self, last: str) -> str | None:
        """A short ending of a word is taken for a part only if it is a lemma and no suffix."""
        lemma = self.listed(last)
        if not lemma or self._is_affix(last) or (len(last) < _SURE_PART and lemma != last):
            return None
        return lemma

    def _is_affix(self, part: str) -> bool:
        assert self.language.compounding
        return part in self.language.compounding.affixes or part in function_words.of(self.code)


@lru_cache(maxsize=4 * len(LANGUAGES))
def of(code: str, dictionary: Dictionary | None) -> Morphology:
    """Shared, so that what it remembers serves every page and query."""
    return Morphology(LANGUAGES[code], dictionary)


@cache
def shipped(code: str) -> Morphology:
    return of(code, dictionaries.shipped(code))


def _rewritten(word: str, rules: Rules) -> list[str]:
    return [
        word.removesuffix(ending) + instead
        for ending, instead in rules
        if word.endswith(ending) and len(word) - len(ending) >= _MIN_BASE
    ]
