"""Filtering, sorting and counting by a site's own fields."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from otsing.model.settings import Settings
from otsing.search.request import BadQuery
from tests.search.corpus import Corpus, page

FIELDS = {
    "level": {"from": "meta:level"},
    "Fee": {"from": "meta:fee", "type": "number"},
    "starts": {"from": "meta:starts", "type": "date"},
    "unused": {"from": "meta:unused", "type": "number"},
}
SETTINGS = Settings.model_validate({"fields": FIELDS})
TOMORROW = str(datetime.now(UTC).date() + timedelta(1))


def course(name, host="a.test", **fields):
    own = tuple((name, tuple(values)) for name, values in fields.items())
    image = f"http://{host}/{name}.png"
    text = f"The {name} course."
    url = f"http://{host}/{name}"
    return page(url, text, name, language="en", fields=own, type="Course", image=image)


COURSES = [
    course("art", level=["Undergraduate"], Fee=[9250.0], starts=["2020-02-29"]),
    course("law", level=["Postgraduate", "Short course"], Fee=[12000.0, 500.5]),
    course("maths", level=["POSTGRADUATE"], Fee=[13290.0], starts=["2020-03-01T00:30:00+02:00"]),
    course("music", "b.test", level=["Postgraduate"], starts=[TOMORROW]),
    page("http://b.test/news", "A new course.", "News", language="en"),
]


@pytest.fixture(scope="module")
def corpus(opensearch_url, module_index_prefix):
    return Corpus(opensearch_url, module_index_prefix, COURSES)


def names(answer):
    return [result.url.rpartition("/")[2] for result in answer.results]


def test_a_result_has_its_fields_picture_and_type(corpus):
    [law] = corpus.ask("law", SETTINGS).results
    assert law.model_dump_json(include={"fields"}) == (
        '{"fields":{"level":["Postgraduate","Short course"],"Fee":[12000,500.5]}}'
    )
    assert (law.image, law.type) == ("http://a.test/law.png", "Course")
    [news] = corpus.ask("new", SETTINGS).results
    assert (news.fields, news.image, news.type) == ({}, None, None)


@pytest.mark.parametrize("match", ["all", "any", "auto"])
@pytest.mark.parametrize(
    ("filters", "found"),
    [
        (["level:postgraduate"], "law maths music"),
        (["level:Post"], ""),
        (["level:Undergraduate", " LEVEL : short  course"], "art law"),
        (["level:Postgraduate", "fee:..12000"], "law"),
        (["fee:9250..12000"], "art law"),
        (["fee:12000.01.."], "maths"),
        (["fee:500.5"], "law"),
        (["fee:*"], "art law maths"),
        (["starts:2020-03-01"], "maths"),
        (["starts:..2020-02"], "art"),
        (["starts:2020"], "art maths"),
        (["starts:today.."], "music"),
        (["type:course"], "art law maths music"),
        (["unused:1.."], ""),
    ],
)
def test_filters_narrow_with_or_without_a_query(corpus, filters, found, match):
    for query in ("", "course"):
        answer = corpus.ask(query, SETTINGS, filter=filters, match=match)
        assert (sorted(names(answer)), answer.total) == (found.split(), len(found.split()))


@pytest.mark.parametrize(
    ("sort", "first"),
    [("fee", "law art maths"), ("-Fee", "maths law art"), ("starts", "art maths music")],
)
def test_sorting_puts_pages_without_a_value_last(corpus, sort, first):
    found = names(corpus.ask("course", SETTINGS, sort=sort))
    assert (found[:3], len(found)) == (first.split(), 5)


def test_a_field_that_no_page_has_sorts_nothing_away(corpus):
    assert len(corpus.ask("course", SETTINGS, sort="unused", per_site=1).results) == 2


def test_each_count_is_what_its_filter_finds_beside_those_of_other_fields(corpus):
    chosen = ["level:Undergraduate", "fee:9000.."]
    facets = corpus.ask("", SETTINGS, filter=chosen, facets=True).facets
    assert [(each.value, each.count) for each in facets.fields["level"]] == [
        ("POSTGRADUATE", 2),
        ("Short course", 1),
        ("Undergraduate", 1),
    ]
    assert [(each.query, each.count) for each in facets.site] == [("site:a.test", 1)]
    for name, values in corpus.ask("course", SETTINGS, facets=True).facets.fields.items():
        assert bool(values) == (name != "unused")
        for each in values:
            found = corpus.ask("course", SETTINGS, filter=[f"{name}:{each.value}"])
            assert found.total == each.count


def test_a_pin_must_pass_the_filters_and_is_counted(corpus):
    pins = [{"queries": ["law"], "url": "http://a.test/art"}]
    settings = Settings.model_validate({"fields": FIELDS, "search": {"pins": pins}})
    answer = corpus.ask("law", settings, facets=True)
    assert (names(answer), len(answer.facets.fields["level"])) == (["art", "law"], 3)
    assert names(corpus.ask("law", settings, filter=["level:postgraduate"])) == ["law"]


@pytest.mark.parametrize(
    ("parameters", "says"),
    [
        ({"filter": ["colour:red"]}, "level, Fee, starts, unused, type"),
        ({"filter": ["level"]}, "a field and a value"),
        ({"filter": ["fee:£9,000"]}, "needs a number"),
        ({"filter": ["fee:nan.."]}, "needs a number"),
        ({"filter": ["starts:2027-02-30"]}, "needs a date"),
        ({"filter": ["starts:..9999"]}, "needs a date"),
        ({"sort": "level"}, "no number or date"),
        ({"sort": "-date"}, "relevance, date, Fee, starts"),
    ],
)
def test_a_mistake_is_named(corpus, parameters, says):
    with pytest.raises(BadQuery, match=says):
        corpus.ask("course", SETTINGS, **parameters)


def test_pages_of_a_sorted_list_neither_repeat_nor_skip(opensearch_url, index_prefix):
    chance = random.Random(1)
    fees = {f"c{n}": [float(chance.randrange(-3, 9))] * (n % 7 > 0) for n in range(90)}
    pages = [
        course(name, f"h{len(name + str(fee)) % 3}.test", Fee=fee) for name, fee in fees.items()
    ]
    corpus = Corpus(opensearch_url, index_prefix, pages)
    for limit, length in (({}, 90), ({"per_site": 20}, None)):
        asked = {"filter": ["type:Course"], "sort": "fee", "match": "auto", **limit}
        listed = [x for n in range(1, 6) for x in names(corpus.ask("", SETTINGS, page=n, **asked))]
        whole = names(corpus.ask("", SETTINGS, size=100, **asked))
        assert listed == whole and len(set(whole)) == (length or len(whole)) >= 40
        in_order = [(fees[name] or [99])[0] for name in whole]
        assert in_order == sorted(in_order)
