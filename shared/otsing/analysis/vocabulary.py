"""The keys of the words that pages in one language have used so far."""

from functools import cache, partial

from otsing.analysis import terms
from otsing.analysis.languages import LANGUAGES
from otsing.analysis.memo import Memo
from otsing.analysis.terms import Terms

Vocabulary = Memo[str, Terms]

_ANOTHER = "und"  # every language that is not in the table is treated alike
_MAX_WORDS = 100_000  # about 30 MB for a language


def of(language: str | None) -> Vocabulary:
    """It looks a word up once. A page's words are mostly those of the pages before it."""
    return _shared(language if not language or language in LANGUAGES else _ANOTHER)


@cache
def _shared(language: str | None) -> Vocabulary:
    return Memo(partial(terms.of_page, code=language), _MAX_WORDS)
