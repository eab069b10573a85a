"""While the index takes no writes, work waits ever longer, and `status` says why."""

from otsing.admin import status
from otsing.index.connection import Connection
from otsing.model import urls
from otsing.model.errors import IndexDown
from otsing.model.messages import IndexPages
from otsing.process import outage
from otsing_local.invoke import invoke, sqs_event
from tests.support.web import page

FRONT = "http://a.test/"
FULL = IndexDown("The disk is full.")


def test_a_day_of_outage_takes_few_tries_and_is_logged_once(robot, monkeypatch):
    logged = []
    monkeypatch.setattr(outage._log, "warning", lambda form, error: logged.append(error))
    rows, now, pauses = robot.connections.rows, 0, []
    while now < 86_400:
        pauses.append(outage.pause_after(rows, FULL, now))
        now += pauses[-1]
    assert pauses == sorted(pauses)
    assert (pauses[0], pauses[-1]) == (10, 900)
    assert len(pauses) < 150
    assert logged == [FULL]


def test_a_later_outage_begins_with_a_short_pause(robot):
    rows, now = robot.connections.rows, 0
    while now < 3600:
        now += outage.pause_after(rows, FULL, now)
    assert outage.pause_after(rows, FULL, now + 60) == 10


def test_status_names_a_write_block_until_the_pages_are_in(robot, web, clock, opensearch_url):
    def block_writes(blocked):
        path = f"{robot.connections.index.pages}/_settings"
        Connection(opensearch_url).call("PUT", path, {"index.blocks.write": blocked})

    web[FRONT] = page("Front", "First words")
    robot.crawl(FRONT)
    robot.connections.index.drop()
    robot.connections.index.ensure()
    block_writes(True)
    tasks = robot.connections.queues.tasks
    tasks.send(IndexPages.messages([urls.page_id(FRONT)]))
    answer = invoke("index", sqs_event(tasks.receive(1, 60)), robot.connections)
    assert not answer["batchItemFailures"]
    assert "blocked" in status.status(robot.connections).index_fault

    block_writes(False)
    clock.offset += 90
    robot.drain()
    assert robot.indexed() == {FRONT}
    assert status.status(robot.connections).index_fault is None
