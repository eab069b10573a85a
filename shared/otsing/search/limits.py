"""How much one request may ask, and the error for one that asks wrongly."""

from enum import StrEnum

from otsing.model.errors import OtsingError

MAX_CHARACTERS = 1000
MAX_WORDS = 64  # filters and the words of phrases included
MAX_SYNONYM_WORDS = 64  # that the settings may add to one query; further synonyms are not used
MAX_NESTING = 10
MIN_PREFIX = 2  # letters before a *
MAX_SIZE = 100
MAX_FILTERS = 50  # values of `filter`
DEPTH = 1000  # results that can be turned to
MAX_COUNTED = 1000  # matches that match=auto counts; past this its total is a lower bound
FEW = 5  # matches; with fewer, the query may be misspelt or ask too much


class Fault(StrEnum):
    """The `code` of a refused request."""

    EMPTY_QUERY = "empty_query"
    ONLY_EXCLUDES = "only_excludes"
    TOO_LONG = "too_long"
    TOO_MANY_WORDS = "too_many_words"
    TOO_NESTED = "too_nested"
    SHORT_PREFIX = "short_prefix"
    BAD_SITE = "bad_site"
    BAD_LANGUAGE = "bad_language"
    BAD_FILE_TYPE = "bad_file_type"
    BAD_DATE = "bad_date"
    BAD_PARAMETER = "bad_parameter"


_MESSAGES = {
    Fault.EMPTY_QUERY: "The query has nothing to look for; type a word.",
    Fault.ONLY_EXCLUDES: "The query only excludes; add a word to look for, or use model=boolean.",
    Fault.TOO_LONG: f"The query is over {MAX_CHARACTERS:,} characters long; shorten it.",
    Fault.TOO_MANY_WORDS: f"The query has more than {MAX_WORDS} words; leave some out.",
    Fault.TOO_NESTED: f"The query has brackets more than {MAX_NESTING} deep; leave some out.",
    Fault.SHORT_PREFIX: f"A * needs at least {MIN_PREFIX} letters before it, as in kat*.",
    Fault.BAD_SITE: "site: needs a domain or an address, as in site:example.ee.",
    Fault.BAD_LANGUAGE: "lang: needs a language's code, as in lang:et.",
    Fault.BAD_FILE_TYPE: "filetype: needs a kind of file, as in filetype:pdf.",
    Fault.BAD_DATE: "after: and before: need a date, as in after:2026-03-01 or after:2026.",
}


class BadQuery(OtsingError):
    """A request that cannot be answered as it stands."""

    def __init__(self, code: Fault, message: str | None = None) -> None:
        super().__init__(message or _MESSAGES[code])
        self.code = code
