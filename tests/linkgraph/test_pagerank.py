from collections import Counter

import networkx
import pytest

from otsing.linkgraph import queries
from otsing.model import urls
from tests.linkgraph.graphs import analysed, moved, page, random_web, signals


def graph_of(records):
    known = {record.url: record for record in records}

    def end(url):
        for _ in range(queries.MAX_REDIRECTS + 1):
            if url not in known or not known[url].redirect:
                return None if url in known and known[url].gone else url
            url = known[url].redirect
        return None

    graph = networkx.DiGraph()
    for record in records:
        if not record.gone and not record.redirect:
            graph.add_node(record.url)
            targets = {end(link.url) for link in record.links if link.follow}
            graph.add_edges_from((record.url, to) for to in targets - {None, record.url})
    return graph


def assert_agrees(connections, records, graph):
    scores = {}
    analysed(connections, *records, take_ranks=scores.update)
    expected = networkx.pagerank(graph, alpha=0.85, tol=1e-14, max_iter=1000)
    assert {id: score / len(graph) for id, score in scores.items()} == pytest.approx(
        {urls.page_id(url): rank for url, rank in expected.items()}, abs=1e-6, rel=0
    )


@pytest.mark.parametrize("seed", range(3))
def test_pagerank_agrees_with_networkx_given_dangling_pages_and_redirects(connections, seed):
    records = random_web(seed)
    graph = graph_of(records)
    assert any(not graph.out_degree(node) for node in graph)
    assert_agrees(connections, records, graph)


def test_it_agrees_where_closed_loops_make_it_converge_slowest(connections):
    records = [page("a/1", "a/2"), page("a/2", "a/1"), page("a/3", "a/1"), page("a/4")]
    assert_agrees(connections, records, graph_of(records))


def test_the_links_of_one_other_site_to_a_page_share_the_weight_of_one(connections):
    records = random_web(3, sites=4)
    plain = graph_of(records)
    sitewide = Counter((urls.host(a), b) for a, b in plain.edges if urls.host(a) != urls.host(b))
    assert max(sitewide.values()) > 2
    weights = Counter()
    for source, target in plain.edges:
        weight = 1 / (sitewide[urls.host(source), target] or 1)
        weights[source, target] += weight
        for anywhere in plain:
            weights[source, anywhere] += (1 - weight) / len(plain)
    graph = networkx.DiGraph(plain)
    graph.add_weighted_edges_from((*edge, weight) for edge, weight in weights.items())
    assert_agrees(connections, records, graph)


def test_a_thousand_links_from_one_site_are_worth_less_than_two_sites(connections):
    farm = [page(f"farm/{n}", ("spam/", f"katus {n % 50}")) for n in range(1000)]
    friends = [page(f"{site}/", ("good/", "katus")) for site in "ab"]
    analysed(connections, *farm, *friends, page("spam/"), page("good/"))
    spam, good = signals(connections, "spam/"), signals(connections, "good/")
    assert spam.rank < good.rank
    assert (spam.sites, good.sites) == (1, 2)
    assert [anchor.sites for anchor in spam.anchors] == [1] * queries.MAX_ANCHOR_TEXTS_A_SITE


def test_a_farm_gains_nothing_by_linking_through_its_own_redirects(connections):
    farm = [page(f"farm/{n}", f"farm/out{n}") for n in range(100)]
    exits = [moved(f"farm/out{n}", "spam/") for n in range(100)]
    analysed(connections, *farm, *exits, page("a/", "good/"), page("spam/"), page("good/"))
    assert signals(connections, "spam/") == signals(connections, "good/")


def test_a_step_is_half_a_doubling_and_ignores_unrelated_sites(connections):
    analysed(connections, *(page(f"a/{n}", "a/") for n in range(10)), page("a/"))
    assert signals(connections, "a/").rank == 7  # 1 + 10 * 0.85 is between 2**3 and 2**3.5
    assert signals(connections, "a/1") is None
    analysed(connections, *random_web(0, sites=3))
    assert signals(connections, "a/").rank == 7
