"""How often a generated typo is corrected, and how often a right word is changed.

Queries are one to three consecutive words of real manuals, all in one index. The errors come from
a seeded generator that shares no table with `otsing.search.spelling.typos`.
"""

import json
import random
import statistics
import time
import unicodedata
from collections import Counter
from itertools import chain

import lxml.html

from otsing.analysis.words import is_unspaced, words
from otsing.index.document import Document
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.model.document import Content
from otsing.search import matches, spelling
from otsing.search.ranking.matching import matching
from otsing.search.session import Session
from otsing.search.syntax.parser import parse
from tests.benchmarks import manuals
from tests.benchmarks.frame import Row
from tests.search.corpus import snapshot_of

_HANDBOOKS = {"de": "de-DE", "fr": "fr-FR", "ru": "ru-RU"}
_KEY_ROWS = ("qwertyuiopüõ", "asdfghjklöä", "zxcvbnm", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю")
_VOWELS = ("aeiou", "аеиоя")
_HELD_OUT = 10  # every tenth page stays out of the index, as a source of real words that it lacks


def run(bench) -> list[Row]:
    pages = corpus(bench)
    index = PageIndex.connect(bench.opensearch_url, bench.prefix())
    load(index, pages)
    return measure(snapshot_of(index).view(), pages, 20 if bench.quick else 100)


def corpus(bench) -> dict[str, list[tuple[str, str]]]:
    """Each language's pages, as (title, text)."""
    handbook = manuals.root(bench, "handbook-ru").parent
    folders = {"en": manuals.root(bench, "postgresql")}
    folders |= {code: handbook / name for code, name in _HANDBOOKS.items()}
    pages = {code: list(map(_read, sorted(each.glob("*.html")))) for code, each in folders.items()}
    lines = (bench.data / "ir/lohelp-et/docs.jsonl").read_text().splitlines()
    estonian = [each for each in map(json.loads, lines) if each["text"].count("ä") > 2]
    return pages | {"et": [(each["title"], each["text"]) for each in estonian]}


def load(index, pages) -> None:
    index.ensure()
    for code, each in pages.items():
        documents = [
            Document(
                f"http://{code}.test/{at}", Content(title=title, main_text=text), language=code
            )
            for at, (title, text) in enumerate(each)
            if at % _HELD_OUT
        ]
        index.write({urls.page_id(document.url): document for document in documents}, version=1)
    index.refresh()


def measure(index, pages, count, seed=3) -> list[Row]:
    texts = {code: [words(text) for _, text in each] for code, each in pages.items()}
    indexed = {
        code: [text for at, text in enumerate(each) if at % _HELD_OUT]
        for code, each in texts.items()
    }
    on_pages = Counter(chain.from_iterable(map(set, chain(*indexed.values()))))
    rows, seconds = [], []
    for code in pages:
        chance = random.Random(f"{seed}{code}")
        typos = []
        for meant, at in _queries(chance, indexed[code], count, lambda word: on_pages[word] > 1):
            typed = [*meant[:at], _mistyped(chance, meant[at]), *meant[at + 1 :]]
            typos.append((" ".join(typed), " ".join(meant)))
        rare = _queries(chance, indexed[code], count, lambda word: on_pages[word] == 1)
        absent = _queries(chance, texts[code][::_HELD_OUT], count, lambda word: not on_pages[word])
        rows += [
            Row(f"{code}: typos", _corrected(index, typos, seconds)),
            Row(f"{code}: words of one page", _changed(index, rare)),
            Row(f"{code}: words of no page", _changed(index, absent)),
        ]
    median = statistics.median(seconds) * 1000
    return [*rows, Row("Correcting one query, median", f"{median:.0f} ms")]


def _corrected(index, typos, seconds) -> str:
    """Also adds the time of each correction to `seconds`."""
    right = sure = wrong = needless = 0
    for typed, meant in typos:
        started = time.perf_counter()
        found = _correction(index, parse(typed))
        seconds.append(time.perf_counter() - started)
        if not found:
            finds = [matching(parse(each), index.analyzer()) for each in (meant, typed)]
            only_meant = {"bool": {"filter": finds[0], "must_not": finds[1]}}
            needless += not Session(index, "").run(matches.count(index, only_meant, 1))
        else:
            is_right = found.node == parse(meant)
            right += is_right
            sure += is_right and found.sure
            wrong += found.sure and not is_right
    shares = (each / len(typos) for each in (needless, right, sure, wrong))
    said = "{:.0%} found as typed, {:.0%} corrected ({:.0%} surely), {:.1%} surely but wrongly"
    return said.format(*shares)


def _correction(index, node):
    speller, session = spelling.Speller(index, node), Session(index, "")
    session.run(speller.look_up_rare_words())
    return session.run(speller.correction())


def _changed(index, queries) -> str:
    found = [_correction(index, parse(" ".join(query))) for query, _ in queries]
    suggested = sum(each is not None for each in found) / len(found)
    sure = sum(each.sure for each in found if each) / len(found)
    return f"{suggested:.1%} get a suggestion, {sure:.1%} a sure one"


def _queries(chance, texts, count, is_wanted):
    """(words, the place of the wanted one) for `count` different wanted words."""
    places = [
        (text, at)
        for text in texts
        for at, word in enumerate(text)
        if len(word) > 3 and word.isalpha() and not is_unspaced(word) and is_wanted(word)
    ]
    chance.shuffle(places)
    found = {}
    for text, at in places:
        start = max(0, at - chance.randint(0, 1))
        found.setdefault(text[at], (text[start : at + chance.randint(1, 2)], at - start))
        if len(found) == count:
            break
    return list(found.values())


def _mistyped(chance, word: str) -> str:
    """The word with one error, or with two in a fifth of the long words."""
    typed = word
    while typed == word:
        for _ in range(2 if len(word) > 6 and chance.random() < 0.2 else 1):
            typed = _with_error(chance, typed)
    return typed


def _with_error(chance, word: str) -> str:
    at = chance.randrange(len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    row = next((row for row in _KEY_ROWS if letter in row), letter)
    neighbour = chance.choice(row[max(0, row.index(letter) - 1) : row.index(letter) + 2])
    vowel = chance.choice(next((each for each in _VOWELS if letter in each), letter))
    bare = "".join(unicodedata.normalize("NFD", each)[0] for each in word)
    errors = [
        before + after,
        before + after[:1] + letter + after[1:],
        before + letter * 2 + after,
        before + neighbour + after,
        before + letter + neighbour + after,
        before + vowel + after,
        before + chance.choice(word) + after,
        bare,
    ]
    return chance.choices(errors, weights=(5, 4, 2, 3, 1, 3, 1, 4))[0]


def _read(path) -> tuple[str, str]:
    page = lxml.html.fromstring(path.read_bytes())
    return page.findtext(".//title", ""), " ".join(page.body.itertext())
