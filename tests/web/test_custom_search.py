"""Google's Custom Search JSON API, through Google's own Python client."""

import json
from datetime import date

import pytest
from googleapiclient.discovery import build
from googleapiclient.discovery_cache import get_static_doc
from googleapiclient.errors import HttpError
from httplib2 import Http
from hypothesis import given
from hypothesis import strategies as st

from otsing.model.settings import Settings
from otsing.search.limits import BadQuery
from otsing.search.syntax.printer import as_typed
from otsing.web import events
from otsing.web.customsearch import partial
from otsing.web.customsearch.parameters import read_call
from tests.web.odd_web import MARKUP

DISCOVERY = json.loads(get_static_doc("customsearch", "v1"))
PARAMETERS = sorted(DISCOVERY["resources"]["cse"]["methods"]["list"]["parameters"])
TYPES = {"string": str, "integer": int, "number": float, "array": list, "object": dict}


@pytest.fixture(scope="module")
def cse(site):
    options = {"client_options": {"api_endpoint": site.url}, "http": Http(proxy_info=None)}
    with build("customsearch", "v1", developerKey="any", **options) as service:
        yield service.cse()


@pytest.fixture
def ask(cse):
    return lambda **parameters: cse.list(**{"cx": "0123:abc", **parameters}).execute()


def links(found):
    return [item["link"] for item in found.get("items", [])]


def own(site, **parameters):
    answer = site.get("/api/search", **{"match": "auto", "size": 10, **parameters}).json
    return [result["url"] for result in answer["results"]]


def check(value, schema):
    """Every key is in the discovery document, and every value has the type that it gives."""
    schema = DISCOVERY["schemas"].get(schema.get("$ref"), schema)
    assert isinstance(value, TYPES[schema["type"]])
    for item in value if isinstance(value, list) else ():
        check(item, schema["items"])
    for name in value if "properties" in schema else ():
        check(value[name], schema["properties"][name])


@pytest.mark.parametrize("query", ["fees", "šokloaad", "hinnakiri filetype:pdf", "zzqqxx", "???"])
def test_an_answer_has_the_shape_in_the_discovery_document(ask, query):
    found = ask(q=query, safe="active", gl="ee", hl="et", prettyPrint=False, lr="-lang_id")
    check(found, {"$ref": "Search"})
    assert ("items" in found) == (found["searchInformation"]["totalResults"] != "0")


def test_the_results_are_those_of_match_auto_from_any_start(ask, cse, site):
    expected = own(site, q="katus", size=100, per_site=0, duplicates=True)
    paged, start = [], 1
    while start:
        found = ask(q="katus", start=start, filter="0")
        assert ("previousPage" in found["queries"]) == (start > 1)
        paged += links(found)
        start = found["queries"].get("nextPage", [{}])[0].get("startIndex")
    assert paged == expected
    assert links(ask(q="katus", start=5, num=3, filter="0")) == expected[4:7]
    assert links(cse.siterestrict().list(q="katus").execute()) == own(site, q="katus")


@pytest.mark.parametrize(
    ("parameters", "same"),
    [
        ({"cx": "uudised"}, {"q": "katus", "section": "Uudised"}),
        ({"siteSearch": "http://muuseum.test/*"}, {"q": "katus site:muuseum.test"}),
        ({"siteSearch": "katus.test", "siteSearchFilter": "e"}, {"q": "katus -site:katus.test"}),
        ({"fileType": "PDF"}, {"q": "katus filetype:pdf"}),
        ({"lr": "lang_en|lang_id"}, {"q": "katus lang:en"}),
        ({"exactTerms": "plekk katus"}, {"q": 'katus "plekk katus"', "match": "all"}),
        ({"orTerms": "torm zzqqxx"}, {"q": "katus torm", "match": "all"}),
        ({"hq": "torm"}, {"q": "katus torm", "match": "all"}),
        ({"hq": "torm", "excludeTerms": "kool"}, {"q": "katus torm -kool", "match": "all"}),
        ({"q": None, "exactTerms": "plekk katus"}, {"q": '"plekk katus"'}),
        ({"exactTerms": "x " * 9, "orTerms": "õ" * 400}, {"q": "zzqqxx"}),  # sent as a POST
        ({"hq": "šokloaad"}, {"q": "zzqqxx"}),  # it is neither corrected nor dropped
    ],
)
def test_a_parameter_narrows_as_its_operator_does(ask, site, parameters, same):
    found = ask(**{"q": "katus", "filter": "0", **parameters})
    assert set(links(found)) == set(own(site, per_site=0, duplicates=True, **same))


def test_dates_order_and_restrict(ask, site):
    assert links(ask(q="hours", sort="date")) == own(site, q="hours", sort="date")
    assert links(ask(q="hours", dateRestrict="y99"))
    assert not links(ask(q="hours", sort="date:r::19900101"))


@pytest.mark.parametrize(
    ("age", "day"),
    [("d5", "2024-03-26"), ("w[2]", "2024-03-17"), ("m1", "2024-02-29"), ("y9999", "0001-01-31")],
)
def test_an_age_is_counted_back_from_today(age, day):
    call = read_call({"q": "x", "dateRestrict": age}, Settings(), date(2024, 3, 31))
    assert list(map(as_typed, call.request.required)) == [f"published_after:{day}"]


def test_a_page_s_text_is_escaped_and_the_query_s_words_are_bold(ask):
    [item] = ask(q="quokka title")["items"]
    assert item["title"] == f"Title {MARKUP}"
    assert item["htmlTitle"].startswith("<b>Title</b> &lt;img")
    assert item["htmlSnippet"].startswith("<b>quokka</b> &lt;img")
    assert "<" not in item["htmlFormattedUrl"]


def test_spelling_promotions_files_and_meta_tags(ask):
    assert ask(q="šokloaad", lr="lang_et")["spelling"] == {
        "correctedQuery": "šokolaad",
        "htmlCorrectedQuery": "<b><i>šokolaad</i></b>",
    }
    found = ask(q="fees")
    assert [each["link"] for each in found["promotions"]] == ["http://library.test/charges"]
    assert "viewport" in found["items"][0]["pagemap"]["metatags"][0]
    assert ask(q="hinnakiri", fileType="pdf")["items"][0]["mime"] == "application/pdf"


def test_fields_selects_parts_of_the_answer(ask):
    assert ask(q="fees", num=1, fields="items(link,pagemap/none),queries/*/startIndex") == {
        "queries": {"request": [{"startIndex": 1}], "nextPage": [{"startIndex": 2}]},
        "items": [{"link": "http://library.test/charges"}],
    }
    assert ask(q="zzqqxx", fields="items/link") == {}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("searchType", "image"), ("imgSize", "HUGE"), ("rights", "cc_attribute"), ("q", " ")],
        *[("linkSite", "a.test"), ("num", 11), ("num", 0), ("start", 92), ("start", -1)],
        *[("sort", "date:a"), ("sort", "date:r:20261399:"), ("dateRestrict", "x"), ("lr", "x-")],
        *[("filter", "2"), ("siteSearch", "ftp://a"), ("fields", "items("), ("fields", "itmes")],
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(ask, name, value):
    with pytest.raises(HttpError) as raised:
        ask(**{"q": "katus", name: value})
    error = json.loads(raised.value.content)["error"]
    assert (raised.value.status_code, error["code"]) == (400, 400)
    assert (error["status"], error["errors"][0]["domain"]) == ("INVALID_ARGUMENT", "global")
    assert f"parameter {name} " in raised.value.reason


def test_an_index_that_is_down_is_an_error_that_the_clients_retry(site_with_index_down):
    answer = site_with_index_down.get("/customsearch/v1", q="katus")
    assert (answer.status, answer.json["error"]["status"]) == (503, "UNAVAILABLE")


@given(st.dictionaries(st.sampled_from(PARAMETERS), st.text('ad19:r-_|("*, õ'), max_size=2))
def test_any_parameters_are_read_or_refused(parameters):
    try:
        call = read_call({"q": "katus", **parameters}, Settings(), date(2026, 1, 1))
    except BadQuery:
        return
    first = (call.request.page - 1) * call.request.size + call.skipped
    assert (first + 1, call.request.size - call.skipped) == (call.start, call.num)


@given(st.text("ab*(),/ ", max_size=12))
def test_any_selection_is_refused_or_takes_only_what_is_there(expression):
    try:
        wanted = partial.paths(expression, "ab")
    except BadQuery:
        return
    assert partial.select({"a": [{"b": 0}]}, wanted) in (None, {"a": [{"b": 0}]})


@pytest.mark.parametrize(
    ("method", "headers"), [("POST", {"X-HTTP-Method-Override": "GET"}), ("GET", {})]
)
def test_a_long_query_comes_in_the_body_whoever_applies_the_override(site, method, headers):
    event = events.with_body(events.get("/customsearch/v1", {}, headers), method, b"q=wombat")
    response = site.send(event)
    assert (len(response.json["items"]), response.headers["Cache-Control"]) == (1, "no-store")
