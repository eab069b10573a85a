import pytest

from otsing.model.settings import SearchSettings, Settings
from otsing.search.request import BadQuery, Match, Model, Request, read


def test_empty_and_unknown_parameters_are_ignored():
    assert read({"q": "Katus", "page": "", "utm_source": "x"}, Settings()) == Request(q="Katus")


def test_values_are_read_in_any_case():
    request = read({"q": "a", "model": "BM25", "match": " All ", "explain": "True"}, Settings())
    assert (request.model, request.matching, request.explain) == (Model.BM25, Match.ALL, True)


def test_the_settings_give_the_limit_per_site_unless_the_request_does():
    settings = Settings(search=SearchSettings(per_site=5))
    assert read({"q": "a"}, settings).per_site == 5
    assert read({"q": "a", "per_site": "0"}, settings).per_site == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("page", "0"),
        ("page", "two"),
        ("size", "101"),
        ("size", "9" * 5000),
        ("per_site", "-1"),
        ("model", "best"),
        ("explain", "\ud800"),
    ],
    ids=lambda value: ascii(value[:8]),
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(BadQuery, match=name):
        read({"q": "a", name: value}, Settings())


@pytest.mark.parametrize(
    ("parameters", "for_programs", "for_people"),
    [({}, "all", "auto"), ({"match": "any"}, "any", "any"), ({"model": "bm25"}, "any", "any")],
)
def test_auto_is_the_web_models_default_for_people_only(parameters, for_programs, for_people):
    assert read({"q": "a", **parameters}, Settings()).matching == for_programs
    assert read({"q": "a", **parameters}, Settings(), auto=True).matching == for_people


def test_a_limit_per_site_is_given_even_if_it_equals_the_default():
    assert read({"q": "a", "per_site": "2"}, Settings()).per_site_given
    assert not read({"q": "a"}, Settings()).per_site_given
