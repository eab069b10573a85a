"""A query's words as bytes to look for in a text, which is far quicker than cutting it into words.

A search does this for every result. What it cannot find so, `highlighting.Marker` finds by reading.
"""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from otsing.analysis.words import has_unspaced
from otsing.search.highlighting import Marker, Span, spans

_GAPS = (string.punctuation + string.whitespace).encode()
_PLAIN = bytes.maketrans(_GAPS, b" " * len(_GAPS)).lower()
_WIDE_GAPS = re.compile(rb"\xe2\x80[\x90-\xa6]")  # dashes, quotation marks and the ellipsis
_HINT = 3  # letters that the forms of a word share


def plain(text: bytes) -> bytes:
    """With ASCII in lower case, and a space for each gap and at both ends.

    So a needle that begins with a space is found at the offset that its word has in the text.
    """
    if not text.isascii():
        text = (
            _WIDE_GAPS.sub(b"   ", text).replace("«".encode(), b"  ").replace("»".encode(), b"  ")
        )
    return b" %b " % text.translate(_PLAIN)


class Needle(NamedTuple):
    """Words that begin alike, so that one pass over a text finds them all."""

    start: bytes  # after a space, unless the script has none
    words: frozenset[bytes] | None = None  # None: the start is all that must be there


class Needles:
    def __init__(self, marker: Marker) -> None:
        self.marker = marker
        said: list[list[str]] = [[] for _ in range(marker.count)]
        for word, terms in marker.words.items():
            for term in terms:
                said[term].append(word)
        self.by_term = [[*_of_words(*words)] for words in said]
        for term, prefix in marker.prefixes:
            self.by_term[term] = [Needle(b" " + each) for each in _spelt(prefix)] + [
                each
                for each in self.by_term[term]
                if not each.start[1:].startswith(prefix.encode())
            ]
        self._single = [needle for needles in self.by_term for needle in needles]
        self._are_enough = len(marker.plain_terms) == marker.count
        self.runs_by_term: list[list[Needle]] = [[] for _ in said]  # in the typed forms
        self._hints: list[list[bytes]] = []  # all of which a text must have to hold a run
        for term, run in marker.runs:
            typed = [choice.words[0] for choice in run]
            self.runs_by_term[term] += _of_words(" ".join(typed))
            self._hints.append([b" " + word[:_HINT].encode() for word in reversed(typed)])

    def spans(self, text: str) -> list[Span]:
        """As `highlighting.spans` of the marker's marks."""
        if not (self._are_enough and text.isascii()):
            return spans(self.marker.marks(text))
        spaced, found = plain(text.encode()), []
        for hints in self._hints:
            if hints[0] in spaced and all(map(spaced.__contains__, hints)):
                return spans(self.marker.marks(text))
        for start, words in self._single:
            at = spaced.find(start)
            while at >= 0:
                end = spaced.find(b" ", at + len(start) - 1)
                if words is None or spaced[at + 1 : end] in words:
                    found.append((at, end - 1))
                at = spaced.find(start, end)
        return found if len(self._single) == 1 else spans(sorted((*each, 0) for each in found))


def first_of(needles: Sequence[Needle], spaced: bytes, low: int, high: int) -> Span | None:
    """The first of some needles between two offsets of the text that `spaced` is `plain` of."""
    found, high = None, high + 2
    for start, words in needles:
        is_spaced = start[0] == 32
        at = spaced.find(start, low + 1 - is_spaced, high)
        while at >= 0:
            end = spaced.find(b" ", at + len(start) - 1) if is_spaced else at + len(start)
            if words is None or spaced[at + 1 : end] in words:
                if not found or at < found[0]:
                    found = at - 1 + is_spaced, end - 1
                break
            at = spaced.find(start, end, high)
    return found


@lru_cache(maxsize=10_000)
def _of_words(*words: str) -> tuple[Needle, ...]:
    needles, alike = [], dict[bytes, list[bytes]]()
    for word in words:
        for each in _spelt(word):
            if has_unspaced(word):
                needles.append(Needle(each.replace(b" ", b"")))
            elif b" " in each:
                needles.append(Needle(b" %b " % each))
            else:
                alike.setdefault(each[:_HINT], []).append(each)
    for group in alike.values():
        shared = commonprefix([b" " + each for each in group])  # noqa: RUF071
        needles.append(Needle(shared or b" ", frozenset(group)))
    return tuple(needles)


def _spelt(word: str) -> list[bytes]:
    """How `plain` may have a word. It has nothing of a sign."""
    cases = [word] if word.isascii() else dict.fromkeys([word, word.capitalize(), word.upper()])
    return list(filter(None, (plain(each.encode()).strip() for each in cases)))
