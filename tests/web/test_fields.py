"""A site's own fields in the API, in Google's API and in MCP."""

import json
from urllib.request import urlopen

import pytest

from otsing.admin.index import ensure_index
from otsing.connections import embedded
from otsing.model import urls
from otsing.model.settings import Settings
from otsing.web import events
from otsing_local.invoke import bound
from tests.search.test_fields import COURSES
from tests.support.serving import fronting
from tests.web.conftest import Site

SETTINGS = {
    "fields": {
        "level": {"from": ["meta:og:level", "jsonld:educationalLevel"], "label": "Level of study"},
        "Fee": {"from": "jsonld:offers.price", "type": "number"},
    },
    "sections": {"Music": ["b.test"], "Staff": ["inner.test"]},
}


@pytest.fixture(scope="module")
def college(tmp_path_factory, opensearch_url, module_index_prefix):
    connections = embedded(tmp_path_factory.mktemp("college"), opensearch_url, module_index_prefix)
    ensure_index(connections)
    connections.index.write({urls.page_id(each.url): each for each in COURSES}, 1)
    connections.index.refresh()
    return Site(connections, settings=Settings.model_validate(SETTINGS))


def titles(items):
    return " ".join(each["title"] for each in items)


def test_filter_may_be_repeated_and_q_left_out(college):
    function = bound("search", college.connections, lambda: college.settings)
    asked = "filter=level:Undergraduate&filter=fee:..12000&filter=level:Short+course&sort=-fee"
    with fronting(function, "127.0.0.1", 0) as url:
        assert titles(json.load(urlopen(f"{url}/api/search?{asked}"))["results"]) == "law art"
    assert not list(college.connections.search_log.read(0))
    assert college.get("/api/search", sort="fee").json["error"]["code"] == "empty_query"


def test_the_fields_are_listed_with_their_labels(college):
    assert college.get("/api/fields").json == {
        "fields": [
            {"name": "level", "label": "Level of study", "type": "keyword"},
            {"name": "Fee", "label": "Fee", "type": "number"},
        ],
        "pictures": False,
    }


@pytest.mark.parametrize(
    ("parameters", "found"),
    [
        ({"q": "course more:pagemap:metatags-og_level:undergraduate"}, "art"),
        ({"q": "more:p:course-educationallevel:short_course,undergraduate"}, "law art"),
        ({"q": "course", "hq": "more:p:metatags-og:level:short*course"}, "law"),
        ({"q": "more:p:offer-price -more:p:metatags-level:postgraduate"}, "art"),
        ({"q": "more:p:x-level:postgraduate more:p:offer-price:13290"}, "maths"),
    ],
)
def test_googles_pagemap_filters_and_sort_go_by_the_fields(college, parameters, found):
    items = college.get("/customsearch/v1", sort="offer-price:a", **parameters).json["items"]
    assert titles(items) == found
    assert items[0]["pagemap"]["cse_image"] == [{"src": f"{items[0]['link']}.png"}]


@pytest.mark.parametrize(
    "q", ["a more:pagemap:metatags-colour:red", "a more:p:course", "a OR more:p:x-level:b"]
)
def test_a_pagemap_filter_that_cannot_be_kept_is_refused(college, q):
    response = college.get("/customsearch/v1", q=q)
    assert (response.status, "more:pagemap:" in response.json["error"]["message"]) == (400, True)


def rpc(site, method, **params):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    return site.send(events.with_body(events.get("/mcp"), "POST", body.encode())).json["result"]


def test_mcp_tells_of_the_fields_and_of_only_the_sections_that_have_pages(college):
    arguments = rpc(college, "tools/list")["tools"][0]["inputSchema"]["properties"]
    assert "level (Level of study, a keyword)" in arguments["filters"]["description"]
    assert arguments["sort"]["enum"] == ["relevance", "date", "Fee", "-Fee"]
    assert arguments["section"]["enum"] == ["Music"]

    asked = {"filters": ["level:undergraduate"], "sort": "Fee"}
    found = rpc(college, "tools/call", name="search", arguments=asked)["structuredContent"]
    assert [each["fields"]["Fee"] for each in found["results"]] == [[9250]]
    assert found["values"]["level"]["Postgraduate"] == 3


def test_a_keywords_words_are_searched(college):
    assert titles(college.get("/api/search", q="short").json["results"]) == "law"
