"""A query's words as the terms that find pages, in the languages that one index has."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby, pairwise

from otsing.analysis import accents, function_words, morphology, numbers, segmentation, variants
from otsing.analysis.languages import SHIPPED, script_of
from otsing.analysis.memo import Memo
from otsing.analysis.morphology import Morphology
from otsing.analysis.terms import tagged
from otsing.analysis.words import WORD, fold, is_unspaced, words

_REMEMBERED = 10_000  # words
_SHORT_QUERY = 12  # words; a longer one would have too many clauses if each word got every reading
_MIN_HALF = 3  # letters of a listed word that another word is split into
_MAX_SPLITS = 2
_LAST_LATIN = "\u024f"


def query_words(text: str) -> list[str]:
    """The folded words of a query's term. A sign, or a word of an unspaced script, is one item."""
    if variants.is_sign(text):
        return [text]
    if text.isascii():
        return words(text)
    cut = (word for run in runs(text) for word in segmentation.content_words(run))
    return ["".join(words(word)) for word in cut]


def runs(text: str) -> list[str]:
    """The words as typed. In a script without spaces, that is each whole run of characters."""
    found: list[str] = []
    end = None
    for word in WORD.finditer(text):
        found.append(found.pop() + word[0] if word.start() == end else word[0])
        end = word.end()
    return found


class QueryAnalyzer:
    """Its cost grows with the languages that it is given. Every word that it takes is folded."""

    def __init__(self, readers: Sequence[Morphology]) -> None:
        self.readers = tuple(readers)
        self.is_short = True
        self._terms = Memo(self._analysed, _REMEMBERED)
        self._splits = Memo(self._listed_splits, _REMEMBERED)
        self._joined: dict[str, list[str]] = {}
        self._pieces: dict[str, list[str]] = {}
        self._numbers: dict[str, list[str]] = {}  # by group, the whole numbers that it is in
        self._names: set[str] = set()

    def for_query(self, sequences: Sequence[Sequence[str]], length: int) -> "QueryAnalyzer":
        """A copy that also reads neighbouring words as one, and a word's own pieces apart.

        `sequences` has each row of neighbouring words as typed, and `length` counts all words.
        """
        bound = copy.copy(self)
        bound.is_short = length <= _SHORT_QUERY
        bound._pieces = {fold(word): variants.pieces(word) for row in sequences for word in row}
        bound._joined = defaultdict(list)
        rows = [list(map(fold, row)) for row in sequences]
        said = [word for row in rows for word in row]
        bound._names = set(map(fold, function_words.names([w for row in sequences for w in row])))
        bound._numbers = _numbers_by_group(said)
        for group, whole in bound._numbers.items():
            bound._joined[group] += whole
        content = bound.content_words(said)
        for pair in (pair for row in rows for pair in pairwise(row)):
            # In a sentence, "a part" is not "apart". But "log in" is "login".
            if pair[0] in content or length == len(pair):
                # The stem of "connection" would let "connect" pass for the "ion" typed after it.
                own = {term for word in pair for term in self._terms[word]}
                joined = [term for term in self.joined_terms(pair) if term not in own]
                for word in pair:
                    bound._joined[word] += joined
        return bound

    def terms(self, word: str) -> tuple[str, ...]:
        """The terms by which a word finds pages."""
        return tuple(dict.fromkeys((*self._terms[word], *self._joined.get(word, ()))))

    def own_terms(self, word: str) -> tuple[str, ...]:
        """Those of its `terms` that a word has whatever stands beside it."""
        return self._terms[word]

    def joined_terms(self, said: Sequence[str]) -> tuple[str, ...]:
        """The terms of some words written as one: nodejs for Node.js, and 2.14.1 for itself."""
        if any(map(is_unspaced, said)):
            return ()
        if all(map(str.isdigit, said)):
            in_query = self._numbers.get(said[0], ())  # (202) 555-0143 is a word and a phrase
            return tuple(dict.fromkeys((".".join(said), *numbers.joined(said), *in_query)))
        return self._terms[joined] if (joined := variants.joined(said)) else ()

    def pieces(self, word: str) -> list[str]:
        """A word cut where the query changes its case, and around its numbers."""
        return self._pieces.get(word) or variants.pieces(word)

    def splits(self, word: str) -> list[list[str]]:
        """How a page may write a word as several: PHYS101 as PHYS 101, datatype as data type."""
        if not self.is_short or not word.isalnum() or is_unspaced(word):
            return []
        return [pieces] if len(pieces := self.pieces(word)) > 1 else self._splits[word]

    def parts(self, word: str) -> list[tuple[str, ...]]:
        """For the first and the last part of a compound, its terms in each language."""
        split = [
            tagged(reader.analyse(word).parts[:2], reader) for reader in self._readers_of(word)
        ]
        found = (tuple(parts[at] for parts in split if at < len(parts)) for at in range(2))
        return list(filter(None, found))

    def is_listed(self, word: str) -> bool:
        return any(reader.listed(word) for reader in self._readers_of(word))

    def same_word(self, one: str, other: str) -> bool:
        """Whether two words differ at most in their inflection."""
        return one == other or not set(self._terms[one]).isdisjoint(self._terms[other])

    def content_words(self, said: Sequence[str]) -> list[str]:
        """The words that are not function words in the language that they are likeliest in."""
        likeliest = [each for row in _by_script(said) for each in self._likeliest(row)[:1]]
        common = frozenset[str]().union(*(function_words.of(each.code) for each in likeliest))
        if not common.isdisjoint(said):
            common -= self._names | function_words.nouns(said)
        return [
            word
            for word in said
            if word not in common and (word.isascii() or not segmentation.is_function_word(word))
        ]

    def language_of(self, said: Sequence[str]) -> str | None:
        """The code of the one language that explains a query's words best, if one does."""
        if unspaced := segmentation.language_of("".join(said)):
            return unspaced
        best = self._likeliest(next(filter(None, _by_script(said)), []))
        return best[0].code if len(best) == 1 else None

    def _likeliest(self, said: Sequence[str]) -> list[Morphology]:
        """The languages that know the most of the words, in the order of the language table."""
        distinct = set(said)

        def score(reader: Morphology) -> int:
            common = distinct & function_words.of(reader.code)
            listed = sum(reader.listed(word) is not None for word in distinct - common)
            # One function word may be another language's content word, as German "war" is.
            return listed + len(common) * (2 if len(common) > 1 else 1)

        scores = {reader: score(reader) for reader in self.readers}
        best = max(scores.values(), default=0)
        return [reader for reader in scores if scores[reader] == best > 0]

    def _analysed(self, word: str) -> tuple[str, ...]:
        if variants.is_sign(word):
            return (variants.sign_term(word),)
        # A page may lack the accents too.
        plain = [
            accents.with_digraphs(word),
            *accents.plain_spellings(word, accents.ESTONIAN_VOWELS),
        ]
        found: list[str] = []
        for reader in self._readers_of(word):
            stems = map(reader.stem, dict.fromkeys([word, *plain]))
            found += tagged([*reader.analyse(word).bases, *stems], reader)
        return tuple(dict.fromkeys(found or [word, *plain]))

    def _listed_splits(self, word: str) -> list[list[str]]:
        """The most even cuts into two listed words. An unlisted word may have one unlisted half."""
        readers = self._readers_of(word)

        def listed_halves(halves: Iterable[str]) -> int:
            long = [half for half in halves if len(half) >= _MIN_HALF]
            counts = (sum(reader.listed(half) is not None for half in long) for reader in readers)
            return max(counts, default=0)

        common = [function_words.of(reader.code) for reader in readers]
        cuts = sorted(range(2, len(word) - 1), key=lambda at: abs(2 * at - len(word)))
        splits = ((word[:at], word[at:]) for at in cuts)
        # "notable" is not "not able".
        scores = {s: listed_halves(s) for s in splits if not any(s[0] in each for each in common)}
        needed, most = (2, 1) if self.is_listed(word) else (1, _MAX_SPLITS)
        best = sorted(scores, key=lambda split: -scores[split])
        return [list(split) for split in best if scores[split] >= needed][:most]

    def _readers_of(self, word: str) -> list[Morphology]:
        script = script_of(word)
        return [reader for reader in self.readers if script in reader.language.scripts]


def _numbers_by_group(said: Sequence[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for are_digits, run in groupby(said, str.isdecimal):
        if are_digits and (whole := numbers.joined(groups := list(run))):
            found |= dict.fromkeys(groups, whole)
    return found


def _by_script(said: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words in other scripts, and those in Latin: any query may have some English."""
    return [w for w in said if w[0] > _LAST_LATIN], [w for w in said if w[0] <= _LAST_LATIN]


@cache
def shipped_analyzer() -> QueryAnalyzer:
    """For use without an index."""
    return QueryAnalyzer([morphology.shipped(code) for code in SHIPPED])
