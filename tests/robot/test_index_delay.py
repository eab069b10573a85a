"""A local crawl indexes a page once, after link analysis."""

from collections import Counter

from otsing.model.messages import IndexPages, ProcessPages, read_task
from otsing.process.indexer import Indexer
from otsing_local import differences
from tests.support.web import page

FRONT = "http://a.test/"


def test_each_page_is_indexed_once_and_with_its_anchor_text(robot, web, monkeypatch):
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


def test_merging_loses_no_page_and_no_other_task(robot):
    tasks, other = robot.connections.queues.tasks, ProcessPages(pages=("a",))
    late, soon = IndexPages(pages=("a", "b")), IndexPages(pages=("b", "c"))
    tasks.send([late.message(differences.INDEX_DELAY), other.message(), soon.message()])
    differences.end_index_delay(tasks)
    left = {read_task(each.body): each.receives for each in tasks.receive(10, 60)}
    assert left == {other: 1, IndexPages(pages=("b", "c", "a")): 1}
