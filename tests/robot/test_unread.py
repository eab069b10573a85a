"""What could not be read is counted and explained, and is read after an upgrade."""

import gzip
from dataclasses import replace
from pathlib import Path

from otsing.model import media
from otsing.model.document import PARSER_VERSION
from otsing.model.url_record import UrlRecord, host_queue
from otsing.process.maintenance import Maintained
from tests.support.pdf import pdf, scanned
from tests.support.web import Reply, page

FRONT = "http://a.test/"
DOCX = gzip.decompress((Path(__file__).parents[1] / "parse/office_files/text.docx.gz").read_bytes())
SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'


def sent(body, kind):
    return Reply(body, headers={"Content-Type": kind})


def test_status_and_why_say_what_is_missing_and_how_to_turn_it_on(fetcher, web):
    web[FRONT] = page("Front", "welcome", "/scan.pdf", "/app", "/cut.docx")
    web[f"{FRONT}scan.pdf"] = sent(pdf(scanned("Decision")), "application/pdf")
    web[f"{FRONT}app"] = SHELL
    web[f"{FRONT}cut.docx"] = sent(DOCX[:500], "application/octet-stream")
    fetcher.crawl(FRONT)

    now = fetcher.status()
    assert vars(now.unread) == {"scans": 1, "shells": 1, "locked": 0, "damaged": 1, "oversized": 0}
    remedies = {"scan.pdf": "ocr = true", "app": 'render = "auto"', "cut.docx": "damaged"}
    for (name, remedy), notice in zip(remedies.items(), now.notices, strict=True):
        why = fetcher.why(FRONT + name)
        assert remedy in notice and remedy in why
        assert "Indexed" not in why
        assert f"Linked from 1 page:   {FRONT}" in why


def test_files_that_an_older_release_passed_over_are_read_with_no_refetch(
    fetcher, web, monkeypatch
):
    linked, typed, picture = (FRONT + name for name in ("a.docx", "get?id=1", "picture"))
    web[FRONT] = page("Front", "welcome", linked, typed, picture)
    web[linked] = web[typed] = sent(DOCX, "application/x-unheard-of")
    web[picture] = sent(b"\x89PNG", "image/png")
    with monkeypatch.context() as older:
        older.setattr(media, "_SKIPPED", media._SKIPPED | {"docx"})
        older.setattr(media, "has_signature", lambda _: False)
        fetcher.crawl(FRONT)
    assert fetcher.stored() == {FRONT}

    # The index's rebuild has parsed the stored page anew already, and has followed no link.
    rows = fetcher.connections.rows
    for record in rows.walk(UrlRecord, host_queue("a.test")):
        rows.put(record.id, replace(record, parser_version=PARSER_VERSION * record.stored))
    rows.change(Maintained, "main", lambda old: replace(old, parser_version=0))
    web.log.clear()
    fetcher.crawl()
    assert sorted(web.fetched()) == [linked, typed]
    assert fetcher.stored() == {FRONT, linked, typed}
