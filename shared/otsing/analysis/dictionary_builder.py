"""Builds a language's trie from the packed word list that simplemma installs."""

import fcntl
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from marisa_trie import LABEL_ORDER, BytesTrie
from simplemma.strategies import DefaultDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import DATA_FOLDER

from otsing.analysis.dictionaries import entry
from otsing.analysis.languages import Language
from otsing.analysis.words import WORD, fold_uncached

_SHORT = 4  # letters
_MIN_FORMS = 2


def build(language: Language) -> BytesTrie:
    return BytesTrie(_entries(language), order=LABEL_ORDER)


@contextmanager
def lock(language: Language) -> Iterator[None]:
    """Lets one process of a machine at a time build a dictionary, which takes much memory."""
    with (DATA_FOLDER / f"{language.dictionary}.plzma").open("rb") as packed:
        fcntl.flock(packed, fcntl.LOCK_EX)
        yield


def _entries(language: Language) -> Iterator[tuple[str, bytes]]:
    lemmas = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language.dictionary or "")
    strays = _strays(language, lemmas)
    last_lemma, folded = "", ""
    for form, lemma in lemmas.items():
        if form[0].isupper() and not language.capitalises_nouns:
            continue  # a name
        if lemma != last_lemma:  # a lemma's forms mostly come in a row
            is_kept = _is_one_word(lemma) and lemma not in strays
            last_lemma, folded = lemma, fold_uncached(lemma) if is_kept else ""
        if folded and _is_one_word(form):
            yield entry(fold_uncached(form), folded)


def _strays(language: Language, lemmas: Mapping[str, str]) -> set[str]:
    """Short lemmas with hardly any forms: abbreviations and names, which are no parts."""
    if not language.compounding or language.compounding.has_sparse_dictionary:
        return set()
    forms = Counter(lemma for lemma in lemmas.values() if len(lemma) <= _SHORT)
    return {lemma for lemma, count in forms.items() if count < _MIN_FORMS}


def _is_one_word(text: str) -> bool:
    return text.isalpha() or (not text.isascii() and WORD.fullmatch(text) is not None)
