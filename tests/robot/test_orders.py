"""The crawl orders, on graphs small enough to work by hand."""

import pytest

from otsing.frontier import recount
from otsing.model.host_record import HostRecord
from tests.support.web import page

GRAPH = {
    "r": "abc",
    "a": "dce",
    "b": "ef",
    "c": "g",
    "d": "rh",
    "e": "",
    "f": "a",
    "g": "",
    "h": "",
}


def crawled(robot, web, graph, **crawl):
    for name, links in graph.items():
        web[f"http://a.test/{name}"] = page(name, f"text of {name}", *(f"/{x}" for x in links))
    robot.configure(crawl=crawl)
    robot.crawl("http://a.test/r")
    return [url.removeprefix("http://a.test/") for url in web.fetched()]


@pytest.mark.parametrize(("order", "expected"), [("bfs", "rabcdefgh"), ("dfs", "radhcgebf")])
def test_the_textbook_orders(robot, web, order, expected):
    assert "".join(crawled(robot, web, GRAPH, order=order)) == expected


def test_backlinks_takes_the_most_linked_first(robot, web):
    graph = {"r": "abcz", "a": "z", "b": "", "c": "", "z": "c"}
    assert "".join(crawled(robot, web, graph, order="backlinks")) == "razcb"


def test_a_host_whose_count_a_kill_left_below_zero_is_still_crawled(robot, web, monkeypatch):
    monkeypatch.setattr(recount, "advance", lambda *_, **__: False)
    robot.connections.rows.put("a.test", HostRecord("a.test", pages=-1))
    assert sorted(crawled(robot, web, GRAPH, order="backlinks")) == sorted(GRAPH)


def test_a_count_that_a_kill_left_too_high_gives_the_budget_back(robot, web):
    robot.connections.rows.put("a.test", HostRecord("a.test", pages=2))
    assert len(crawled(robot, web, GRAPH, max_pages_per_host=3)) == 3
    assert robot.connections.rows.get(HostRecord, "a.test").pages == 3


def test_forward_links_goes_by_the_linking_page_and_then_by_the_page_itself(robot, web):
    graph = {"r": "ab", "a": "xyz", "b": "", "x": "", "y": "rabx", "z": ""}
    assert "".join(crawled(robot, web, graph, order="forward-links")) == "raxybz"
    web.log.clear()
    robot.again()
    assert [url[-1] for url in web.fetched()][:3] == ["y", "a", "r"]


def test_pagerank_prefers_a_link_from_a_page_with_few(robot, web):
    graph = {"r": "ab", "a": "uvwx", "b": "z", **dict.fromkeys("uvwxz", "")}
    assert "".join(crawled(robot, web, graph, order="pagerank")) == "rabzuvwx"


def test_similarity_follows_the_topic(robot, web):
    graph = {"r": ["cars", "boats", "roofing"], "cars": "", "boats": "", "roofing": ["x"], "x": ""}
    fetched = crawled(robot, web, graph, order="similarity", topic="roofing")
    assert fetched[:3] == ["r", "roofing", "x"]


def test_location_prefers_short_paths(robot, web):
    graph = {"r": ["a/b/c", "a/long", "a/b", "z"]}
    assert crawled(robot, web, graph, order="location") == ["r", "z", "a/b", "a/long", "a/b/c"]


def test_between_hosts_the_order_decides_who_gets_a_limited_budget(robot, web):
    robot.configure(crawl={"order": "location", "max_pages": 6}, connect_to={"*": web.address})
    for host in ("a.test", "b.example.com"):
        web[f"http://{host}/"] = page(host, "", *(f"/{n}" for n in range(5)))
        web |= {f"http://{host}/{n}": page(f"{n}", f"word{n}") for n in range(5)}
    robot.crawl("http://a.test/", "http://b.example.com/")
    assert [url for url in robot.indexed() if "a.test" in url] == ["http://a.test/"]
    assert len(robot.indexed()) == 6
