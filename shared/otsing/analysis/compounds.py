"""Splits a compound's lemma into the words that it is made of."""

from collections.abc import Callable

from otsing.analysis import function_words
from otsing.analysis.languages import Language, rewritten

MIN_PART = 3  # letters
_SURE_PART = 5  # letters; shorter words turn up inside long ones by chance
_MIN_NESTED = 9  # letters of a part that is split again, where the dictionary is large


class Splitter:
    def __init__(self, language: Language, listed: Callable[[str], str | None]) -> None:
        """`listed` gives a word's lemma, if the language's dictionary has the word."""
        assert language.compounding
        self._listed, self._joints = listed, language.compounding.joints
        self._is_sparse = language.compounding.has_sparse_dictionary
        self._affixes = language.compounding.affixes
        self._prefixes: frozenset[str] = frozenset()
        if not self._is_sparse:
            self._affixes |= function_words.of(language.code)
            self._prefixes = self._affixes

    def guess_lemma(self, word: str) -> str:
        """An unlisted compound inflects as its last part does.

        The letters before that part all stay, so a guess never turns a word into another one.
        """
        for cut in range(2, len(word) - MIN_PART):
            last = word[cut:]
            if (lemma := self._listed(last)) and lemma[0] == last[0]:
                return word if last in self._affixes else word[:cut] + lemma
        return word

    def parts(self, lemma: str) -> list[str]:
        """The first part, the last part and then their own parts. A simple word has none."""
        cuts = range(2, len(lemma) - MIN_PART + 1)
        after_unknown = []
        # The most even cut is the likeliest.
        for cut in sorted(cuts, key=lambda at: abs(2 * at - len(lemma))):
            first, last = lemma[:cut], lemma[cut:]
            if not (tail := self._last_part(last)):
                continue
            head = self._first_part(first)
            if head and self._is_likely(first, head, last):
                others = [] if self._is_sparse else self._other_readings(first, last)
                return [head, tail, *others, *self._nested(first), *self._nested(last)]
            if len(last) >= _SURE_PART and tail == last:
                after_unknown.append(last)
        if not (last := max(after_unknown, key=len, default="")):
            return []
        first = lemma.removesuffix(last)
        # In a listed word of a large dictionary, a short unlisted beginning is only a prefix.
        if not self._is_sparse and self._listed(lemma) and len(first) < _MIN_NESTED:
            return []
        return [last, *self._nested(last), *self._nested(first)]

    def _is_likely(self, first: str, head: str, last: str) -> bool:
        is_long = len(first + last) >= _SURE_PART + MIN_PART
        if self._is_sparse:
            return head == first or is_long
        is_sure = head == first or len(first) > MIN_PART or len(last) > _SURE_PART
        return is_sure and len(first + last) > 2 * MIN_PART

    def _other_readings(self, first: str, last: str) -> list[str]:
        """The first part as it stands, which the dictionary may take for a form of another word,
        and the last part with a joint's letter on the other side: nettverk|skort is nettverks|kort.
        """
        joints = {ending for ending, instead in self._joints if not instead}
        shifted = [last[1:]] if last[0] in joints else []
        if first[-1] in joints and self._listed(first[:-1]):
            shifted.append(first[-1] + last)
        lasts = [each for each in shifted if len(each) > MIN_PART and self._last_part(each)]
        return [first, *lasts] if self._listed(first) else lasts

    def _nested(self, part: str) -> list[str]:
        if not self._is_sparse and len(part) < _MIN_NESTED:
            return []
        forms = (part, *rewritten(part, self._joints[:1]))
        return next(filter(None, map(self.parts, forms)), [])

    def _first_part(self, first: str) -> str | None:
        if len(first) < MIN_PART or first in self._prefixes:
            return None
        if (lemma := self._listed(first)) == first:
            return lemma
        unjoined = (each for each in rewritten(first, self._joints) if each not in self._prefixes)
        return next((each for each in unjoined if self._listed(each) == each), lemma)

    def _last_part(self, last: str) -> str | None:
        """A lemma's last part is a lemma, though a dictionary may read it as another's form."""
        if last in self._affixes or not (lemma := self._listed(last)):
            return None
        if self._is_sparse:
            return lemma if lemma == last or len(last) >= _SURE_PART else None
        return last if lemma.startswith(last) or len(last) >= _SURE_PART else None
