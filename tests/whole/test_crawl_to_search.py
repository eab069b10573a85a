"""From seeds to the API's answers, with the same handlers on each set of stores."""

import json

import pytest

from otsing.admin import status
from otsing.admin.crawl import revisit_all
from otsing.connections import embedded
from otsing.web import events
from otsing_local.invoke import invoke
from otsing_local.runtime import Runtime
from tests.support.aws import on_moto
from tests.support.web import Web
from tests.whole import small_web


@pytest.fixture(params=["embedded", "moto"])
def connections(request, tmp_path, opensearch_url, index_prefix):
    if request.param == "embedded":
        yield embedded(tmp_path, opensearch_url, index_prefix)
    else:
        with on_moto(opensearch_url, index_prefix) as connections:
            yield connections


def test_a_crawl_can_be_searched_and_the_next_one_follows_the_sites(connections):
    def get(path, **parameters):
        answer = invoke("search", events.get(path, parameters), connections)
        assert answer["statusCode"] == 200
        return answer["body"]

    def results(query):
        return json.loads(get("/api/search", q=query))["results"]

    def found(query):
        return sorted(result["url"].removeprefix("http://") for result in results(query))

    with Web() as web:
        small_web.publish(web)
        small_web.set_up(connections, web, delay=0)
        Runtime(connections).crawl()

        assert len(web.fetched()) == len(set(web.fetched()))
        assert found("seedlings -apple -hazel -maple") == [
            f"garden.test/{tree}" for tree in ("birch", "cherry", "elder")
        ]
        assert found("secrets") == []
        assert found("allinanchor: daftar harga") == ["kopi.test/menu"]
        assert found("pleki töömehed") == ["katus.test/"]  # one word is the catalogue's
        assert found("goreng sarapan") == ["kopi.test/menu"]  # listed under its old address
        [closed] = results("ditutup")
        assert (closed["catalogue"]["title"], closed["cached"]) == ("Restoran", None)

        small_web.change(web)
        revisit_all(connections)
        Runtime(connections).crawl()

    assert found("seedlings -apple -hazel -maple") == ["garden.test/prunus"]
    assert found("soodustus OR kümme OR poisonous") == []
    assert found("sada OR korstnaid") == ["katus.test/hind", "katus.test/uus"]
    assert "sada eurot" in get("/cache", url="http://katus.test/hind")
    figures = status.status(connections)
    assert (figures.due, figures.stored, figures.indexed, figures.hosts) == (0, 10, 10, 3)
    assert len(connections.pages.ids(limit=100)) == 10
