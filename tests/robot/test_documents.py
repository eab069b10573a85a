"""A page is parsed once for each content and parser version, and a parser's fault loses nothing."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from otsing.admin import blocks, catalogue, dead_letters, status
from otsing.admin.crawl import revisit_all
from otsing.admin.index import start_rebuild
from otsing.model import urls
from otsing.model.catalogue import Entry
from otsing.model.messages import Backfill, ProcessPages, read_task
from otsing.model.url_record import UrlRecord, host_queue
from otsing.parse.html import page as html
from otsing.process import documents, rebuild
from otsing.process.maintenance import Maintained
from otsing.storage.documents import FORMAT, DocumentStore, decode
from otsing_local.invoke import TIMEOUT_SECONDS, invoke, sqs_event
from otsing_local.runtime import Runtime
from tests.support.web import Reply, page

FRONT, PAGE, OTHER = "http://a.test/", "http://a.test/p", "http://a.test/other"
ALL = {FRONT, PAGE, OTHER}


@pytest.fixture
def parses(monkeypatch):
    counts, parse = Counter(), documents.parse
    monkeypatch.setattr(
        documents, "parse", lambda page, *rest: counts.update([page.url]) or parse(page, *rest)
    )
    return counts


@pytest.fixture
def crawled(robot, web, parses):
    web[FRONT] = page("Front", "hello", "/p", "/other")
    web[PAGE] = page("Page", "original", head='<meta name="kratt" content="noarchive">')
    web[OTHER] = page("Other", "neighbour")
    robot.crawl(FRONT)
    web.log.clear()


@pytest.fixture
def failing(monkeypatch):
    """The parser runs out of memory on PAGE for as long as this list has an item."""
    turns, parse = [], html.parse

    def fail(body):
        if body.page.url == PAGE and turns:
            turns.pop()
            raise MemoryError
        return parse(body)

    monkeypatch.setattr(html, "parse", fail)
    return turns


def stored_text(robot):
    """Of every document in the store, whether a row leads to it or not."""
    store = DocumentStore(robot.connections.bucket)
    frames = (frame for name in store.segments(limit=1000) for frame in store.read(name).values())
    return " ".join(decode(frame).text for frame in frames)


def crawl_despite_dead_letters(robot):
    revisit_all(robot.connections)
    Runtime(robot.connections).crawl()


def as_if_by_an_older_parser(rows):
    def older(row):
        return replace(row, parser_version=0)

    ids = [record.id for record in rows.walk(UrlRecord, host_queue("a.test"))]
    rows.change_many(UrlRecord, dict.fromkeys(ids, older))
    rows.change(Maintained, "main", older)


def test_link_analysis_a_catalogue_and_a_reindex_parse_nothing(robot, web, parses, crawled):
    assert parses == dict.fromkeys(ALL, 1)
    web[FRONT] = '<title>Front</title><a href="/p">zebra</a> <a href="/other">link</a>'
    catalogue.store(robot.connections, [Entry(OTHER, "Giraffe")])
    robot.again()
    start_rebuild(robot.connections)
    robot.drain()
    assert robot.found("allinanchor: zebra") == [PAGE]
    assert robot.found("giraffe neighbour") == [OTHER]
    assert parses == {FRONT: 2, PAGE: 1, OTHER: 1}


def test_a_repeated_event_parses_nothing(robot, parses, crawled):
    robot.connections.queues.pages.send(ProcessPages.messages(map(urls.page_id, ALL)))
    robot.drain()
    assert parses.total() == 3


def test_a_new_robot_name_gets_its_directives_without_parsing(robot, parses, crawled):
    assert robot.search("original")[0].cached
    robot.configure(robot={"name": "Kratt"})
    start_rebuild(robot.connections)
    robot.drain()
    assert robot.search("original")[0].cached is None
    assert parses.total() == 3


def test_the_documents_of_a_batch_share_an_object(robot, crawled):
    as_if_by_an_older_parser(robot.connections.rows)
    robot.connections.queues.pages.send(ProcessPages.messages(map(urls.page_id, ALL)))
    robot.drain()
    assert not any(robot.record(url).needs_parsing for url in ALL)
    assert len({robot.record(url).segment for url in ALL}) == 1


@pytest.mark.parametrize("how", ["404", "noindex", "block", "block the site"])
def test_removing_a_page_erases_every_version_of_its_document(robot, web, crawled, how):
    for edition in range(6):
        web[PAGE] = page("Page", f"secret{edition}")
        robot.again()
    assert "secret5" in stored_text(robot)
    if how.startswith("block"):
        blocks.block(robot.connections, PAGE if how == "block" else "a.test")
        robot.drain()
    else:
        noindex = Reply(page("Page", "secret"), headers={"X-Robots-Tag": "noindex"})
        web[PAGE] = Reply(status=404) if how == "404" else noindex
        robot.again()
    assert "secret" not in stored_text(robot)
    assert "original" not in stored_text(robot)
    assert ("neighbour" in stored_text(robot)) is (how != "block the site")


def test_outdated_documents_are_collected_within_a_week(robot, web, clock, parses, crawled):
    web[PAGE] = page("Page", "revised")
    robot.again()
    assert "original" in stored_text(robot)
    clock.pass_days(7.1)
    robot.crawl()
    assert "original" not in stored_text(robot)
    assert "revised" in stored_text(robot)
    assert "neighbour" in stored_text(robot)


def test_a_damaged_document_is_parsed_again_and_not_fetched(robot, web, crawled):
    for number, path in enumerate(Path(robot.connections.bucket.uri("documents")).iterdir()):
        path.write_bytes(path.read_bytes()[: -5 if number % 2 else 5])
    start_rebuild(robot.connections)
    robot.crawl()
    assert (robot.indexed(), web.log) == (ALL, [])
    assert robot.found("original") == [PAGE]


def test_a_new_parser_parses_again_by_itself_and_retries_what_was_unreadable(
    robot, web, parses, crawled
):
    broken, hidden = f"{FRONT}broken.pdf", f"{FRONT}hidden"
    web[broken] = Reply(b"%PDF-1.4 and no more", headers={"Content-Type": "application/pdf"})
    web[hidden] = Reply(page("Hidden", "text"), headers={"X-Robots-Tag": "noindex"})
    web[FRONT] += page("", "", broken, hidden)
    robot.again()
    robot.again()
    assert parses[broken] == 1
    assert "unreadable content" in robot.why(broken)

    parses.clear()
    web.log.clear()
    as_if_by_an_older_parser(robot.connections.rows)
    robot.crawl()
    robot.crawl()
    assert parses == dict.fromkeys([*ALL, broken], 1)
    assert web.fetched() == [broken]
    robot.again()
    assert parses[hidden] == 1


def test_new_selectors_to_ignore_are_applied_to_stored_pages_with_no_fetch(robot, web, crawled):
    robot.configure(content={"ignore": ["p"]})
    robot.crawl()
    assert (robot.found("original"), robot.found("intitle:page")) == ([], [PAGE])
    robot.configure()
    robot.crawl()
    assert robot.found("original") == [PAGE]
    assert not web.fetched()


def test_documents_of_an_older_format_are_parsed_again_with_no_fetch(robot, web, parses, crawled):
    bucket = robot.connections.bucket
    for key in bucket.keys("documents/", after="", limit=100):
        bucket.put(key, bucket.get(key).replace(b'"format": %d' % FORMAT, b'"format": 1', 1))
    assert stored_text(robot) == ""
    as_if_by_an_older_parser(robot.connections.rows)
    robot.crawl()
    assert parses == dict.fromkeys(ALL, 2)
    assert "original" in stored_text(robot)
    assert not web.fetched()


def test_after_a_passing_fault_the_page_is_parsed_again(robot, web, crawled, failing):
    failing += [MemoryError] * 2
    web[PAGE] = page("Page", "revised")
    robot.again()
    assert not failing
    assert robot.found("revised") == [PAGE]
    assert not robot.record(PAGE).cause


@pytest.mark.parametrize("remedy", ["retry", "visit", "crawl"])
def test_a_lasting_fault_keeps_the_page_and_its_entry(robot, web, crawled, failing, remedy):
    failing += [MemoryError] * 1000
    web[PAGE], web[OTHER] = page("Page", "revised"), page("Other", "updated")
    crawl_despite_dead_letters(robot)
    assert robot.stored() == ALL
    assert (robot.found("original"), robot.found("updated")) == ([PAGE], [OTHER])
    assert "the parser failed (MemoryError())" in robot.why(PAGE)
    assert status.status(robot.connections).causes == {"the parser failed": 1}

    failing.clear()
    if remedy == "retry":
        dead_letters.retry(robot.connections.queues)
        robot.drain()
    elif remedy == "visit":
        dead = robot.connections.queues.pages.dead_letters
        dead.delete([letter.receipt for letter in dead.receive(100, 60)])
        crawl_despite_dead_letters(robot)
    else:
        robot.crawl()
    assert robot.found("revised") == [PAGE]
    assert not status.status(robot.connections).causes


def test_a_rebuild_does_not_lose_a_page_that_the_parser_fails_on(robot, web, crawled, failing):
    failing += [MemoryError] * 1000
    web[PAGE] = page("Page", "revised")
    start_rebuild(robot.connections)
    robot.drain()
    crawl_despite_dead_letters(robot)
    start_rebuild(robot.connections)
    Runtime(robot.connections).crawl()
    assert rebuild.under_way(robot.connections.rows)
    assert robot.found("original") == [PAGE]

    failing.clear()
    Runtime(robot.connections).crawl()
    assert not rebuild.under_way(robot.connections.rows)
    assert robot.found("revised") == [PAGE]


def test_a_batch_of_slow_pages_stops_in_time_and_sends_the_rest_on(robot, web, clock, monkeypatch):
    connections, parse = robot.connections, documents.parse

    def slowly(page, settings):
        clock.offset += 60  # as the slowest PDF
        return parse(page, settings)

    slow = [f"{FRONT}{n}" for n in range(15)]
    web |= {url: page(url, f"word {url}") for url in slow}
    robot.crawl(*slow)
    as_if_by_an_older_parser(connections.rows)
    monkeypatch.setattr(documents, "parse", slowly)

    queue, invocations = connections.queues.pages, 0
    queue.send([ProcessPages(pages=(urls.page_id(url),)).message() for url in slow])
    while deliveries := queue.receive(50, 9999):
        started, invocations = clock.now(), invocations + 1
        assert invoke("index", sqs_event(deliveries), connections) == {"batchItemFailures": []}
        assert clock.now() - started < TIMEOUT_SECONDS - 100
        queue.delete([delivery.receipt for delivery in deliveries])
    assert 5 <= invocations <= 15
    assert not any(robot.record(url).needs_parsing for url in slow)


def test_a_task_that_there_is_no_time_for_is_sent_on_as_it_is(robot, clock, crawled, monkeypatch):
    tasks, later = robot.connections.queues.tasks, Backfill(host="b.test")
    monkeypatch.setattr("otsing.frontier.backfill.step", lambda *_: clock.pass_days(1))
    tasks.send([Backfill(host="a.test").message(), later.message()])
    invoke("index", sqs_event(first := tasks.receive(10, 1e6)), robot.connections)
    assert len(first) == 2
    assert [read_task(each.body) for each in tasks.receive(10, 60)] == [later]
