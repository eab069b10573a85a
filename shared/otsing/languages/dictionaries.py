"""simplemma's dictionaries of inflected forms, kept packed in memory.

Opening one means reading it through, which takes a second for Estonian, so the opened form is
cached. Run this module to fill the cache, as when building a Lambda bundle.
"""

from collections.abc import Mapping
from functools import cache

import simplemma
from simplemma.strategies.dictionaries import StreamDictionaryFactory

from otsing.languages import unpacked
from otsing.languages.table import LANGUAGES


@cache
def dictionary(code: str) -> Mapping[str, str]:
    """Each form's lemma. Names are there with their capital letter."""
    name = f"{code}.simplemma-{simplemma.__version__}"
    return unpacked.load(name, lambda: StreamDictionaryFactory().get_dictionary(code))


if __name__ == "__main__":
    for each in LANGUAGES:
        dictionary(each)
