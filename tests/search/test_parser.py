"""How a typed query is read, as `parsed` shows it."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from otsing.search import limits
from otsing.search.limits import BadQuery, Fault
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed, spelt_out
from tests.search.strategies import typed_queries

WELL_FORMED = [
    ("KaTuS", "katus"),
    ("plekk katus", "plekk AND katus"),
    ("plekk AND katus", "plekk AND katus"),
    ("a b OR c", "a AND (b OR c)"),
    ("(a b) OR c", "(a AND b) OR c"),
    ("katus -plekk", "katus AND NOT plekk"),
    ("katus AND NOT plekk", "katus AND NOT plekk"),
    ('katus -"punane plekk"', 'katus AND NOT "punane plekk"'),
    ("x -(a OR b)", "x AND NOT (a OR b)"),
    ("x NOT(a b)", "x AND NOT (a AND b)"),
    ("to be or not to be", "to AND be AND or AND not AND to AND be"),
    ("ORAV NOTAR ANDUR", "orav AND notar AND andur"),
    ("plekk:katus", '"plekk katus"'),
    ("e-post os.path.join foo_bar", '"e post" AND "os path join" AND "foo bar"'),
    ("C++ OR C#", "c++ OR c#"),
    ("kat* os.pa*", 'kat* AND "os" AND pa*'),
    ("allintitle: a b", "intitle:a AND intitle:b"),
    ("allintitle:a b", "intitle:a AND intitle:b"),
    ("x (allintext: a -b) y", "x AND intext:a AND NOT intext:b AND y"),
    ('allinanchor: a OR "b c"', 'inanchor:a OR inanchor:"b c"'),
    ("intitle:a b", "intitle:a AND b"),
    ("-inurl:(a OR b) c", "NOT (inurl:a OR inurl:b) AND c"),
]
WORDS_AND_SIGNS = [
    ("C# .NET, -.net", "c# AND .net AND NOT .net"),
    ('->> x -"->>" data->>y', '"->>" AND x AND NOT "->>" AND "data y"'),
    ("siil🦔", "siil AND 🦔"),
    ("a --- b → c", "a AND b AND c"),
    ("€ site:ee", "€ AND site:ee"),
    ("l'école user's o'clock", 'école AND user AND "o clock"'),
    ("如何配置防火墙", "配置 AND 防火墙"),
    ('"学校的图书馆" 的', '"学校的图书馆" AND 的'),
    ("Node.jsの設定", '"node js" AND 設定'),
    ("published_after:2020", "published_after:2020-01-01"),
    ("published_before:1.2.2021", "published_before:2021-02-01"),
]
QUOTES_AND_LETTERS = [
    ('o~un ka"si to"o" su"si', "õun AND käsi AND töö AND süsi"),
    ('O~UN KA"SI', "õun AND käsi"),
    ('"punane maja"', '"punane maja"'),
    ('("punane maja")', '"punane maja"'),
    ('"hea to"o""', '"hea töö"'),
    ('"to"o", mida teen"', '"töö mida teen"'),
    ('"punane maja", "katus"', '"punane maja" AND "katus"'),
    ('"punane maja".', '"punane maja"'),
    ("„punane maja“ «plekk katus» “a b”", '"punane maja" AND "plekk katus" AND "a b"'),
    ("ka”si", "käsi"),
    ("so\u0303da", "sõda"),
    ("ka\xadtus", "katus"),
]
FILTERS = [
    ("Site:HOT.test", "site:hot.test"),
    ("site:.ee OR site:*.fi", "site:ee OR site:fi"),
    ("site: hot.test", "site:hot.test"),
    ('site:"hot.test"', "site:hot.test"),
    ("site:https://hot.test/", "site:hot.test"),
    ("site:http://hot.test:8080/Docs/a?b=1#top", "site:hot.test:8080/Docs/a?b=1"),
    ("(site:hot.test/Katus_(ehitus))", "site:hot.test/Katus_(ehitus)"),
    ("site:õun.test site:o~un.test/o~", "site:xn--un-bka.test AND site:xn--un-bka.test/o~"),
    ("lang:ET-ee filetype:.HTM", "lang:et AND filetype:html"),
    ("after:2026 before:2026/3", "after:2026-01-01 AND before:2026-03-01"),
    ("after:31.12.2025", "after:2025-12-31"),
    ("read before: this", "read AND before AND this"),
]
SLOPPY = [
    ('"plekk katus', '"plekk katus"'),
    ('plekk katus"', "plekk AND katus"),
    ("x (a OR b", "x AND (a OR b)"),
    ("a) OR b", "a OR b"),
    ("OR a OR OR b OR", "a OR b"),
    ("AND a NOT", "a"),
    ("plekk - katus", "plekk AND katus"),
    ("ls --all", "ls AND all"),
    ('a () "" site:', "a"),
    ("count(*)", "count(*)"),
    ("now()", "now"),
    ("a\x00b\nc\ud800", "a AND b AND c"),
]


@pytest.mark.parametrize(
    ("typed", "read"), WELL_FORMED + WORDS_AND_SIGNS + QUOTES_AND_LETTERS + FILTERS + SLOPPY
)
def test_a_query_is_read_the_way_it_was_meant(typed, read):
    assert spelt_out(parse(typed)) == read


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("", Fault.EMPTY_QUERY),
        ('?! "" () - OR *', Fault.EMPTY_QUERY),
        ("allintitle:", Fault.EMPTY_QUERY),
        ("a" * (limits.MAX_CHARACTERS + 1), Fault.TOO_LONG),
        ("a " * (limits.MAX_WORDS + 1), Fault.TOO_MANY_WORDS),
        ("a." * (limits.MAX_WORDS + 1), Fault.TOO_MANY_WORDS),
        ("(" * (limits.MAX_NESTING + 1) + "a", Fault.TOO_NESTED),
        ("k*", Fault.SHORT_PREFIX),
        ("site:http://[broken", Fault.BAD_SITE),
        ("site:ftp://hot.test", Fault.BAD_SITE),
        ("lang:estonian", Fault.BAD_LANGUAGE),
        ("filetype:p/df", Fault.BAD_FILE_TYPE),
        ("after:yesterday", Fault.BAD_DATE),
        ("before:2026-02-30", Fault.BAD_DATE),
    ],
    ids=lambda value: value[:20],
)
def test_a_query_that_cannot_be_run_is_refused_with_its_cause(typed, code):
    with pytest.raises(BadQuery) as refusal:
        parse(typed)
    assert refusal.value.code is code


def test_a_query_at_the_limits_is_read():
    assert parse("(" * limits.MAX_NESTING + "a " * limits.MAX_WORDS).parts[-1] == tree.Word("a")


_words = st.sampled_from(["katus", "maja", "töö", "or", "c++", "site", "крыша", "7"])
_places = st.sampled_from(tree.Where)
_trees = st.recursive(
    st.builds(tree.Word, _words, _places)
    | st.builds(tree.Phrase, st.lists(_words, min_size=1, max_size=3).map(" ".join), _places)
    | st.builds(tree.Prefix, st.just("kat"), _places)
    | st.builds(tree.Site, st.just("ee"), st.sampled_from(["", "/A"]), st.sampled_from([None, 81]))
    | st.sampled_from([tree.InLanguage("et"), tree.FileType("pdf"), tree.After(date(999, 1, 2))]),
    lambda parts: (
        st.builds(tree.all_of, parts, parts)
        | st.builds(tree.any_of, parts, parts)
        | st.builds(tree.negation, parts)
    ),
    max_leaves=10,
)


@given(_trees)
def test_a_printed_tree_parses_to_the_same_tree(node):
    assert parse(spelt_out(node)) == node
    assert parse(as_typed(node)) == node


@examples(max_examples=500)
@given(typed_queries)
def test_any_text_is_refused_or_read_as_what_parsed_shows(typed):
    try:
        node = parse(typed)
    except BadQuery as refusal:
        assert refusal.code in Fault
    else:
        assert parse(spelt_out(node)) == parse(as_typed(node)) == node
