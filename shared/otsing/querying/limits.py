"""How much one request may ask, and the error for one that asks wrongly."""

from otsing.errors import OtsingError

MAX_CHARACTERS = 1000
MAX_WORDS = 32  # filters and the words of phrases included
MAX_NESTING = 10
MIN_PREFIX = 2  # letters before a *
MAX_SIZE = 100
DEPTH = 1000  # results that can be turned to


class BadQuery(OtsingError):
    """A request that cannot be answered as it stands. Programs tell the causes apart by `code`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
