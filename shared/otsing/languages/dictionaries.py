"""simplemma's dictionaries of inflected forms, kept packed in memory.

Opening one means reading it through, which takes a second for Estonian. So the opened form is
cached beside this module's bytecode, and on the same terms: where it cannot be written, loading
is only slower. Run this module to fill the cache, as when building a Lambda bundle.
"""

import os
import pickle
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import simplemma
from simplemma.strategies.dictionaries import StreamDictionaryFactory

from otsing.languages.table import LANGUAGES

_CACHE = Path(__file__).parent / "__pycache__"


@cache
def dictionary(code: str) -> Mapping[str, str]:
    """Each form's lemma. Names are there with their capital letter."""
    path = _CACHE / f"{code}.simplemma-{simplemma.__version__}.pickle"
    with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        cached: Mapping[str, str] = pickle.load(file)
        return cached
    opened = StreamDictionaryFactory().get_dictionary(code)
    with suppress(OSError):
        _CACHE.mkdir(exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        with partial.open("wb") as file:
            pickle.dump(opened, file, protocol=5)
        partial.replace(path)
    return opened


if __name__ == "__main__":
    for each in LANGUAGES:
        dictionary(each)
