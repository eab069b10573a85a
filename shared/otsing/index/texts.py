"""The long texts that snippets are cut from, packed as one value.

A search reads these for every result. Packed, they are half of the bytes to send and parse.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import zstandard
from pybase64 import b64decode, b64encode_as_string

from otsing.index import fields

_IN_FORMAT_1 = ("forms", "other_text", "text")  # such an index answers until it has been rebuilt
FIELDS = (fields.TEXTS, *_IN_FORMAT_1)
_BETWEEN = b"\xff"  # never a part of UTF-8


class Texts(NamedTuple):
    forms: str  # the page's `analysis.forms.listing`
    other: str  # the start of what is not main text, for when the words are only there
    main: str  # all of the text, on a page that has neither main text nor description


def pack(texts: Texts) -> str:
    return b64encode_as_string(zstandard.compress(_BETWEEN.join(map(str.encode, texts)), 1))


def of(source: Mapping[str, Any]) -> Texts:
    """Those of a stored document. They are empty under nosnippet."""
    if fields.TEXTS not in source:
        return Texts(*(source.get(name, "") for name in _IN_FORMAT_1))
    joined = zstandard.decompress(b64decode(source[fields.TEXTS], validate=True))
    return Texts(*map(bytes.decode, joined.split(_BETWEEN, 2)))
