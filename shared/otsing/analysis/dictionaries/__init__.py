"""simplemma's dictionaries of inflected forms, as tries in this folder.

A trie opens at once, and all processes share it. Making one takes seconds, so building the
package does that. A language that was added since gets its trie when it is first needed.
"""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from marisa_trie import BytesTrie
from simplemma.strategies import DefaultDictionaryFactory

from otsing.model.errors import OtsingError

_FOLDER = Path(__file__).parent


class Dictionary(Mapping[str, str]):
    """Each form's lemma. Names are there with their capital letter."""

    def __init__(self, path: Path) -> None:
        self._trie = BytesTrie().mmap(str(path))

    def __getitem__(self, form: str) -> str:
        lemmas: list[bytes] = self._trie[form]
        return lemmas[0].decode()

    def __iter__(self) -> Iterator[str]:
        yield from self._trie.iterkeys()

    def __len__(self) -> int:
        return len(self._trie)


@cache
def dictionary(code: str) -> Dictionary:
    if not _path(code).exists():
        make(code)
    return Dictionary(_path(code))


def make(code: str) -> None:
    lemmas = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code)
    trie = BytesTrie((form, lemma.encode()) for form, lemma in lemmas.items())
    draft = _path(code).with_suffix(f".{os.getpid()}.trie")
    try:
        draft.write_bytes(trie.tobytes())
        draft.replace(_path(code))
    except OSError as error:
        raise OtsingError(
            f"Cannot write the dictionary {_path(code)} ({error.strerror}); install Otsing again."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def _path(code: str) -> Path:
    return _FOLDER / f"{code}.trie"
