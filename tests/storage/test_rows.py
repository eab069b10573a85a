import copy
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pytest

from otsing.model.errors import NewerFormat
from otsing.model.row import IndexKey, Row
from otsing.model.url_record import UrlRecord
from otsing.storage import Write
from otsing.storage.rows import Rows


@dataclass(frozen=True)
class Tree(Row):
    kind = "tree"

    name: str
    apples: int = 0
    field: str = "north"

    def index_key(self):
        return IndexKey(self.field, self.name)

    def counters(self):
        return {self.field: 1, "apples": self.apples}


@dataclass(frozen=True)
class Bush(Row):
    kind = "bush"


@pytest.fixture
def rows(stores):
    return stores.rows


def add(rows, *names):
    return rows.change_many(Tree, {name: lambda _, name=name: Tree(name) for name in names})


def test_a_row_is_found_by_its_kind_and_id(rows):
    assert add(rows, "a.test:8080") == {"a.test:8080": Tree("a.test:8080")}
    assert rows.get_many(Tree, ["a.test:8080", "b"]) == {"a.test:8080": Tree("a.test:8080")}
    assert rows.get(Bush, "a.test:8080") is None


def test_a_change_that_changes_nothing_writes_nothing(rows):
    add(rows, "a")
    before = rows.table.get(["tree:a", "tree:b"])
    rows.change_many(Tree, {"a": lambda old: old, "b": lambda old: old})
    assert rows.table.get(["tree:a", "tree:b"]) == before


def test_totals_follow_the_rows(rows):
    add(rows, "a", "b")
    rows.change(Tree, "a", lambda old: replace(old, apples=3, field="south"))
    assert rows.table.totals() == {"north": 1, "south": 1, "apples": 3}
    rows.change(Tree, "a", lambda _: None)
    assert (rows.get(Tree, "a"), rows.table.totals()) == (None, {"north": 1})


def test_no_change_is_lost_between_threads(rows):
    def grow(_):
        rows.change(Tree, "a", lambda old: Tree("a", old.apples + 1 if old else 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(grow, range(16)))
    assert rows.get(Tree, "a").apples == rows.table.totals()["apples"] == 16


def test_a_partition_is_read_range_by_range(rows):
    add(rows, *"cab")
    assert rows.query(Tree, "north", limit=2) == ([Tree("a"), Tree("b")], "b")
    assert rows.query(Tree, "north", after="b", limit=2) == ([Tree("c")], None)


def test_a_walk_goes_on_to_the_end_of_its_stretch(rows, monkeypatch):
    monkeypatch.setattr("otsing.storage.rows._PAGE", 2)
    add(rows, *"abcdefg")
    assert [tree.name for tree in rows.walk(Tree, "north", after="a", before="g")] == [*"bcdef"]


def test_a_row_from_a_later_release_is_refused(rows):
    rows.table.put([Write("tree:a", 0, '2:{"name": "a"}')])
    with pytest.raises(NewerFormat, match="upgrade Otsing"):
        rows.get(Tree, "a")


@pytest.mark.parametrize("depth", [1, 5])
def test_a_change_sees_what_another_process_wrote_after_our_read(stores, depth):
    """With a depth of 1, the row as we read it would need no write."""
    ours, url = stores.rows, "http://a.test/"
    theirs = Rows(copy.copy(stores.table))
    vars(theirs.table)["_read"] = OrderedDict()  # what it recalls is its own
    ours.put("a", UrlRecord(url, depth=1))
    ours.get(UrlRecord, "a")
    theirs.put("a", UrlRecord(url, depth=2, hops=3))
    ours.change(UrlRecord, "a", lambda old: replace(old, depth=depth))
    assert theirs.get(UrlRecord, "a") == UrlRecord(url, depth=depth, hops=3)
