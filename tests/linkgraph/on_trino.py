"""Athena's very SQL on a real Trino, against DuckDB. `make test-trino` runs this file."""

import duckdb
import pytest

from otsing.connections import embedded
from otsing.linkgraph import job, log, tables
from otsing.linkgraph.athena import AthenaEngine
from tests.linkgraph.graphs import all_signals, analyse, gone, published, random_web
from tests.linkgraph.sites import Analysed
from tests.linkgraph.test_sites import PAGES
from tests.support import trino


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with trino.running(tmp_path_factory.mktemp("trino")) as run:
        yield run


@pytest.fixture
def on_trino(run):
    athena, glue = trino.AsAthena(run), trino.AsGlue(run)
    names = {"workgroup": "otsing", "database": "otsing"}
    yield lambda bucket, _, deadline: AthenaEngine(athena, glue, bucket, **names, deadline=deadline)
    for (table,) in run("SHOW TABLES"):
        run(f"DROP TABLE {table}")


@pytest.mark.timeout(1800)
def test_trino_and_duckdb_conclude_the_same_about_sites(on_trino, tmp_path):
    there, here = (Analysed(embedded(tmp_path / name, "")).log(PAGES) for name in "ab")
    job.ask(there.connections.rows)
    while not analyse(there.connections, engines=on_trino, seconds=0, only_resume=True).done:
        pass
    here.run()
    assert {name: there[name] for name in PAGES} == {name: here[name] for name in PAGES}
    assert there["town.test/load"].template


@pytest.mark.timeout(1800)
def test_trino_and_duckdb_agree_exactly_and_take_over_from_each_other(run, on_trino, tmp_path):
    def result(connections, records, at, **options):
        for _ in range(2):
            log.record(connections.bucket, records, at)
        scores, unlinked = {}, []
        job.ask(connections.rows)
        options |= {"only_resume": True, "take_ranks": scores.update, "unlinked": unlinked.extend}
        while not (outcome := analyse(connections, **options)).done:
            pass
        signals = all_signals(connections, everything)
        return outcome, scores, sorted(unlinked), signals, published(connections)

    everything = random_web(0, pages=400, sites=7)
    mixed, plain = embedded(tmp_path / "mixed", ""), embedded(tmp_path / "plain", "")
    athena_way = {"engines": on_trino, "seconds": 0}
    jobs = [
        (everything, athena_way),
        (random_web(1, pages=40, sites=7), {}),
        ([gone(f"s{n % 7}/{n}") for n in range(20)] + random_web(2, sites=7)[30:], athena_way),
    ]
    for at, (records, options) in enumerate(jobs):
        found = result(mixed, records, at, **options)
        assert found == result(plain, records, at)
        assert found[0].changed > 10
    left = {name for (name,) in run("SHOW TABLES")}
    assert {tables.LOG, *job.read(mixed.rows).parts.values()} <= left


def test_the_dialects_differ_where_the_docs_say(run):
    differences = {
        "7 / 2": (3, 3.5),
        "typeof(sum(CAST(1 AS bigint)))": ("bigint", "HUGEINT"),
    }
    for expression, expected in differences.items():
        sql = f"SELECT {expression}"
        assert (run(sql)[0][0], duckdb.sql(sql).fetchall()[0][0]) == expected
    with pytest.raises(duckdb.Error, match="array_join"):
        duckdb.sql("SELECT array_join(['a'], '')").fetchall()
