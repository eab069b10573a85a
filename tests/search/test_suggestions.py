"""Suggestions while typing."""

import pytest
from hypothesis import given, settings

from otsing.search.suggestions import suggest
from tests.search.corpus import LOOKALIKES, page
from tests.search.strategies import typed_queries


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            *LOOKALIKES,
            page("http://b.test/1", "Run pg_dump, or pg_dumpall. PG during the day.", "Backups"),
            page("http://b.test/2", "Use os.path.join. The OS passes it on.", "pg_dump"),
            page(
                "http://b.test/3", "Load mod_rewrite and mod_rewrite_extra. Mod rewards.", "Apache"
            ),
            page("http://b.test/4", "Saada e-post. Große Straße. हिन्दी भाषा.", "Kontakt"),
            page("http://b.test/5", "Secret pg_duplicate.", "Hidden", nosnippet=True),
        ]
    )


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("Kat", ["katus", "katel", "katki"]),
        ("kivi kat", ["kivi katus"]),
        ("o~u", ["õun"]),
        ("aia", ["aiandus"]),
        ("intitle:kat", ["intitle:katus"]),
        ("pg_du", ["pg_dump", "pg_dumpall"]),
        ("PG_", ["pg_dump", "pg_dumpall"]),
        ("os.pa", ["os.path"]),
        ("os.path.", ["os.path.join"]),
        ("mod_rew", ["mod_rewrite", "mod_rewrite_extra"]),
        ("e-po", ["e-post"]),
        ("straß", ["straße"]),
        ("हिन", ["हिन्दी"]),
        ("os.path pg_du", ["os.path pg_dump"]),
        ("intitle:pg_d", ["intitle:pg_dump"]),
        (
            "-kivi site:a.test (kat*",
            ["-kivi site:a.test (" + each for each in ("katus", "katel", "katki")],
        ),
        ("kivi OR plek", ["kivi OR plekk"]),
        ("kivi -kat", []),
        ("k", []),
        ("", []),
        ("zzz", []),
        ("site:a.te", []),
    ],
)
def test_the_last_word_is_finished_from_the_pages_that_match(corpus, typed, suggested):
    assert suggest(corpus.snapshot(), typed) == suggested


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("plekk ", ["plekk katus"]),  # a word that is merely on the same page makes no sense here
        ("on ", ["on raamatukogu"]),
        ("load ", ["load mod_rewrite"]),
        ("zzz ", []),
        ("katus NOT ", []),
        ("site:a.test ", []),
        (" ", []),
    ],
)
def test_after_a_space_the_next_word_is_suggested(corpus, typed, suggested):
    assert suggest(corpus.snapshot(), typed) == suggested


@settings(max_examples=60, deadline=None, derandomize=True)
@given(typed_queries)
def test_whatever_is_typed_each_suggestion_finds_something(corpus, typed):
    for ending in ("", " ", " ka"):
        for query in suggest(corpus.snapshot(), typed + ending):
            assert corpus.ask(query, model="boolean").total
