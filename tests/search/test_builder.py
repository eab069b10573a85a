import pytest
from hypothesis import given, settings

from otsing.search.limits import BadQuery
from otsing.search.syntax.builder import boxes, build
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import And
from tests.search.strategies import typed_queries


@pytest.mark.parametrize(
    ("form", "query"),
    [
        ({}, ""),
        ({"all": " ", "where": "title"}, ""),
        ({"all": "Plekk  katus"}, "plekk katus"),
        ({"all": "NOT NULL constraint"}, "not null constraint"),
        ({"all": "CREATE OR REPLACE AND view"}, "create or replace view"),
        ({"any": "NOT NULL", "none": "NOT IN"}, "(not OR null) -not -in"),
        ({"site": "a.test,b.test;c.test"}, "site:a.test OR site:b.test OR site:c.test"),
        ({"all": "a", "where": "url", "rest": "b OR c"}, "b OR c allinurl: a"),
        ({"phrase": '"punane maja"'}, '"punane maja"'),
        ({"phrase": "TO BE OR NOT"}, '"to be or not"'),
        ({"phrase": "The server's  data directory"}, '"the server\'s data directory"'),
        ({"phrase": 'say "hello" -x (site:a.ee)'}, '"say hello -x (site:a.ee)"'),
        ({"phrase": '„hea to"o"“', "none": "x"}, '"hea töö" -x'),
        ({"any": "plekk OR kivi, puit"}, "plekk OR kivi OR puit"),
        ({"all": "katus", "any": 'kivi "hea to"o""'}, 'katus (kivi OR "hea töö")'),
        ({"all": "katus", "none": "-plekk e-post"}, 'katus -plekk -"e post"'),
        ({"all": "a b", "where": "title", "site": "https://a.ee/"}, "allintitle: a b site:a.ee"),
        ({"all": "a", "where": "anywhere", "site": "a.ee, b.ee"}, "a (site:a.ee OR site:b.ee)"),
        ({"all": "a -b site:a.ee"}, "a -b site:a.ee"),
        (
            {"all": "a", "lang": "et", "filetype": "pdf", "after": "2025", "before": "2026-03-01"},
            "a lang:et filetype:pdf published_after:2025-01-01 published_before:2026-03-01",
        ),
    ],
)
def test_the_form_builds_a_query(form, query):
    assert build(form) == query


def test_a_box_that_cannot_be_read_is_named():
    with pytest.raises(BadQuery, match="need a date"):
        build({"all": "katus", "after": "spring"})


@pytest.mark.parametrize(
    ("query", "form"),
    [
        ("plekk kat*", {"all": "plekk kat*"}),
        (
            'a "b c" "d e" f OR g -h -"i j"',
            {"all": 'a "d e"', "phrase": "b c", "any": "f g", "none": 'h "i j"'},
        ),
        ("Wi-Fi -e-post", {"all": "wi-fi", "rest": "-e-post"}),
        ("allintitle: a -b", {"where": "title", "all": "a", "none": "b"}),
        (
            "(site:a.ee OR site:b.ee/c) lang:xx filetype:pdf"
            " published_after:2025 published_before:2026-03",
            {"site": "a.ee, b.ee/c", "lang": "xx", "filetype": "pdf"}
            | {"after": "2025-01-01", "before": "2026-03-01"},
        ),
        (
            "a intitle:b c OR d e OR f -site:a.ee after:2025",
            {"all": "a", "any": "c d"} | {"rest": "intitle:b e OR f -site:a.ee after:2025-01-01"},
        ),
        ("site:a.ee/b,c", {"rest": "site:a.ee/b,c"}),
        ("katus after:spring", {"rest": "katus after:spring"}),
    ],
)
def test_a_query_fills_the_form(query, form):
    assert boxes(query) == form


@settings(max_examples=300, deadline=None, derandomize=True)
@given(typed_queries)
def test_no_query_loses_anything_in_the_form(query):
    def parts(text):
        node = parse(text)
        return set(node.parts if isinstance(node, And) else [node])

    try:
        meant = parts(query)
    except BadQuery:
        assert boxes(query) == {"rest": query.strip()}
    else:
        assert parts(build(boxes(query))) == meant
