from concurrent.futures import ThreadPoolExecutor

import pytest

from otsing.model.row import IndexKey
from otsing.storage import MAX_ITEM_BYTES, IndexEntry, Write


@pytest.fixture
def table(stores):
    return stores.table


def version(table, key):
    return table.get([key])[key].version


def list_in(table, partition, sort_keys):
    table.put(
        [
            Write(f"{partition}:{sort_key}", 0, "", IndexKey(partition, sort_key))
            for sort_key in sort_keys
        ]
    )


def sort_keys(table, partition="a", limit=100, **bounds):
    return [listed.sort_key for listed in table.query(partition, limit=limit, **bounds)]


def test_an_item_reads_as_written_and_a_missing_one_is_left_out(table):
    assert table.put([Write("õun", 0, 'ä "\0 😀')]) == set()
    found = table.get(["õun", "pirn", "õun"])
    assert {key: item.data for key, item in found.items()} == {"õun": 'ä "\0 😀'}


def test_empty_calls_do_nothing(table):
    assert (table.get([]), table.put([]), sort_keys(table), table.totals()) == ({}, set(), [], {})


def test_more_items_than_one_request_holds_are_all_read(table):
    keys = [f"k{n}" for n in range(130)]
    table.put([Write(key, 0, key) for key in keys])
    assert sorted(item.data for item in table.get(keys).values()) == sorted(keys)


@pytest.mark.parametrize("data", ["late", None])
def test_a_write_or_a_delete_from_an_old_version_is_lost(table, data):
    table.put([Write("k", 0, "first")])
    old = version(table, "k")
    assert table.put([Write("k", old, "second")]) == set()
    assert table.put([Write("k", old, data)]) == {"k"}
    assert table.put([Write("k", 0, data)]) == {"k"}
    assert table.get(["k"])["k"].data == "second"


def test_a_deleted_item_is_not_brought_back_by_one_who_read_it_earlier(table):
    table.put([Write("k", 0, "first")])
    old = version(table, "k")
    assert table.put([Write("k", old, None)]) == set()
    assert table.put([Write("k", old, "late")]) == {"k"}
    assert table.get(["k"]) == {}


def test_an_item_made_anew_does_not_pass_for_the_deleted_one(table):
    table.put([Write("k", 0, "first")])
    old = version(table, "k")
    table.put([Write("k", old, None)])
    table.put([Write("k", 0, "anew")])
    assert table.put([Write("k", old, "late")]) == {"k"}


def test_a_lost_write_holds_up_no_other_and_adds_to_no_counter(table):
    table.put([Write("taken", 0, "")])
    writes = [Write(key, 0, "new", counters={key: 1}) for key in ("taken", "free")]
    assert table.put(writes) == {"taken"}
    assert table.totals() == {"free": 1}


def test_of_racing_writers_exactly_one_wins(table):
    def claim(number):
        return table.put([Write("lease", 0, str(number), counters={"leases": 1})])

    with ThreadPoolExecutor(8) as pool:
        lost = list(pool.map(claim, range(8)))
    assert lost.count(set()) == 1
    assert table.get(["lease"])["lease"].data == str(lost.index(set()))
    assert table.totals() == {"leases": 1}


def test_the_size_limit_counts_bytes(table):
    table.put([Write("k", 0, "õ" * (MAX_ITEM_BYTES // 2), IndexKey("a", "b"))])
    with pytest.raises(ValueError, match="larger than"):
        table.put([Write("big", 0, "õ" * (MAX_ITEM_BYTES // 2 + 1))])
    assert list(table.get(["k", "big"])) == ["k"]


def test_a_partition_is_in_the_order_of_utf8_bytes(table):
    list_in(table, "a", ["õ", "😀", "b", "10", "Z", "9", "\uffee"])
    list_in(table, "other", ["c"])
    assert sort_keys(table) == ["10", "9", "Z", "b", "õ", "\uffee", "😀"]
    assert table.query("other", limit=5) == [IndexEntry("other:c", "c")]


def test_a_range_of_a_partition_leaves_out_both_its_ends(table):
    list_in(table, "a", "12345")
    assert sort_keys(table, limit=2) == ["1", "2"]
    assert sort_keys(table, after="3") == ["4", "5"]
    assert sort_keys(table, before="3") == ["1", "2"]
    assert sort_keys(table, after="1", before="5") == ["2", "3", "4"]
    assert sort_keys(table, after="1", before="5", limit=2) == ["2", "3"]
    assert sort_keys(table, after="0", before="9", limit=2) == ["1", "2"]
    assert sort_keys(table, after="4", before="2") == sort_keys(table, before="") == []


def test_an_item_is_listed_only_where_its_last_write_put_it(table):
    table.put([Write(key, 0, "", IndexKey("a", key)) for key in ("moved", "unlisted", "deleted")])
    table.put(
        [
            Write("moved", version(table, "moved"), "", IndexKey("b", "1")),
            Write("unlisted", version(table, "unlisted"), ""),
            Write("deleted", version(table, "deleted"), None),
        ]
    )
    assert (sort_keys(table, "a"), sort_keys(table, "b")) == ([], ["1"])


def test_totals_sum_the_counters_and_leave_out_zeros(table):
    table.put([Write("a", 0, "", counters={"known": True, "version": 2, "bytes": 2**40})])
    table.put([Write("b", 0, "", counters={"known": 1, "version": -2, "owed ä": -3})])
    assert table.totals() == {"known": 2, "bytes": 2**40, "owed ä": -3}


def test_totals_hold_any_number_of_names(table):
    many = {f"due:{hour}": hour + 1 for hour in range(350)}
    table.put([Write("a", 0, "", counters=many)])
    assert table.totals() == many


def test_buffered_counters_are_all_there_when_the_block_ends_even_by_an_error(table):
    with pytest.raises(KeyError), table.buffered_counters(), ThreadPoolExecutor(4) as pool:
        list(pool.map(table.put, [[Write(key, 0, "", counters={"known": 1})] for key in "abcdef"]))
        raise KeyError
    assert table.totals() == {"known": 6}
