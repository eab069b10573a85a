"""The calls that Athena and Glue get. on_trino.py runs the SQL itself."""

import math
from dataclasses import replace

import boto3
import pytest
from botocore.stub import Stubber

from otsing.linkgraph import log, queries, tables
from otsing.linkgraph.athena import AthenaEngine
from otsing.linkgraph.runner import open_engine
from otsing.model.clock import Clock, Deadline
from otsing.model.errors import OtsingError
from tests.linkgraph.graphs import analyse, page
from tests.support.aws import moto, new_name, on_moto


class Athena:
    """A stubbed client, which checks each call against the service's model, beside moto's Glue."""

    def __init__(self):
        self.client = boto3.client("athena")
        self.glue = boto3.client("glue", endpoint_url=moto().url)
        self.database = new_name().replace("-", "_")
        self.glue.create_database(DatabaseInput={"Name": self.database})
        self.stubs = Stubber(self.client)
        self.started = []
        self.client.meta.events.register(
            "provide-client-params.athena.StartQueryExecution",
            lambda params, **_: self.started.append(dict(params)),
        )

    def will_report(self, *states, **status):
        self.stubs.add_response("start_query_execution", {"QueryExecutionId": "q1"})
        for state in states:
            answer = {"QueryExecution": {"Status": {"State": state, **status}}}
            self.stubs.add_response("get_query_execution", answer, {"QueryExecutionId": "q1"})

    def engine(self, bucket, revision=0, deadline=None):
        names = {"workgroup": "links", "database": self.database}
        clock = replace(Clock(), sleep=lambda seconds: None)
        return AthenaEngine(
            self.client,
            self.glue,
            bucket,
            **names,
            deadline=Deadline(clock, deadline.at if deadline else math.inf),
        )

    def tables(self):
        return {t["Name"]: t for t in self.glue.get_tables(DatabaseName=self.database)["TableList"]}


@pytest.fixture
def athena():
    athena = Athena()
    with athena.stubs:
        yield athena
        athena.stubs.assert_no_pending_responses()


@pytest.fixture
def connections():
    with on_moto() as connections:
        log.record(connections.bucket, [page("a/", "b/")], 1)
        yield connections


def test_a_query_becomes_a_table_in_the_bucket_and_is_waited_for(connections, athena):
    athena.will_report("QUEUED", "RUNNING", "SUCCEEDED")
    query = tables.SqlQuery(queries.SEEN, {"log": tables.LOG}, spread_by="batch")
    assert athena.engine(connections.bucket).make("t1_seen", query) == "t1_seen"
    [call] = athena.started
    assert call["QueryString"] == (
        "CREATE TABLE t1_seen WITH (format = 'PARQUET',"
        f" external_location = '{connections.bucket.uri('links/tables/t1_seen/')}',"
        " bucketed_by = ARRAY['batch'], bucket_count = 64) AS\nSELECT DISTINCT batch FROM log2"
    )
    assert call["WorkGroup"] == "links"
    assert call["QueryExecutionContext"] == {"Database": athena.database}
    declared = athena.tables()[tables.LOG]["StorageDescriptor"]
    assert declared["Location"] == connections.bucket.uri("links/log/")
    assert {column["Type"] for column in declared["Columns"]} == {"bigint", "boolean", "string"}


def test_a_query_that_outlasts_the_call_is_taken_up_by_the_next(connections, athena):
    for _ in range(2):
        athena.will_report("RUNNING")
        outcome = analyse(connections, seconds=0, engines=athena.engine)
        assert (outcome.done, outcome.step) == (False, "listing the log")
    first, second = athena.started
    assert first == second
    assert first["ClientRequestToken"]


def test_a_failed_query_is_named_and_the_next_try_is_a_new_one(connections, athena):
    for _ in range(2):
        athena.will_report("FAILED", StateChangeReason="SqlQuery exhausted resources\nat length")
        with pytest.raises(OtsingError, match=r"q1 failed \(SqlQuery exhausted resources\)"):
            analyse(connections, engines=athena.engine)
    first, second = athena.started
    assert first["ClientRequestToken"] != second["ClientRequestToken"]
    assert first["QueryString"].split()[2] != second["QueryString"].split()[2]


def test_dropping_a_table_removes_it_from_glue_and_the_bucket_even_twice(connections, athena):
    athena.will_report("SUCCEEDED")
    engine = athena.engine(connections.bucket)
    engine.make("t2_answer", tables.SqlQuery(queries.TOTALS, {"links": "t1_links"}))
    connections.bucket.put(tables.folder("t1_links") + "part", b"rows")
    assert set(athena.tables()) == tables.stored(connections.bucket) == {"t1_links"}
    for _ in range(2):
        engine.drop("t1_links")
    assert set(athena.tables()) == tables.stored(connections.bucket) == set()


def test_athena_is_used_when_the_stack_names_a_workgroup(connections, monkeypatch):
    monkeypatch.setenv("OTSING_ATHENA_WORKGROUP", "links")
    monkeypatch.setenv("OTSING_GLUE_DATABASE", "links")
    assert isinstance(open_engine(connections.bucket, 0, Deadline(Clock())), AthenaEngine)
