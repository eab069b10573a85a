"""What release b1645f4 stored opens whole: its rows, pages, index and queued messages."""

import json
import pkgutil
import re
import sqlite3
from contextlib import closing
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import otsing as package
from otsing.connections import embedded
from otsing.index.mapping import FORMAT
from otsing.model.row import Row
from tests.compatibility import installation
from tests.compatibility.installation import NOT_FETCHED, TO_FETCH_AGAIN, http, missing

# What is no longer written, on purpose: nothing reads the flag and the two totals, and a host
# with work moves to a partition of its own.
GIVEN_UP = re.compile(
    r"/rows/host:.*/budgeted is gone"
    r"|/totals/(busy hosts|booked) is gone"
    r"|/rows/host:[^/]*/1 was 'hosts', and is '(active|scheduled) hosts'"
)


@pytest.fixture
def otsing(restore, tmp_path, index_prefix):
    return restore(tmp_path, index_prefix)


def query(otsing, sql):
    with closing(sqlite3.connect(otsing.data / "otsing.db")) as database:
        return database.execute(sql).fetchall()


def live_format(otsing):
    url = "{OTSING_OPENSEARCH_URL}/{OTSING_INDEX}-pages/_mapping".format_map(otsing.env)
    [index] = json.loads(http(url)[2]).values()
    return index["mappings"]["_meta"]["format"]


def assert_served_as_recorded(get, answers):
    """A query may find more than it did, unless it found nothing."""
    old, new = answers["served"], installation.served_state(get)
    assert missing(old, new) == []
    assert [q for q, found in old["results"].items() if new["results"][q] and not found] == []


def row_classes():
    for module in pkgutil.walk_packages(package.__path__, "otsing."):
        if "(Row)" in Path(find_spec(module.name).origin).read_text():
            import_module(module.name)
    return {
        each.kind: each for each in Row.__subclasses__() if each.__module__.startswith("otsing.")
    }


def test_the_recording_has_every_kind_of_message_and_a_scheduled_run(otsing):
    kinds = {
        (queue, json.loads(body).get("do", "Records" in body and "S3 event"))
        for queue, body in query(otsing, "SELECT queue, body FROM messages")
    }
    assert kinds == {
        ("frontier", False),
        ("pages", "S3 event"),
        ("pages", "harvest"),
        ("chores", "publish"),
        ("chores", "sweep"),
        ("chores", "rebuild"),
        ("chores-dead", "publish"),
    }
    assert query(otsing, """SELECT key FROM items WHERE data LIKE '%"bookings"%'""")


def test_every_row_is_read_and_written_back_as_it_was(otsing, tmp_path):
    old, new = embedded(otsing.data, "").rows, embedded(tmp_path / "otsing-data-2", "").rows
    classes, keys = row_classes(), [key for (key,) in query(otsing, "SELECT key FROM items")]
    for key in keys:
        kind, _, id = key.partition(":")
        new.put(id, old.get(classes[kind], id))

    def contents():
        rows = query(otsing, "SELECT key, data, lane, place FROM items")
        return {
            "rows": {key: [json.loads(data[2:]), lane, place] for key, data, lane, place in rows},
            "totals": dict(query(otsing, "SELECT name, value FROM totals WHERE value")),
        }

    before, otsing.data = contents(), tmp_path / "otsing-data-2"
    assert [each for each in missing(before, contents()) if not GIVEN_UP.match(each)] == []


def test_an_upgrade_answers_as_before_finishes_the_work_and_fetches_nothing_again(otsing, answers):
    with installation.serving_sites() as web, installation.serving(otsing) as get:
        assert missing(answers["stored"], installation.stored_state(otsing)) == []
        assert_served_as_recorded(get, answers)
        assert json.loads(get("/api/search", q="plekk kauts", match="auto")[2])["total"]
        assert json.loads(get("/api/suggest", q="kors")[2])["suggestions"] == ["korsten"]
        assert live_format(otsing) == 2
        assert web.log == []

        otsing("resume")
        done = otsing.run("crawl")
        assert (done.returncode, "failed" in done.stderr) == (0, False), done.stderr
        assert sorted(web.fetched()) == sorted([*NOT_FETCHED, TO_FETCH_AGAIN])
        assert otsing.status()["dead_letters"] == 1  # the recorded one
        otsing("dead-letters", "retry")

        status = otsing.status()
        assert (status["dead_letters"], set(status["queued"].values())) == (0, {0})
        assert (live_format(otsing), status["reindexing"]) == (FORMAT, False)
        assert status["indexed"] == status["stored"] == answers["stored"]["status"]["stored"] + 2
        assert otsing.found("leiliruum OR haavapuust OR kartul") == {
            "http://uus.test/",
            *NOT_FETCHED,
        }
        assert_served_as_recorded(get, answers)
