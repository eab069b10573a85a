import gzip
from dataclasses import replace
from unittest.mock import patch

import pytest

from otsing.admin import blocks
from otsing.catalogue import browse, job, source
from otsing.model import messages
from otsing.model.catalogue import Entry, PageEntry
from otsing.model.errors import NewerFormat
from otsing.model.urls import page_id
from otsing_local.invoke import invoke
from tests.search.corpus import snapshot_of

ROOF = Entry("http://katus.test/", "Katus")
APPLE = Entry("http://oun.test/", "Oun")
BOOK = Entry("http://raamat.test/", "Raamat")


def run(connections, *entries):
    source.save(connections.bucket, entries)
    return invoke("catalogue", {}, connections)


def announced(connections):
    deliveries = connections.queues.tasks.receive(100, 600)
    return {page for each in deliveries for page in messages.read_task(each.body).pages}


def listed(connections):
    ids = [page_id(entry.url) for entry in (ROOF, APPLE, BOOK)]
    entries = {row.entry for row in connections.rows.get_many(PageEntry, ids).values()}
    assert entries == set(browse.category(snapshot_of(connections.index).view()).entries)
    return entries


def test_only_pages_whose_entry_came_went_or_changed_are_written_again(connections):
    assert run(connections, ROOF, APPLE) == {"entries": 2, "changed": 2, "done": True}
    assert announced(connections) == {page_id(ROOF.url), page_id(APPLE.url)}

    assert run(connections, APPLE, ROOF) == {"entries": 2, "changed": 0, "done": True}
    assert announced(connections) == set()

    renamed = replace(ROOF, title="Plekk")
    assert run(connections, renamed, BOOK) == {"entries": 2, "changed": 3, "done": True}
    assert announced(connections) == {page_id(entry.url) for entry in (ROOF, APPLE, BOOK)}
    assert listed(connections) == {renamed, BOOK}


def test_what_a_killed_job_did_not_announce_the_next_one_does(connections):
    with (
        patch.object(connections.queues.tasks, "send", side_effect=SystemExit),
        pytest.raises(SystemExit),
    ):
        run(connections, ROOF)
    run(connections, ROOF)
    assert announced(connections) == {page_id(ROOF.url)}


def test_the_daily_job_does_not_undo_an_import_that_overtakes_it(connections):
    rebuild, overtaking = connections.index.replace_catalogue, [BOOK]

    def slowly(entries):
        if overtaking:
            run(connections, overtaking.pop())
        rebuild(entries)

    with patch.object(connections.index, "replace_catalogue", slowly):
        run(connections, ROOF)
    assert listed(connections) == {BOOK}


def test_the_job_does_not_undo_a_block_that_overtakes_it(connections):
    connections.index.ensure()
    rebuild = connections.index.replace_catalogue

    def slowly(entries):
        blocks.block(connections, ROOF.url)
        rebuild(entries)

    with patch.object(connections.index, "replace_catalogue", slowly):
        run(connections, ROOF, BOOK)
    assert listed(connections) == {BOOK}


def test_an_entry_follows_a_redirect_unless_the_target_has_its_own():
    moved = {ROOF.url: "https://www.katus.test/", APPLE.url: BOOK.url}
    assert job.by_page([ROOF, APPLE, BOOK], moved, blocked=()) == {
        page_id(moved[ROOF.url]): replace(ROOF, url=moved[ROOF.url]),
        page_id(BOOK.url): BOOK,
        page_id(APPLE.url): APPLE,
    }


@pytest.mark.parametrize("blocked", [ROOF.url, BOOK.url])
def test_an_entry_is_left_out_if_it_is_blocked_or_leads_to_a_blocked_page(blocked):
    assert job.by_page([ROOF], {ROOF.url: BOOK.url}, {blocked}) == {}


def test_a_catalogue_from_a_later_release_is_refused(connections):
    connections.bucket.put("catalogue/entries.json.gz", gzip.compress(b'{"format": 2}'))
    with pytest.raises(NewerFormat):
        invoke("catalogue", {}, connections)
