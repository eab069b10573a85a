from urllib.parse import parse_qsl

import pytest
import turbohtml

from otsing.connections import embedded
from otsing.index.document import Document
from otsing.model import urls
from otsing.model.document import Content
from otsing.web.servers import ServerListParameters, listed
from tests.search.corpus import snapshot_of

_SERVED = {
    "http://a.test/": "192.0.2.1",
    "http://a.test/2": "192.0.2.2",
    "http://a.test/3": "192.0.2.2",
    "http://b.test:81/": "192.0.2.1",
    "http://c.test/": "",
    "http://www.a.test/": "192.0.2.1",
    "http://xn--un-bka.test/": "2001:db8::1",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory, opensearch_url, module_index_prefix):
    index = embedded(tmp_path_factory.mktemp("servers"), opensearch_url, module_index_prefix).index
    index.ensure()
    documents = [Document(url, Content("x"), address=address) for url, address in _SERVED.items()]
    index.write({urls.page_id(document.url): document for document in documents}, 1)
    index.refresh()
    return snapshot_of(index).view()


def hosts(found):
    return [server.host for server in found.servers]


def test_addresses_are_counted_apart_from_names(index):
    found = listed(index, ServerListParameters())
    assert (found.hosts, found.addresses, found.indexed) == (5, 3, 7)
    assert found.servers[0].model_dump() == {
        "host": "a.test",
        "pages": 3,
        "addresses": ["192.0.2.2", "192.0.2.1"],
    }


def test_pages_turn_both_ways(index):
    first = listed(index, ServerListParameters(size=2))
    second = listed(index, ServerListParameters(size=2, after=first.next))
    last = listed(index, ServerListParameters(size=2, after=second.next))
    assert hosts(first) + hosts(second) + hosts(last) == hosts(
        listed(index, ServerListParameters())
    )
    assert (first.previous, last.next) == (None, None)
    assert listed(index, ServerListParameters(size=2, before=last.previous)) == second
    assert listed(index, ServerListParameters(size=2, before=second.previous)) == first


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        (" W.A.te", ["www.a.test"]),
        ("https://b.test:81/page", ["b.test:81"]),
        ("Õun", ["xn--un-bka.test"]),
        ("õu", ["xn--un-bka.test"]),
        ("un.te", ["xn--un-bka.test"]),
        ("192.0.2.1", ["a.test", "b.test:81", "www.a.test"]),
        ("2001:DB8:0::1", ["xn--un-bka.test"]),
        ("*", []),
    ],
)
def test_the_list_is_filtered_by_name_or_address(index, typed, found):
    assert hosts(listed(index, ServerListParameters(q=typed))) == found


def test_a_server_that_is_found_by_one_of_its_addresses_is_counted_whole(index):
    assert listed(index, ServerListParameters(q="192.0.2.1")).servers[0].pages == 3


def test_a_hosts_link_finds_as_many_pages_as_are_listed(site):
    rows = turbohtml.parse(site.get("/servers", q="hot.test").text).select("tbody tr")
    assert len(rows) > 1  # hot.test, and a name under it
    for row in rows:
        search = dict(parse_qsl(row.select("th a")[0].attrs["href"].partition("?")[2]))
        assert site.get("/api/search", **search).json["total"] == int(row.select("td")[-1].text)
