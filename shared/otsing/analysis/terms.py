"""Terms: what the index holds for a page's words, so that their other forms find them.

A term is a base form and its language, as `katus@et`. A page's word gets the terms of the page's
language. A query's word gets those of every language in the index (see `query.py`), so nobody has
to say which one it is in, and Estonian rules never join two English words.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from otsing.analysis import languages, morphology, variants
from otsing.analysis.dictionaries import Dictionaries
from otsing.analysis.languages import LANGUAGES, SHIPPED, script_of
from otsing.analysis.memo import Memo
from otsing.analysis.morphology import Morphology
from otsing.analysis.words import is_unspaced

_MIN_FOREIGN = 4  # letters; a shorter word is in some dictionary or other by chance
_MAX_WORDS = 100_000  # remembered, which is about 30 MB for a language
_MAX_WORDS_FURTHER = 40_000  # for a language that is not shipped, as a crawl may meet thirty
_HYPHENS = frozenset("-‐‑'’")


class Terms(NamedTuple):
    main: str  # "" for a token that adds only lesser terms to those of its word
    lesser: tuple[str, ...] = ()  # of less likely readings, of parts, and without accents


class PageAnalyzer:
    """The terms of pages in one language. A page's words are mostly those of the pages before."""

    def __init__(self, own: Morphology | None, *, is_unsupported: bool = False) -> None:
        """`own` is None if the language is not known or, with `is_unsupported`, has no entry."""
        self.own = own
        self._is_unsupported = is_unsupported
        is_further = own is not None and own.code not in SHIPPED
        # Pages mix languages, and English most of all.
        self._foreign = ("en",) if is_further else () if is_unsupported else SHIPPED
        most = _MAX_WORDS_FURTHER if is_further else _MAX_WORDS
        self.words = Memo(self._of_word, most)  # by folded word
        self.tokens = Memo(self._of_token, most // 2)  # by token or pair of characters

    def _of_word(self, word: str) -> Terms:
        if not (own := self._reader(script := script_of(word))):
            return Terms(word, tuple(variants.unaccented(word, self._kept_letters())))
        readers = [own]
        if len(word) >= _MIN_FOREIGN and not own.listed(word):
            # A word that only another language's dictionary lists is read as that one first.
            codes = (code for code in self._foreign if script in LANGUAGES[code].scripts)
            others = (each for each in map(morphology.shipped, codes) if each.listed(word))
            readers[:0] = list(others)[:1]
        found: list[str] = []
        for reader in readers:
            found += tagged([*reader.bases(word), *reader.parts(word)], reader)
        if not word.isascii():
            found += self._without_accents(word, own)
        main, *lesser = dict.fromkeys(found)
        return Terms(main, tuple(lesser))

    def _without_accents(self, word: str, reader: Morphology) -> list[str]:
        """A stemmer may need the accents to see an ending, so they go before and after it."""
        keep = self._kept_letters()
        spellings = dict.fromkeys([word, reader.listed(word) or word])
        stems = [
            reader.stem(plain) for each in spellings for plain in variants.unaccented(each, keep)
        ]
        bases = [plain for base in reader.bases(word) for plain in variants.unaccented(base, keep)]
        parts = [plain for part in reader.parts(word) for plain in variants.unaccented(part, keep)]
        return tagged(stems + bases + parts, reader)

    def _of_token(self, token: str) -> Terms:
        if is_unspaced(token):
            return Terms(token)
        whole, parts, signs = variants.of(token)
        if whole and not _HYPHENS.isdisjoint(token):
            main, lesser = self.words[whole]  # e-posti inflects as a word does
        else:
            main, lesser = self._stemmed(whole), ()
        if not whole and not parts and signs:
            main = signs[0]
        lesser = (*lesser, *map(self._stemmed, parts), *signs)
        return Terms(main, tuple(each for each in dict.fromkeys(lesser) if each != main))

    def _stemmed(self, piece: str) -> str:
        """A piece of a name gets no lemma: the Tal of TalTech is no form of "tema"."""
        reader = self._reader(script_of(piece))
        return f"{reader.stem(piece)}@{reader.code}" if reader else piece

    def _reader(self, script: str) -> Morphology | None:
        if self.own and script in self.own.language.scripts:
            return self.own
        if not (language := languages.first_in(script)):
            return None
        # On a page in an unsupported language, a dictionary would list a word only by chance.
        if language.code in SHIPPED and not self._is_unsupported:
            return morphology.shipped(language.code)
        return morphology.of(language.code, None)

    def _kept_letters(self) -> str:
        return variants.ESTONIAN_VOWELS if self.own and self.own.code == "et" else ""


def page_analyzer(code: str | None, dictionaries: Dictionaries) -> PageAnalyzer:
    """For pages with this detected language. Its dictionary is built if this is the first."""
    if language := languages.by_code(code):
        return shared_analyzer(morphology.of(language.code, dictionaries.ensure(language)), False)
    return shared_analyzer(None, bool(code))


@lru_cache(maxsize=2 * len(LANGUAGES))
def shared_analyzer(own: Morphology | None, is_unsupported: bool) -> PageAnalyzer:
    return PageAnalyzer(own, is_unsupported=is_unsupported)


def tagged(bases: Iterable[str], reader: Morphology) -> list[str]:
    return [f"{base}@{reader.code}" for base in bases]
