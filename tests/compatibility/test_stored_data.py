"""What each release stored opens whole: its rows, pages, users, figures and queued messages."""

import json
import pkgutil
import re
import sqlite3
import time
from contextlib import closing
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from filelock import FileLock

import otsing as package
from otsing.connections import embedded
from otsing.index.mapping import FORMAT
from otsing.model.row import Row
from otsing_local.installation import LocalInstallation
from tests.compatibility import installation
from tests.compatibility.installation import (
    LINKS_NOT_STORED,
    NOT_FETCHED,
    PASSWORD,
    RELEASES,
    STAFF,
    TO_FETCH_AGAIN,
    UPLOAD,
    USER,
    http,
    missing,
)
from tests.console.visiting import Visitor
from tests.support.command import wait_until

# What is no longer written, on purpose: nothing reads the flag, the two totals and the old digest
# of the scope. A host with work moves to a partition of its own, and a block is listed by its URL.
GIVEN_UP = re.compile(
    r"/rows/host:.*/budgeted is gone"
    r"|/rows/swept:main/0/scope is gone"
    r"|/rows/block:[^/]*/2 was '[0-9a-f]+', and is 'http.*"
    r"|/totals/(busy hosts|booked) is gone"
    r"|/rows/host:[^/]*/1 was 'hosts', and is '(active|scheduled) hosts'"
)


@pytest.fixture(params=RELEASES)
def otsing(request, restore, tmp_path, index_prefix):
    return restore(request.param, tmp_path, index_prefix)


@pytest.fixture
def latest(restore, tmp_path, index_prefix):
    return restore(RELEASES[-1], tmp_path, index_prefix)


def query(otsing, sql):
    with closing(sqlite3.connect(otsing.data / "otsing.db")) as database:
        return database.execute(sql).fetchall()


def live_format(otsing):
    url = "{OTSING_OPENSEARCH_URL}/{OTSING_INDEX}-pages/_mapping".format_map(otsing.env)
    [index] = json.loads(http(url)[2]).values()
    return index["mappings"]["_meta"]["format"]


def assert_soon(differences):
    """A change takes a few seconds to show on the site."""
    deadline = time.monotonic() + 15
    while (found := differences()) and time.monotonic() < deadline:
        time.sleep(0.5)
    assert not found, found


def served_otherwise(get, answers):
    """A query may find more than it did, unless it found nothing."""
    old, new = answers["served"], installation.served_state(get, answers.get("token"))
    gained = [q for q, found in old["results"].items() if new["results"][q] and not found]
    return missing(old, new) + gained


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
    assert kinds - {("chores", "collect")} == {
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


def times_in(why):
    """Its sentences may change, and not the times that they give."""
    return {
        path: set(re.findall(r"\d{4}-\d\d-\d\d \S+", str(lines))) for path, lines in why.items()
    }


def test_an_upgrade_answers_as_before_finishes_the_work_and_fetches_nothing_again(otsing):
    answers = otsing.answers
    stored, now = answers["stored"], installation.stored_state(otsing, "--private")
    stored["status"].pop("indexed", None)  # the index has just been replaced
    assert times_in(now.pop("why")) == times_in(stored.pop("why"))
    assert missing(stored, now) == []

    with installation.serving_sites() as web, installation.serving(otsing) as get:
        wait_until(lambda: get("/health")[0] == 200)
        assert_soon(lambda: served_otherwise(get, answers))
        assert json.loads(get("/api/search", q="plekk kauts", match="auto")[2])["total"]
        assert json.loads(get("/api/suggest", q="kors")[2])["suggestions"] == ["korsten"]
        assert live_format(otsing) == FORMAT
        assert web.log == []

        otsing("resume")
        done = otsing.run("crawl")
        assert (done.returncode, "failed" in done.stderr) == (0, False), done.stderr
        asked_again = [TO_FETCH_AGAIN, *(LINKS_NOT_STORED if "token" in answers else ())]
        assert sorted(web.fetched()) == sorted([*NOT_FETCHED, *asked_again])
        assert otsing.status()["dead_letters"] == 1  # the recorded one
        otsing("dead-letters", "retry")

        status = otsing.status()
        assert (status["dead_letters"], set(status["queued"].values())) == (0, {0})
        assert not status["reindexing"]
        assert status["indexed"] == status["stored"] == stored["status"]["stored"] + 2
        assert otsing.found("leiliruum OR haavapuust OR kartul") == {
            "http://uus.test/",
            *NOT_FETCHED,
        }
        assert_soon(lambda: served_otherwise(get, answers))


def test_the_site_says_that_it_is_rebuilding_and_reads_nothing_of_the_old_index(latest):
    with FileLock(latest.data / "runtime.lock") as rebuilding, installation.serving(latest) as get:
        assert get("/health")[0] == 503
        page = get("/", q="katus")[2]
        assert ("being rebuilt" in page, "katus.test/plekk" in page) == (True, False)
        rebuilding.release()
        wait_until(lambda: get("/health")[0] == 200)

        def found(**token):
            answer = get("/api/search", q="koosolek OR palgatabel", **token)[2]
            return {result["url"] for result in json.loads(answer)["results"]}

        # That release showed everyone a page that only a private one links to.
        assert_soon(lambda: found() or found(token=latest.answers["token"]) ^ {STAFF, UPLOAD})


def test_a_search_from_the_command_line_waits_for_the_rebuild(latest):
    assert latest.found("roovitus") == {"http://katus.test/hinnad.txt"}


def test_a_user_signs_in_and_finds_the_log_and_the_history_of_the_settings(latest, monkeypatch):
    for name in ("OTSING_OPENSEARCH_URL", "OTSING_INDEX"):
        monkeypatch.setenv(name, latest.env[name])
    editor = Visitor(LocalInstallation(latest.data, None, print))
    editor.sign_in(USER, PASSWORD)
    assert USER in editor.get("/log").text
    assert "lõõr" in editor.get("/settings/history").text


def test_neither_a_new_folder_nor_a_restored_one_takes_a_released_index(latest):
    assert "another installation" in latest.refusal("crawl", "--data", "new", "http://a.test/")
    latest("backup", "backup.tar.gz")
    assert "another installation" in latest.refusal("restore", "backup.tar.gz", "--data", "other")
    assert live_format(latest) == 3
