"""Totals and counts that are wrong, as a function that dies on AWS leaves them."""

import uuid
from dataclasses import replace

import pytest

from otsing.admin import seeds, status
from otsing.frontier import freshness, recount
from otsing.frontier.records import RecordWriter
from otsing.model.clock import Deadline
from otsing.model.host_record import HostRecord
from otsing.model.url_record import UrlRecord
from otsing.storage import Write
from otsing_local.invoke import invoke
from otsing_local.runtime import Runtime
from tests.support.web import page

FRONT = "http://a.test/"


@pytest.fixture(autouse=True)
def site(web):
    web[FRONT] = page("Front", "text", *range(12))
    web |= {f"{FRONT}{n}": page(f"Page {n}", f"word{n}") for n in range(12)}


def drift(robot, **amounts):
    counters = {name.replace("_", " "): amount for name, amount in amounts.items()}
    assert not robot.connections.table.put([Write(f"x:{uuid.uuid4()}", 0, "", None, counters)])


def crawl_without_recovering(robot):
    """As on AWS, where no start-up precedes a crawl."""
    seeds.add(robot.connections, [FRONT])
    Runtime(robot.connections).crawl()


@pytest.mark.parametrize("amount", [-1, 1])
@pytest.mark.parametrize("total", ["booked", "busy_hosts"])
def test_the_totals_that_an_older_release_steered_by_change_nothing(robot, total, amount):
    robot.configure(crawl={"max_pages": 5})
    drift(robot, **{total: amount})
    crawl_without_recovering(robot)
    assert len(robot.stored()) == 5
    assert invoke("dispatch", {}, robot.connections)["idle"]


@pytest.mark.parametrize("amounts", [{"stored": 3}, {"stored": 9, "pages_by_host": 9}])
def test_a_total_that_is_too_high_holds_max_pages_back_only_until_it_is_recounted(robot, amounts):
    robot.configure(crawl={"max_pages": 5})
    drift(robot, **amounts)
    crawl_without_recovering(robot)
    assert len(robot.stored()) == status.status(robot.connections).stored == 5


def test_a_total_that_is_too_low_is_corrected_before_the_next_crawl(robot):
    robot.configure(crawl={"max_pages": 4})
    robot.crawl(FRONT)
    drift(robot, stored=-3)
    robot.configure(crawl={"max_pages": 6})
    robot.crawl()
    assert len(robot.stored()) == 6


@pytest.mark.parametrize("counts", [{"pages": 3}, {"fetched": 300}, {"pages": 9, "fetched": -2}])
def test_a_wrong_count_of_a_host_does_not_stop_it(robot, counts):
    robot.configure(crawl={"max_pages_per_host": 5})
    robot.connections.rows.put("a.test", HostRecord("a.test", **counts))
    crawl_without_recovering(robot)
    assert len(robot.stored()) == 5
    host = robot.connections.rows.get(HostRecord, "a.test")
    assert (host.pages, host.fetched, host.urls) == (5, 5, 13)


def test_a_recount_mends_all_of_status_and_can_be_spread_over_rounds(robot, clock, monkeypatch):
    robot.crawl(FRONT)
    rows, tasks = robot.connections.rows, robot.connections.queues.tasks
    right = rows.table.totals()
    drift(robot, known=-2, hosts=1, bytes=-999, **{"cause:HTTP_404": 1})
    monkeypatch.setattr(recount, "_URLS_A_READ", 4)
    rounds = 0
    while recount.advance(rows, tasks, Deadline(clock.clock, at=0), at_rest=True):
        rounds += 1
    assert rounds > 3
    assert rows.table.totals() == right


def test_a_lost_index_is_rebuilt_whatever_the_totals_say(robot):
    robot.crawl(FRONT)
    drift(robot, stored=-13, pages_by_host=-13)
    robot.connections.index.drop()
    robot.crawl()
    assert len(robot.indexed()) == 13


def test_a_rule_that_is_retried_after_a_conflict_deletes_a_page_once(robot, monkeypatch):
    robot.crawl(FRONT)
    rows, pages, record = robot.connections.rows, robot.connections.pages, robot.record(FRONT)
    deleted, put, conflicts = [], rows.table.put, [1, 2]

    def after_another_writer(writes):
        if conflicts:
            link_number = conflicts.pop()
            monkeypatch.setattr(rows.table, "put", put)
            rows.change(UrlRecord, record.id, lambda old: replace(old, link_number=link_number))
            monkeypatch.setattr(rows.table, "put", after_another_writer)
        return put(writes)

    monkeypatch.setattr(pages, "delete", deleted.append)
    monkeypatch.setattr(rows.table, "put", after_another_writer)
    RecordWriter(rows, pages).apply(record, lambda old: freshness.suspended(old, "blocked"))
    assert (deleted, conflicts) == ([record.id], [])
    assert not robot.record(FRONT).stored
