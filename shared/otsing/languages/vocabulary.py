"""The keys of the words that pages in one language have used so far."""

from functools import cache

from otsing.languages import keys
from otsing.languages.keys import Keys
from otsing.languages.table import LANGUAGES

_ANOTHER = "und"  # every language that is not in the table is treated alike
_MAX_WORDS = 100_000  # about 30 MB for a language


class Vocabulary(dict[str, Keys]):
    """Looks a word up once. A page's words are mostly those of the pages before it."""

    def __init__(self, language: str | None) -> None:
        super().__init__()
        self._language = language

    def __missing__(self, word: str) -> Keys:
        if len(self) >= _MAX_WORDS:
            self.clear()
        found = self[word] = keys.of_page(word, self._language)
        return found


def of(language: str | None) -> Vocabulary:
    return _shared(language if not language or language in LANGUAGES else _ANOTHER)


@cache
def _shared(language: str | None) -> Vocabulary:
    return Vocabulary(language)
