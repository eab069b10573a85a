"""An index of an older format answers, takes new pages, and is rebuilt without a fetch."""

import json
from datetime import UTC, datetime

import pytest

from otsing.index import fields, mapping, source, texts
from otsing.index.document import Document
from otsing.model import urls
from otsing.model.document import Content
from otsing.process import rebuild
from otsing.search import request, searcher
from otsing.search.suggestions import suggest
from tests.support.robot import documents
from tests.support.web import page

FRONT = "http://a.test/"
APART = ("forms", "other_text", "text")
SINCE_FORMAT_3 = (fields.PUBLISHED, fields.OUTLINE, fields.DATE, fields.VECTOR)
CHANGED = datetime(2024, 1, 1, tzinfo=UTC)


@pytest.fixture
def outdated(robot, web, monkeypatch):
    """Crawled as format 1 was written: with three plain fields in the place of the packed one."""
    encode = source.encode

    def unpacked(document, dictionaries):
        written = json.loads(encode(document, dictionaries).json)
        written |= dict(zip(APART, texts.of(written), strict=True))
        del written[fields.TEXTS]
        return source.Source(json.dumps(written).encode(), frozenset())

    plain = {"type": "keyword", "index": False, "doc_values": False}
    properties = {name: kind for name, kind in mapping.PROPERTIES.items() if name != fields.TEXTS}
    web[FRONT] = page("Aed", "Meie maja katusele kukkus täna öösel suur ja punane õun.")
    with monkeypatch.context() as earlier:
        earlier.setattr(mapping, "FORMAT", 1)
        earlier.setattr(mapping, "PROPERTIES", properties | dict.fromkeys(APART, plain))
        earlier.setattr(source, "encode", unpacked)
        robot.crawl(FRONT)
    assert fields.TEXTS not in documents(robot.connections)[FRONT]
    web.log.clear()


def answers(robot):
    index, [result] = robot.connections.index, robot.search("katus")
    return (
        [result.snippet[start:end] for start, end in result.highlights],
        suggest(index, "puna"),
        searcher.search(
            index, request.read({"q": "oun"}, robot.settings), robot.settings
        ).suggestion,
    )


def test_it_answers_the_same_before_and_after_it_is_rebuilt(robot, web, outdated):
    assert answers(robot) == (["katusele"], ["punane"], "õun")
    robot.crawl()
    assert answers(robot) == (["katusele"], ["punane"], "õun")
    assert fields.TEXTS in documents(robot.connections)[FRONT]
    assert not robot.connections.index.ensure()
    assert web.log == []


def test_it_takes_new_pages_until_its_successor_is_ready(robot, web, outdated, monkeypatch):
    monkeypatch.setattr(rebuild, "resume", lambda *_: None)  # the rebuild is slow
    web["http://b.test/"] = page("Plekk", "Uus plekk.")
    robot.crawl("http://b.test/")
    assert rebuild.under_way(robot.connections.rows)
    assert [result.snippet for result in robot.search("uus")] == ["Uus plekk."]


def test_format_2_answers_for_signs_and_dates_and_takes_a_new_language(robot, web, monkeypatch):
    encode = source.encode

    def without_later_fields(document, dictionaries):
        written = json.loads(encode(document, dictionaries).json)
        kept = {name: value for name, value in written.items() if name not in SINCE_FORMAT_3}
        return source.Source(json.dumps(kept).encode(), frozenset())

    properties = {k: kind for k, kind in mapping.PROPERTIES.items() if k not in SINCE_FORMAT_3}
    index, content = robot.connections.index, Content(main_text="Roofs of net", modified=CHANGED)
    with monkeypatch.context() as earlier:
        earlier.setattr(mapping, "FORMAT", 2)
        earlier.setattr(mapping, "PROPERTIES", properties)
        earlier.setattr(source, "encode", without_later_fields)
        index.ensure()
        index.write({urls.page_id(FRONT): Document(FRONT, content, language="en")}, 1)
    new = Document("http://b.test/", Content(main_text="Brāļiem", published=CHANGED), language="lv")
    assert index.write({urls.page_id(new.url): new}, 1) == {}
    index.refresh()
    for query, url in [("roof published_after:2020", FRONT), (".net", FRONT), ("brālis", new.url)]:
        assert [result.url for result in robot.search(query)] == [url]
