"""Spelling correction."""

import random
import re

import pytest
from hypothesis import given, settings

from otsing.search import spelling
from otsing.search.limits import BadQuery
from otsing.search.session import Session
from otsing.search.spelling import typos
from otsing.search.syntax.parser import parse
from tests.search.corpus import LOOKALIKES, page
from tests.search.strategies import typed_queries

MANUAL = {
    # Each text is on that many pages.
    "Run vacuum nightly.": 2,
    "The default value, for the most part, came from a portion of it.": 12,
    "Add a partition.": 3,
    "A select statement can create table rows.": 20,
    "Typed as selct here.": 1,
    "Use pg_dump with sha256 for virtualization.": 3,
    "The bridge has a steel beam.": 2,
    "Brew a coffee bean.": 6,
    "A stable release.": 1,
    "The column relect is new. Set relect to zero.": 1,
    "Una canción sobre Wi-Fi y sendPayment.": 4,
    "Otra cancion.": 1,
    "Katuseaken ja öötöö.": 1,
    "Überwachung, канал, привет, リモートログインの設定.": 1,
}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            *LOOKALIKES,
            *(
                page(f"http://manual.test/{number}/{copy}", text, "Manual", language=None)
                for number, (text, pages) in enumerate(MANUAL.items())
                for copy in range(pages)
            ),
        ]
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("oun", "õun"),
        ("toopaev", "tööpäev"),
        ("soda", "sõda"),
        ("ramatukgu", "raamatukogu"),
        ("aiandsu", "aiandus"),
        ("Plekk kauts -kivi site:a.test", "plekk katus -kivi site:a.test"),
        ('"plek katus"', '"plekk katus"'),
        ("katus", None),
        ("katuse", None),
        ("xyzzy", None),
        ("oun raamatukogu", None),
    ],
)
def test_a_spelling_is_suggested_if_it_finds_much_more(corpus, typed, meant):
    assert corpus.ask(typed).suggestion == meant


def test_a_mistake_is_noticed_even_if_other_words_match(corpus):
    assert corpus.ask("katus sõda ramatukogu sweet õun", match="any").suggestion == (
        "katus sõda raamatukogu sweet õun"
    )


def correction(corpus, node):
    view = corpus.snapshot().view()
    speller, session = spelling.Speller(view, node), Session(view, "")
    session.run(speller.look_up_rare_words())
    return session.run(speller.correction())


def corrected(corpus, typed):
    found = correction(corpus, parse(typed))
    return found and (found.rewrite(typed), found.sure)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("partion", "partition"),  # not the commoner "portion"
        ("selct", "select"),  # although one page has it
        ("katuseakn", "katuseaken"),
        ("ootoo", "öötöö"),  # more accents than edits are looked for
        ('"Ueberwachung"', '"überwachung"'),
        ("virtualisation", "virtualization"),
        ("кнаал", "канал"),
        ("ghbdtn", "привет"),  # the wrong keyboard layout
        ("リモートログンイ", "リモートログイン"),
        ("リモトログインの設定", "リモートログインの設定"),
        ("pg_dmup", "pg_dump"),
        ('"createtable"', '"create table"'),
        ("parti tion", "partition"),
        ("steel beaj", "steel beam"),  # the query's other words decide
        ("coffee beaj", "coffee bean"),
        ("selcet statment", "select statement"),
        ("intitle:manaul OR vaccum -vaccum", "intitle:manual OR vacuum -vaccum"),
    ],
)
def test_a_typo_is_surely_corrected(corpus, typed, meant):
    found, sure = corrected(corpus, typed)
    assert (parse(found), sure) == (parse(meant), True)
    assert found.count('"') == typed.count('"')


def test_the_other_words_stay_as_they_were_typed(corpus):
    assert corrected(corpus, "sendPayment Wi-Fi Sobbre?")[0] == "sendPayment wi-fi sobre?"


def test_the_likelier_error_beats_the_commoner_word(corpus):
    assert corrected(corpus, "vacume")[0] == "vacuum"


@pytest.mark.parametrize(
    "typed",
    [
        "stable",  # on one page, an edit from the common "table"
        "relect",  # in no dictionary, but its page uses it twice
        "form",  # real words that no page has
        "potion",
        "TalTech",
        "katusxyz",
        "sha265",
        "vacu*",
        "select -vaccum",
        "selct " * (spelling.MAX_WORDS + 1),
    ],
)
def test_what_may_be_meant_is_left_alone(corpus, typed):
    assert corrected(corpus, typed) is None


@pytest.mark.parametrize("typed", ["cancion", "wifi", "Ueberwachung", "createtable"])
def test_a_word_that_finds_what_was_meant_is_not_corrected(corpus, typed):
    assert corpus.ask(typed).total
    assert corrected(corpus, typed) is None


def test_a_real_word_is_only_given_a_suggestion(corpus):
    assert corrected(corpus, "soda") == ("sõda", False)


@settings(max_examples=60)
@given(typed_queries)
def test_beside_any_text_a_correction_reads_back_as_itself(corpus, text):
    try:
        node = parse(typed := f"vaccum {text}")
    except BadQuery:
        return
    if found := correction(corpus, node):
        assert parse(found.rewrite(typed)) == found.node


@pytest.mark.parametrize(
    ("typed", "likelier", "other"),
    [
        ("oun", "õun", "own"),
        ("plek", "plekk", "pleki"),
        ("form", "from", "farm"),
        ("tesr", "test", "tesp"),
        ("fone", "phone", "bone"),
        ("east", "easts", "least"),
    ],
)
def test_common_errors_cost_less(typed, likelier, other):
    assert typos.cost(typed, likelier) < typos.cost(typed, other)


def test_any_two_words_have_a_cost_and_a_word_matches_its_pattern():
    chance = random.Random(1)
    for _ in range(500):
        one, other = (
            "".join(chance.choices("aäeousšhйиー1ø", k=chance.randint(1, 9))) for _ in "ab"
        )
        assert (0 < typos.cost(one, other) < 100) == (one != other)
        assert re.fullmatch(typos.accent_pattern(typos.unaccented(one)), one)
