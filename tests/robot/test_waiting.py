"""A local crawl indexes a page once, after link analysis."""

from collections import Counter

from otsing.model.messages import IndexPages, ProcessPages, read_task
from otsing.process import indexer
from otsing_local import waiting
from tests.support.web import page

FRONT = "http://a.test/"


def test_each_page_is_published_once_and_with_its_anchor_text(robot, web, monkeypatch):
    published, publish = Counter(), indexer.publish

    def counting(connections, batch, **options):
        published.update(batch.copies.keys())
        return publish(connections, batch, **options)

    monkeypatch.setattr(indexer, "publish", counting)
    others = [f"{FRONT}{number}" for number in range(60)]
    web[FRONT] = page("Front", "Front", *others)
    for url in others:
        web[url] = page(url, f"The page at {url}")
    robot.crawl(FRONT)
    assert list(published.values()) == [1] * 61
    assert {result.url for result in robot.search("allinanchor:link", size="100")} == set(others)


def test_merging_loses_no_page_and_no_other_chore(robot):
    chores, other = robot.connections.queues.tasks, ProcessPages(pages=("a",))
    late, soon = IndexPages(pages=("a", "b")), IndexPages(pages=("b", "c"))
    chores.send([late.message(waiting.SECONDS), other.message(), soon.message()])
    waiting.merge(chores)
    left = {read_task(each.body): each.receives for each in chores.receive(10, 60)}
    assert left == {other: 1, IndexPages(pages=("b", "c", "a")): 1}
