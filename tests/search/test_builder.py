import pytest

from otsing.search.limits import BadQuery
from otsing.search.syntax.builder import build


@pytest.mark.parametrize(
    ("form", "query"),
    [
        ({}, ""),
        ({"all": " ", "where": "title"}, ""),
        ({"all": "Plekk  katus"}, "plekk katus"),
        ({"phrase": '"punane maja"'}, '"punane maja"'),
        ({"phrase": "TO BE OR NOT"}, '"to be or not"'),
        ({"any": "plekk OR kivi, puit"}, "plekk OR kivi OR puit"),
        ({"all": "katus", "any": 'kivi "hea to"o""'}, 'katus (kivi OR "hea töö")'),
        ({"all": "katus", "none": "-plekk e-post"}, 'katus -plekk -"e post"'),
        ({"all": "a b", "where": "title", "site": "https://a.ee/"}, "allintitle: a b site:a.ee"),
        ({"all": "a", "where": "anywhere", "site": "a.ee, b.ee"}, "a (site:a.ee OR site:b.ee)"),
        ({"all": "a -b site:a.ee"}, "a -b site:a.ee"),
        (
            {"all": "a", "lang": "et", "filetype": "pdf", "after": "2025", "before": "2026-03-01"},
            "a lang:et filetype:pdf after:2025-01-01 before:2026-03-01",
        ),
    ],
)
def test_the_form_builds_a_query(form, query):
    assert build(form) == query


def test_a_box_that_cannot_be_read_is_named():
    with pytest.raises(BadQuery, match="need a date"):
        build({"all": "katus", "after": "spring"})
