"""One block, one row and one undo cover a page's twins, and the message says what happened."""

from types import SimpleNamespace

import pytest

from otsing.admin import blocks
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.row import IndexKey
from otsing.storage import Write
from otsing.storage import blocks as stored
from tests.support.web import page

TOWN = "http://www.town.test/"
NEWS = {f"{TOWN}news/{number}" for number in range(3)}


@pytest.fixture
def town(robot, web):
    for url in (TOWN, *NEWS):
        web[url] = page(f"Page {url}", f"text of {url}", *sorted(NEWS))
    robot.crawl(TOWN)
    return SimpleNamespace(connections=lambda **_: robot.connections, drain=robot.drain)


def listed(town):
    return [each.target for each in blocks.listed(town)]


def block(town, *addresses):
    return [outcome.message for outcome in blocks.block_addresses(town, addresses)]


def test_a_block_covers_the_twins_and_counts_their_pages(robot, town):
    assert block(town, "https://town.test/news/1", "town.test/news/*", "town.test/sport/*") == [
        "Blocked 1 page: https://town.test/news/1",
        "Blocked 2 pages: https://town.test/news/*",
        "No page matches https://town.test/sport/*. The block holds for any that is found later.",
    ]
    assert robot.stored() == robot.indexed() == {TOWN}
    assert block(town, f"{TOWN}news/*") == [f"{TOWN}news/* is blocked already."]
    assert listed(town) == [f"https://town.test/{x}" for x in ("news/*", "news/1", "sport/*")]

    [said] = blocks.unblock_addresses(town, [f"{TOWN}news/1"])
    assert "a wider block still covers it" in said
    with pytest.raises(OtsingError, match="no block of its own"):
        blocks.unblock_addresses(town, [f"{TOWN}news/2"])
    blocks.unblock_addresses(town, [f"{TOWN}news/*"])
    robot.crawl()
    assert robot.indexed() == {TOWN, *NEWS}


def store_as_released(table, id, data):
    table.put([Write(f"block:{id}", 0, f"1:{data}", IndexKey("blocks", id))])


def test_twins_that_a_release_stored_apart_are_one_block(connections):
    pages = ["https://town.test/a", "http://town.test/a", "http://town.test/old/*"]
    for url in pages:
        store_as_released(connections.table, urls.page_id(url), f'{{"target":"{url}"}}')
    both = '["https://town.test/news/","http://town.test/news/"]'
    row = f'{{"target":"town.test","prefixes":{both},"only_prefixes":true}}'
    store_as_released(connections.table, "town.test", row)
    town = SimpleNamespace(connections=lambda **_: connections)

    asked = {f"{TOWN}a", f"{TOWN}news/1", f"{TOWN}old/1"}
    assert stored.blocked(connections.rows, [*asked, TOWN]) == asked
    assert len(targets := listed(town)) == 3
    assert all(blocks.unblock(connections, target) for target in targets)
    assert (listed(town), stored.blocked(connections.rows, asked)) == ([], set())


def test_a_block_holds_before_the_tables_index_lists_it(connections, monkeypatch):
    blocks.block(connections, f"{TOWN}a")
    lagging = connections.table.query("blocks", limit=10)
    monkeypatch.setattr(connections.table, "query", lambda *_, **__: lagging)
    blocks.block(connections, f"{TOWN}b")
    blocks.unblock(connections, f"{TOWN}a")
    assert stored.blocked(connections.rows, [f"{TOWN}a", f"{TOWN}b"]) == {f"{TOWN}b"}


def test_many_blocks_are_listed_without_their_rows_and_then_cost_one_read(connections, monkeypatch):
    many = blocks.block(connections, *(f"{TOWN}{number}" for number in range(10_500)))
    read, get = [], connections.table.get
    monkeypatch.setattr(connections.table, "get", lambda keys: read.extend(keys) or get(keys))
    assert len(stored.in_force(connections.rows).pages) == len(many)
    assert len(read) < 200
    read.clear()
    assert stored.blocked(connections.rows, [f"{TOWN}7", TOWN]) == {f"{TOWN}7"}
    assert len(read) == 1
