"""How a file that is not UTF-8 would read in each common encoding, for its owner to choose."""

import re
from contextlib import suppress
from typing import NamedTuple

_ENCODINGS = {
    "cp1257": "Baltic",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "mac-roman": "Old Macintosh",
}
_WORDS_SHOWN = 10
_BETWEEN_WORDS = re.compile(rb'[\s,;|/"]')
_MAX_HALF_WORD = 20  # bytes


class Reading(NamedTuple):
    encoding: str
    label: str
    words: list[str]


def readings(data: bytes) -> list[Reading]:
    """Those that can read every byte of the file. Each of them has one byte to a letter."""
    letters = bytes(sorted(byte for byte in set(data) if byte > 0x7F))
    # The rarest letters first, since those are the ones that a wrong choice would hide.
    rarest = sorted(letters, key=data.count)
    words = list(dict.fromkeys(_word_at(data, data.index(byte)) for byte in rarest))[:_WORDS_SHOWN]
    found = []
    for encoding, label in _ENCODINGS.items():
        with suppress(UnicodeDecodeError):
            letters.decode(encoding)
            found.append(Reading(encoding, label, [word.decode(encoding) for word in words]))
    return found


def _word_at(data: bytes, at: int) -> bytes:
    before = _BETWEEN_WORDS.split(data[max(0, at - _MAX_HALF_WORD) : at])[-1]
    return before + _BETWEEN_WORDS.split(data[at : at + _MAX_HALF_WORD])[0]
