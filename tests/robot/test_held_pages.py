"""A local crawl indexes most pages once, after site analysis, and its first pages at once."""

from collections import Counter

import pytest

from otsing.admin import seeds, status
from otsing.model.messages import IndexPages, ProcessPages, read_task
from otsing.process.indexer import Indexer
from otsing_local import differences, held_pages
from otsing_local.runtime import Runtime
from tests.support.web import page

FRONT = "http://a.test/"


def test_each_page_is_indexed_once_and_with_its_anchor_text(robot, web, monkeypatch):
    monkeypatch.setattr(held_pages, "LEAST_WAIT", 600)  # however slow the machine
    published, write = Counter(), Indexer.write

    def counting(indexer, batch, **options):
        published.update(batch.documents.keys())
        return write(indexer, batch, **options)

    monkeypatch.setattr(Indexer, "write", counting)
    others = [f"{FRONT}{number}" for number in range(60)]
    web[FRONT] = page("Front", "Front", *others)
    for url in others:
        web[url] = page(url, f"The page at {url}")
    robot.crawl(FRONT)
    assert list(published.values()) == [1] * 61
    assert {result.url for result in robot.search("allinanchor:link", size="100")} == set(others)


def waiting(tasks):
    return {read_task(each.body): each.receives for each in tasks.receive(100, 60)}


def test_releasing_loses_no_page_and_no_other_task_and_repeats_none(fetcher):
    tasks, other = fetcher.connections.queues.tasks, ProcessPages(pages=("a",))
    held = differences.held_pages(fetcher.connections.queues)
    held.add(["d", "b"])
    tasks.send([other.message(), IndexPages(pages=("a", "b", "c", "e")).message()])
    held.release_all()
    assert waiting(tasks) == {
        other: 1,
        IndexPages(pages=("d", "b")): 1,
        IndexPages(pages=("a", "c", "e")): 1,
    }
    assert not fetcher.connections.queues.is_holding()


def test_the_oldest_few_go_ahead_once_they_have_waited(fetcher, clock):
    tasks, ids = fetcher.connections.queues.tasks, [f"{number:03}" for number in range(200)]
    held = differences.held_pages(fetcher.connections.queues)
    for at in range(0, len(ids), 10):
        held.add(ids[at : at + 10])
    held.release_some(is_behind=False)
    assert not waiting(tasks)
    clock.offset += held_pages.LEAST_WAIT
    held.release_some(is_behind=False)
    assert [id for task in waiting(tasks) for id in task.pages] == ids[: held_pages.PAGES_AHEAD]


def test_busy_workers_write_only_a_share_twice(fetcher, monkeypatch):
    monkeypatch.setattr(held_pages, "LEAST_WAIT", 0)
    tasks = fetcher.connections.queues.tasks
    held = differences.held_pages(fetcher.connections.queues)
    for batch in range(50):
        held.add([f"{batch} {number}" for number in range(20)])
        held.release_some(is_behind=True)
    assert 50 <= sum(len(task.pages) for task in waiting(tasks)) <= 100


def test_the_first_pages_are_indexed_while_the_crawl_goes_on(fetcher, web, monkeypatch):
    monkeypatch.setattr(held_pages, "LEAST_WAIT", 0)
    monkeypatch.setattr(differences, "MAINTENANCE_SECONDS", 0)
    for number in range(12):
        web[f"{FRONT}{number}"] = page(f"Page {number}", "Some text", f"{FRONT}{number + 1}")
    seeds.add(fetcher.connections, [f"{FRONT}0"])
    progress = set()
    runtime = Runtime(fetcher.connections)
    runtime.crawl(lambda: progress.add((fetcher.connections.index.count(), len(fetcher.stored()))))
    runtime.close()
    assert any(indexed and stored < 12 for indexed, stored in progress)


def test_pages_that_a_killed_crawl_held_are_indexed_by_any_command(fetcher, web, monkeypatch):
    web[FRONT] = page("Front", "Some text")
    monkeypatch.setattr(held_pages, "LEAST_WAIT", 600)
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr("otsing_local.runtime.run_daily_jobs", lambda _: 1 / 0)
        fetcher.crawl(FRONT)
    now = status.status(fetcher.connections)
    assert (now.stored, now.indexed, now.awaiting_analysis) == (1, 0, True)
    fetcher.drain()
    now = status.status(fetcher.connections)
    assert (now.stored, now.indexed, now.awaiting_analysis) == (1, 1, False)
