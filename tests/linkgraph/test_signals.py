import random
import re
import shutil

import duckdb
import pytest

from otsing.connections import embedded
from otsing.linkgraph import duck, job, log, queries, tables
from otsing.linkgraph.runner import RankReport
from otsing.model.document import Link
from otsing.model.errors import NewerFormat, OtsingError
from otsing.model.signals import Anchor
from tests.linkgraph.graphs import (
    all_signals,
    analyse,
    analysed,
    gone,
    ids,
    moved,
    page,
    published,
    random_web,
    signals,
    url,
)


def test_anchors_count_other_sites_once_and_own_pages_coarsely(connections):
    own = [page(f"a/{n}", ("a/", "home")) for n in range(6)] + [page("www.a/", ("a/", "home"))]
    others = [page(name, ("a/", " Katuse\n abi ")) for name in ("b/1", "b/2", "www.b/", "c/")]
    analysed(connections, page("a/"), *own, *others)
    found = signals(connections, "a/")
    assert found.anchors == (Anchor("Katuse abi", sites=2), Anchor("home", inside=4))
    assert found.sites == 2


def test_nofollow_and_self_links_pass_nothing(connections):
    shy = Link(url("a/"), "shy", follow=False)
    vain = page("a/", ("a/", "me"), ("a/old", "me again"))
    outcome = analysed(connections, vain, moved("a/old", "a/"), page("b/", shy))
    assert outcome == RankReport(done=True, pages=2, links=3, changed=0)
    assert signals(connections, "a/") is None


@pytest.mark.parametrize("hops", [1, queries.MAX_REDIRECTS, queries.MAX_REDIRECTS + 1])
def test_anchors_follow_redirects_up_to_the_limit(connections, hops):
    chain = [moved(f"old/{n}", f"old/{n - 1}" if n > 1 else "new/") for n in range(1, hops + 1)]
    analysed(connections, page("a/", (f"old/{hops}", "katus")), *chain, page("new/"))
    if hops > queries.MAX_REDIRECTS:
        assert signals(connections, "new/") is None
    else:
        assert signals(connections, "new/").anchors == (Anchor("katus", sites=1),)


def test_a_page_keeps_its_weightiest_wordings_cut_to_length(connections):
    many = [("a/", f"word {n}") for n in range(queries.MAX_ANCHOR_TEXTS + 50)]
    analysed(connections, page("a/"), page("a/1", *many), page("b/", ("a/", "õ" * 60_000)))
    anchors = signals(connections, "a/").anchors
    assert len(anchors) == queries.MAX_ANCHOR_TEXTS
    assert anchors[0].text == "õ" * log.MAX_ANCHOR_CHARACTERS


def test_only_pages_whose_signals_changed_are_published(connections):
    menu = [page(f"a/{n}", ("a/", "home")) for n in range(10)]
    analysed(connections, *menu, page("a/"), page("b/", ("c/", "old")), page("c/"))
    assert published(connections) == ids("a/", "c/")
    outcome = analysed(connections, page("a/10", ("a/", "home")), page("b/", ("c/", "new")), at=2)
    assert (outcome.changed, published(connections)) == (1, ids("c/"))
    assert signals(connections, "c/").anchors == (Anchor("new", sites=1),)


@pytest.mark.parametrize("later", [page("a/"), gone("a/"), moved("a/", "c/"), gone("b/")])
def test_a_page_that_loses_its_last_link_loses_its_signals(connections, later):
    analysed(connections, page("a/", ("b/", "katus")), page("b/"))
    assert published(connections) == ids("b/")
    analysed(connections, later, at=2)
    assert (signals(connections, "b/"), published(connections)) == (None, ids("b/"))


def test_a_page_gets_its_signals_once_it_has_been_fetched(connections):
    assert analysed(connections, page("a/", ("b/", "katus"))).changed == 0
    analysed(connections, page("b/"), at=2)
    assert signals(connections, "b/").anchors == (Anchor("katus", sites=1),)


def test_an_old_record_that_comes_after_compaction_does_not_bring_a_page_back(connections):
    analysed(connections, gone("a/"), page("b/"), at=2)
    assert analysed(connections, page("a/", "b/"), at=1) == RankReport(True, 1, 0, 0)


def test_order_doubling_and_the_timing_of_jobs_make_no_difference(connections, tmp_path):
    versions = [(at, random_web(seed, sites=3)) for seed, at in enumerate([1, 2, 2])]
    for at, records in versions:
        log.record(connections.bucket, records, at)
    expected = analyse(connections)

    other = embedded(tmp_path / "other", "")
    pieces = [(at, all[n : n + 9]) for at, all in versions for n in range(0, len(all), 9)] * 2
    random.Random(0).shuffle(pieces)
    for number, (at, records) in enumerate(pieces):
        log.record(other.bucket, records, at)
        if number == len(pieces) // 2:
            analyse(other)
    outcome = analyse(other)

    everything = [record for _, records in versions for record in records]
    assert (outcome.pages, outcome.links) == (expected.pages, expected.links)
    assert all_signals(other, everything) == all_signals(connections, everything) != {}


def test_the_log_is_compacted_to_each_pages_latest_links(connections):
    log.record(connections.bucket, [page("a/", ("b/", "old"))], 1)
    analysed(connections, page("a/", ("b/", "new"), Link(url("c/"), "ad", follow=False)), at=2)
    parts = job.read(connections.rows).parts
    assert tables.files(connections.bucket, tables.LOG) == []
    assert tables.stored(connections.bucket) == {parts["links"], parts["published"]}
    files = connections.bucket.uri(tables.folder(parts["links"])) + "*.parquet"
    kept = f"SELECT source_url, kind, target_url, anchor FROM '{files}' WHERE version IS NULL"
    assert set(duckdb.sql(kept).fetchall()) == {
        (url("a/"), "follow", url("b/"), "new"),
        (url("a/"), "nofollow", url("c/"), "ad"),
    }


def test_with_nothing_new_no_engine_is_opened(connections):
    assert analyse(connections, engines=None) == RankReport(True, 0, 0, 0)
    analysed(connections, page("a/", "b/"), page("b/"))
    assert analyse(connections, engines=None) == RankReport(True, 2, 1, 0)


def test_a_graph_with_no_page_left_is_no_error(connections):
    assert analysed(connections, gone("a/")) == RankReport(True, 0, 0, 0)


def test_the_data_folder_may_have_any_name(tmp_path):
    connections = embedded(tmp_path / "it's [a] *dir? {x}" / "kind=gone", "")
    assert analysed(connections, page("a/", "b/"), page("b/")) == RankReport(True, 2, 1, 1)


def test_a_log_from_a_later_release_is_refused_and_kept(connections, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(log, "FORMAT", log.FORMAT + 1)
        log.record(connections.bucket, [page("a/")], 1)
    with pytest.raises(NewerFormat):
        analyse(connections)
    assert len(tables.files(connections.bucket, tables.LOG)) == 1


def test_a_query_that_runs_out_of_memory_is_given_more(connections, monkeypatch):
    monkeypatch.setattr(duck, "_MEMORY_LIMITS", (1,))
    with pytest.raises(OtsingError, match="Out of Memory"):
        analysed(connections, page("a/", "b/"), page("b/"))
    monkeypatch.setattr(duck, "_MEMORY_LIMITS", (1, 400))
    assert analyse(connections) == RankReport(True, 2, 1, 1)


@pytest.mark.parametrize(("size", "limits"), [("2048", [400, 900, 1433]), ("512", [358])])
def test_a_query_is_given_less_memory_than_its_function_has(monkeypatch, size, limits):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", size)
    assert duck.memory_limits() == limits


class PlansBadly:
    """DuckDB on a million pages, whose joins fit in its memory only in their written order."""

    def __init__(self, database):
        self.database, self.close, self.sql = database, database.close, database.sql
        self.limits = set()

    def execute(self, sql):
        settings = "SELECT current_setting('memory_limit'), current_setting('disabled_optimizers')"
        if sql.startswith("COPY"):
            [(limit, disabled)] = self.sql(settings).fetchall()
            self.limits.add(limit)
            if "build_side_probe_side" not in disabled:
                raise duckdb.OutOfMemoryException
        self.database.execute(sql)


def test_a_query_is_tried_as_written_before_it_is_given_more(connections, monkeypatch):
    database = PlansBadly(duckdb.connect())
    monkeypatch.setattr(duckdb, "connect", lambda config: database)
    assert analysed(connections, page("a/", "b/"), page("b/")) == RankReport(True, 2, 1, 1)
    assert len(database.limits) == 1


class LateToCleanUp:
    """DuckDB as it is now and then: a failed query's files go after the next query has ended."""

    def __init__(self, database):
        self.database, self.close, self.sql = database, database.close, database.sql
        self.failed, self.cleaned = [], 0

    def execute(self, sql):
        target = re.search(r"\) TO '(.+)' \(FORMAT", sql)
        try:
            self.database.execute(sql)
        except duckdb.OutOfMemoryException:
            self.failed += target.groups() if target else ()
            raise
        while target and self.failed:
            shutil.rmtree(self.failed.pop(), ignore_errors=True)
            self.cleaned += 1


def test_clearing_up_after_a_failed_query_spares_the_next_try(connections, monkeypatch):
    database = LateToCleanUp(duckdb.connect())
    monkeypatch.setattr(duckdb, "connect", lambda config: database)
    monkeypatch.setattr(duck, "_MEMORY_LIMITS", (1, 400))
    assert analysed(connections, page("a/", "b/"), page("b/")) == RankReport(True, 2, 1, 1)
    assert database.cleaned
