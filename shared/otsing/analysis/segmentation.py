"""Cuts a query in Chinese, Japanese or Thai into words, with BudouX's small models.

Pages are not cut: their characters are indexed singly and in pairs, so any cut of a query is found.
"""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from otsing.analysis import function_words
from otsing.analysis.words import HAN, HAN_WORD, UNSPACED, has_unspaced

if TYPE_CHECKING:
    from budoux import Parser

_HIRAGANA = "\u3041-\u3096"
_KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
_THAI = "\u0e01-\u0e4e"
_JAPANESE = re.compile(f"[{_HIRAGANA}{_KATAKANA}]")
_OWN_LETTERS = {"ja": _JAPANESE, "th": re.compile(f"[{_THAI}]"), "ko": re.compile("[가-힣]")}
_ONLY_HIRAGANA = re.compile(f"[{_HIRAGANA}]+")
# Compiled on first use: its large classes would slow the start of every search function.
_SCRIPT_RUN = (
    f"(?P<thai>[{_THAI}]+)|(?P<han>[{HAN}{_HIRAGANA}{_KATAKANA}]+)|[^{UNSPACED}]+"
    f"|(?:(?![{_THAI}{HAN}{_HIRAGANA}{_KATAKANA}])[{UNSPACED}])+"
)
# Katakana spells whole words, so it starts and ends one whatever the model says.
_KATAKANA_EDGE = re.compile(
    f"(?<=[{_KATAKANA}])(?![{_KATAKANA}])|(?<![{_KATAKANA}])(?=[{_KATAKANA}])"
)
_LONG_FINAL_VOWEL = re.compile(f"(?<=[{_KATAKANA}]{{3}})ー+$")  # サーバー is also spelt サーバ
# Function words that are in few other words, as 都 is in 京都 and 有 in 有給.
_ONLY_FUNCTION_WORDS = frozenset("的了吗嗎呢吧啊是我你她它这這哪谁誰私何")
_MAX_PARTICLE = 2  # characters: so short a word in hiragana is a particle or a verb's ending
_MAX_CUT = 100  # characters; a longer run was pasted, and is looked for as it is


@lru_cache(maxsize=1000)
def content_words(run: str) -> tuple[str, ...]:
    """The words of a run of letters, without its function words unless it has no others.

    Each of them is its own only word, so a query that is printed and read again stays the same.
    """
    if len(run) > _MAX_CUT or not has_unspaced(run):
        return (run,)
    cut = list(_cut(run))
    if len(cut) == 1:
        return (_LONG_FINAL_VOWEL.sub("", run),)
    kept = [word for piece in cut for word in content_words(piece) if not is_function_word(word)]
    return tuple(kept) or (run,)


def is_function_word(word: str) -> bool:
    if len(word) <= _MAX_PARTICLE and _ONLY_HIRAGANA.fullmatch(word):
        return True
    return any(word in function_words.of(code) for code in ("zh", "ja", "th"))


def language_of(text: str) -> str | None:
    """The language that a text's script gives away. Han alone may be Chinese or Japanese."""
    return next((code for code, letter in _OWN_LETTERS.items() if letter.search(text)), None)


def _cut(run: str) -> Iterator[str]:
    for found in re.finditer(_SCRIPT_RUN, run):
        text = found[0]
        if is_function_word(text) or not (found["thai"] or found["han"]):
            cuts = set()
        elif found["thai"]:
            cuts = _cuts(text, "th")
        elif _JAPANESE.search(text):
            cuts = _cuts(text, "ja_word") | {at.start() for at in _KATAKANA_EDGE.finditer(text)}
        else:
            # A missed cut does little harm, since a long word is also found by its character
            # pairs. A wrong one does more, so both of the Chinese models must make it.
            cuts = _cuts(text, "zh-hans") & _cuts(text, "zh-hant") | _question_cuts(text)
        edges = sorted({0, len(text), *cuts})
        yield from _without_stray_characters([text[start:end] for start, end in pairwise(edges)])


def _without_stray_characters(pieces: list[str]) -> list[str]:
    """Joins a lone Han character to its neighbours, since the models spell out words they lack.

    A function word stays alone between two longer words, and in what is plainly a sentence.
    """
    is_sentence = any(x in _ONLY_FUNCTION_WORDS or (x[1:] and is_function_word(x)) for x in pieces)
    sizes = [0, *map(len, pieces), 0]
    is_dropped = [
        is_function_word(piece) and (is_sentence or min(sizes[at], sizes[at + 2]) > 1)
        for at, piece in enumerate(pieces)
    ]
    joined = pieces[:1]
    for at, (left, right) in enumerate(pairwise(pieces)):
        is_stray = min(len(left), len(right)) == 1 and HAN_WORD.fullmatch(left + right)
        if is_stray and not (is_dropped[at] or is_dropped[at + 1]):
            joined[-1] += right
        else:
            joined.append(right)
    return joined


def _cuts(text: str, model: str) -> set[int]:
    return set(accumulate(map(len, _parser(model).parse(text))))


def _question_cuts(text: str) -> set[int]:
    """Around the longer function words, which unlike single characters are in no other word."""
    return {edge for found in _long_function_word().finditer(text) for edge in found.span()}


@cache
def _long_function_word() -> re.Pattern[str]:
    longest_first = sorted(function_words.of("zh"), key=lambda word: (-len(word), word))
    return re.compile("|".join(word for word in longest_first if len(word) > 1))


@cache
def _parser(model: str) -> "Parser":
    from budoux import Parser  # most searches never need it

    return Parser(json.loads((files("budoux") / "models" / f"{model}.json").read_bytes()))
