"""Spelling correction, by a noisy-channel model.

A word that few pages have is compared with the index's similar words (`candidates`). Each is
weighed by the pages that have it, above all beside the query's other words, and by how likely it
is to be typed that way (`typos`). Its searches join the query's first two requests.
"""

import math
from typing import NamedTuple

from otsing.analysis.words import is_unspaced
from otsing.index.view import IndexView
from otsing.search.spelling import typos
from otsing.search.spelling.candidates import CandidateFinder, SuspectWord, Usage
from otsing.search.spelling.correction import Correction, checked_words, replaced
from otsing.search.steps import Steps
from otsing.search.syntax.tree import Node

__all__ = ["MAX_WORDS", "Correction", "Speller"]

MAX_WORDS = 16  # a longer query is pasted rather than mistyped

# What a page with a word counts for, where a query of one word would count it as 1: if it has the
# word beside its neighbour in the query, with the query's other words, or just at all.
_ADJACENT, _TOGETHER, _APART = 20, 1.5, 0.3
# What the typed word's own pages count for if no dictionary lists it, since authors mistype too.
_CONFIRMED, _UNCONFIRMED = 0.05, 0.01
_GUESSED_FORM = 0.03  # a typo often shares a guessed stem with a common word
_UNSEEN, _UNSEEN_LISTED, _UNSEEN_EACH_LETTER = 0.15, 50.0, 0.45  # see _unseen
_LARGE_INDEX = 3000  # pages
_SAME_WORD = 3.2  # a cost below this is that of accents left off, or of another country's spelling
_SURE_ODDS = 5


class _Choice(NamedTuple):
    suspect: SuspectWord
    word: str
    odds: float  # that it was meant rather than the typed word

    @property
    def is_sure(self) -> bool:
        return self.odds > _SURE_ODDS and not self.suspect.confirmed


class Speller:
    """For one query, without its filters."""

    def __init__(self, view: IndexView, node: Node) -> None:
        typed = checked_words(node)
        self._node, self._index_size = node, view.size
        self._finder = CandidateFinder(view, typed if len(typed) <= MAX_WORDS else [])

    def look_up_rare_words(self) -> Steps[None]:
        """The first step, which costs next to nothing unless a word is both unlisted and rare."""
        return self._finder.look_up_rare_words()

    @property
    def has_suspects(self) -> bool:
        return self._finder.has_suspects

    def correction(self, *, only_suspects: bool = False) -> Steps[Correction | None]:
        """The query as it was probably meant, if that would find pages that it does not."""
        suspects = yield from self._finder.suspects(only_known=only_suspects)
        choices = [_best(suspect, self._index_size) for suspect in suspects]
        return _correction(self._node, self._finder, choices)


def _correction(node: Node, finder: CandidateFinder, choices: list[_Choice]) -> Correction | None:
    accepted: list[_Choice] = []
    for choice in sorted(choices, key=lambda each: -each.odds):
        # A word may find what was meant as it stands, as `cafe` finds café and `wifi` Wi-Fi.
        usage = choice.suspect.candidates[choice.word]
        is_needed = usage.found_as_typed <= usage.pages / 2
        is_free = not any(choice.suspect.overlaps(other.suspect) for other in accepted)
        if choice.odds > 1 and is_needed and is_free:
            accepted.append(choice)
    # One doubtful word must not keep the sure corrections of other words from being run.
    sure = [choice for choice in accepted if choice.is_sure]
    replacements = dict(finder.replacement(each.suspect, each.word) for each in sure or accepted)
    corrected = replaced(node, replacements)
    return Correction(corrected, bool(sure), replacements) if corrected != node else None


def _best(suspect: SuspectWord, index_size: int) -> _Choice:
    trust = 1 if suspect.listed else _CONFIRMED if suspect.confirmed else _UNCONFIRMED
    forms = suspect.in_any_form * (1 if suspect.listed else _GUESSED_FORM)
    as_typed = trust * max(_weight(suspect.usage), forms)

    def choice(word: str) -> _Choice:
        cost = typos.cost(suspect.typed, word)
        unseen = _unseen(suspect.typed, index_size, listed=suspect.listed and cost > _SAME_WORD)
        as_meant = _weight(suspect.candidates[word]) * math.exp(-cost)
        return _Choice(suspect, word, as_meant / (as_typed + unseen))

    return max(map(choice, suspect.candidates), key=lambda each: each.odds)


def _weight(usage: Usage) -> float:
    if usage.adjacent is None:
        return usage.pages
    return _APART * usage.pages + _TOGETHER * usage.together + _ADJACENT * usage.adjacent


def _unseen(typed: str, index_size: int, *, listed: bool) -> float:
    """What the typed word weighs, in pages, even if none has it: the visitor may still mean it.

    The longer it is, and the smaller the index, the less likely is a similar word to be chance.
    """
    letters = len(typed.replace(" ", "")) * (2 if is_unspaced(typed) else 1)  # a kana is a syllable
    base = _UNSEEN_LISTED if listed else _UNSEEN * min(1, index_size / _LARGE_INDEX)
    return base * _UNSEEN_EACH_LETTER**letters
