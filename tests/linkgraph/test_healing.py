"""A damaged, lost or outdated table is made again, and a wrong clock does no lasting harm."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from otsing.connections import embedded
from otsing.linkgraph import duck, inlinks, job, log, tables
from otsing.model.clock import DAY, Clock
from otsing.model.messages import Backfill, read_task
from tests.linkgraph.graphs import all_signals, analyse, analysed, page, published, url
from tests.linkgraph.sites import NOW, Analysed, event, html, link, prose, teaser
from tests.linkgraph.test_sites import PAGES

WEB = [page("a/", ("b/", "to b")), page("b/", ("c/", "to c")), page("c/")]


def folder(connections, table):
    return Path(connections.bucket.uri(tables.folder(table)))


def halve(path):
    for file in path.iterdir():
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def asks_for_the_log(connections):
    tasks = connections.queues.tasks.receive(100, 60)
    return Backfill(relog=True) in [read_task(each.body) for each in tasks]


@pytest.mark.parametrize("harm", [halve, shutil.rmtree])
def test_a_lost_link_table_is_logged_again_and_meanwhile_the_signals_stay(connections, harm):
    analysed(connections, *WEB)
    before = all_signals(connections, WEB)
    harm(folder(connections, job.read(connections.rows).parts["links"]))
    assert inlinks.find(connections.rows, connections.bucket, [url("b/")], 5) == {}
    assert analysed(connections, page("d/"), at=2).done
    assert asks_for_the_log(connections)
    assert all_signals(connections, WEB) == before
    assert analysed(connections, *WEB, at=3).links == 2
    assert all_signals(connections, WEB) == before


@pytest.mark.parametrize("name", [f"{log.FORMAT}-damaged.parquet", "1-outdated.parquet"])
def test_a_log_object_that_cannot_be_used_harms_only_itself(connections, name):
    connections.bucket.put(log.PREFIX + name, b"")
    log.record(connections.bucket, WEB, 1)
    assert inlinks.find(connections.rows, connections.bucket, [url("b/")], 5)[url("b/")].pages == 1
    assert analyse(connections).links == 2
    assert asks_for_the_log(connections)


@pytest.mark.parametrize(
    ("step", "part"),
    [("weighing links", "pairs"), ("judging sites", "evidence"), ("publishing changes", "changes")],
)
def test_a_job_whose_working_table_is_damaged_begins_anew(connections, step, part):
    log.record(connections.bucket, WEB, 1)
    while analyse(connections, seconds=0).step != step:
        pass
    halve(folder(connections, job.read(connections.rows).parts[part]))
    assert analyse(connections).done
    assert len(all_signals(connections, WEB)) == 2
    assert not asks_for_the_log(connections)


def test_the_tables_of_an_earlier_release_are_made_again(connections):
    analysed(connections, *WEB)
    connections.rows.change(job.Job, "main", lambda old: replace(old, format=1))
    old = set(job.read(connections.rows).parts.values())
    assert analyse(connections).done
    assert asks_for_the_log(connections)
    assert not old & tables.stored(connections.bucket)


def test_events_end_by_the_clock_and_come_back_when_it_is_set_right(connections):
    now = NOW
    site = Analysed(replace(connections, clock=Clock(now=lambda: now)))
    site.log({"a.test/fair": event("Fair", "2027-03-01")})
    for days, is_past in [(0, False), (365, True), (1, False)]:
        now = NOW + days * DAY
        site.run()
        assert site["a.test/fair"].is_past is is_past


def blog(posts):
    """Its listings have ten posts each, and their further pages a number."""

    def styled(title, text=None, more=""):
        menu = link("/about", "About") + link("/", "Home")
        return html(title, text, more=f"{more}<p>{prose(0, 20)}</p>", menu=menu, suffix=" | Blog")

    pages = {"about": styled("About")}
    headlines = [prose(number, 5) for number in range(posts)]
    for number, headline in enumerate(headlines):
        beside = "".join(
            link(f"p{x}", headlines[x]) for x in (number - 1, number + 1) if 0 <= x < posts
        )
        pages[f"2026/05/p{number}"] = styled(headline, more=f"<nav class=pager>{beside}</nav>")
    for at, start in enumerate(range(posts, 0, -10), 1):
        listed = range(start - 1, max(start - 11, -1), -1)
        teasers = "".join(
            teaser(f"/2026/05/p{x}", headlines[x], prose(headlines[x])) for x in listed
        )
        pages[f"page/{at}" if at > 1 else ""] = styled(
            "Blog", "", teasers + link(f"/page/{at + 1}", "Older")
        )
    return {f"a.test/{path}": markup for path, markup in pages.items()}


def test_an_unchanged_site_rewrites_no_page_and_a_new_post_under_one_in_a_hundred(connections):
    pages = blog(605)
    site = Analysed(connections).log(pages)
    assert site.run().changed == len(published(connections)) == len(pages)
    job.ask(connections.rows)
    assert site.run().changed == 0
    changed = {name: markup for name, markup in blog(606).items() if pages.get(name) != markup}
    assert site.log(changed).run().changed < len(pages) / 100


def test_tables_of_many_small_files_give_the_same_signals(connections, tmp_path, monkeypatch):
    whole = Analysed(connections).log(PAGES)
    whole.run()
    monkeypatch.setattr(duck, "_ROWS_A_FILE", 40)
    monkeypatch.setattr(tables, "_ROWS_A_FILE", 7)
    spread = Analysed(embedded(tmp_path / "spread", "")).log(PAGES)
    spread.run()
    assert {name: spread[name] for name in PAGES} == {name: whole[name] for name in PAGES}
