"""A page's language: what its text shows, and where that is too short, what its markup says."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from otsing.languages import morphology
from otsing.languages.table import LANGUAGES
from otsing.languages.words import words

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_SAMPLES = 4
_SAMPLE_CHARACTERS = 150
_SURE = 0.7  # the model's own probability
_ENOUGH_WORDS = 12  # for the model to overrule the dictionaries
_VOTERS = 40  # words
_MAJORITY = 0.6


def language_of(text: str, declared: str | None = None) -> str | None:
    """An ISO 639 code, or None if nothing tells."""
    sample = _sample(text)
    guess, probability = _model().classify(sample)
    sure = probability >= _SURE and len(guess) == 2
    if guess == declared:
        return declared
    found = words(sample)
    if sure and len(found) >= _ENOUGH_WORDS:
        return str(guess)
    return by_dictionary(found, declared) or (guess if sure else declared)


def by_dictionary(found: Sequence[str], preferred: str | None = None) -> str | None:
    """The language of the table that knows most of these words, if one does."""
    voters = [word for word in dict.fromkeys(found) if word.isalpha() and len(word) > 1]
    voters = voters[:: len(voters) // _VOTERS + 1]
    votes = {
        code: sum(morphology.listed(word, code) is not None for word in voters)
        for code in LANGUAGES
    }
    best = max(votes, key=lambda code: (votes[code], code == preferred))
    return best if votes[best] > _MAJORITY * len(voters) else None


def _sample(text: str) -> str:
    """Pieces from all through the text, as its start is often a menu or a summary."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    step = len(text) // _SAMPLES
    starts = range((step - _SAMPLE_CHARACTERS) // 2, step * _SAMPLES, step)
    return " ".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)


@cache
def _model() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # searches never load it

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
