"""What AWS does and emulators do not, service by service.

What a store or a route must do about it is tested beside that code: failed batch entries and
unprocessed items in tests/storage, the 6 MB answer in tests/web, 429s in a bulk in tests/index.
"""

import json
import os
import subprocess
import sys
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import pytest

from infra.aws.needs import needs_of
from otsing.index import connection, mapping
from otsing.model.host_record import BATCH_SECONDS
from otsing.model.settings import CrawlSettings
from otsing.model.urls import page_id
from otsing.search import limits
from otsing.storage import MAX_DELAY, MAX_ITEM_BYTES, Delivery
from otsing.web import events
from otsing_local.invoke import invoke, sqs_event
from tests.template.rendering import FUNCTIONS

NEW_ACCOUNTS_CONCURRENCY = 10


def triggers(template):
    """Each function that reads a queue, with the queue and how it is read."""
    return [
        (function, template[event["Properties"]["Queue"].removesuffix(".Arn")], event["Properties"])
        for function in template.functions.values()
        for event in function.get("Events", {}).values()
        if event["Type"] == "SQS"
    ]


def minutes_of(template, function):
    """The minutes of the day at which its cron schedules start it."""

    def values(field, count):
        ranges = (part.split("-") for part in field.replace("*", f"0-{count - 1}").split(","))
        return [value for ends in ranges for value in range(int(ends[0]), int(ends[-1]) + 1)]

    starts = []
    for event in template[function]["Events"].values():
        minutes, hours, *_ = event["Properties"]["Schedule"].removeprefix("cron(").split()
        starts += [60 * hour + at for hour in values(hours, 24) for at in values(minutes, 60)]
    return sorted(starts)


def deliver(function, connections, *bodies):
    deliveries = [Delivery(str(number), "", body, 1) for number, body in enumerate(bodies)]
    answer = invoke(function, sqs_event(deliveries), connections)
    return [failure["itemIdentifier"] for failure in answer["batchItemFailures"]]


class TestLambda:
    def test_only_the_schedule_feeds_the_frontier_so_no_crawl_is_ended_as_a_loop(self, template):
        senders = [
            name
            for name in template.functions
            if template.allows(name, "sqs:SendMessage", "FrontierQueue.Arn")
        ]
        assert senders == ["DispatchFunction"]
        assert {each["Type"] for each in template[senders[0]]["Events"].values()} == {"Schedule"}

    def test_a_function_that_feeds_its_own_queue_is_allowed_to_loop(self, template):
        for name, function in template.functions.items():
            queues = [e["Properties"].get("Queue", "") for e in function.get("Events", {}).values()]
            loops = any(template.allows(name, "sqs:SendMessage", queue) for queue in queues)
            assert loops == (function.get("RecursiveLoop") == "Allow")

    def test_a_default_crawl_leaves_search_a_part_of_a_new_accounts_concurrency(self, template):
        jobs = ["RankFunction", "CatalogueFunction"]
        starts = sorted(minute for job in jobs for minute in minutes_of(template, job))
        longest = max(template[job]["Timeout"] for job in jobs)
        assert all(60 * (after - before) >= longest for before, after in pairwise(starts))

        on_queues = sum(x["ScalingConfig"]["MaximumConcurrency"] for _, _, x in triggers(template))
        dispatcher = job = command = 1
        assert on_queues + dispatcher + job + command < NEW_ACCOUNTS_CONCURRENCY

    def test_the_runtime_is_supported_for_years(self, template):
        dates = files("cfnlint") / "data" / "AdditionalSpecs" / "LmbdRuntimeLifecycle.json"
        assert json.loads(dates.read_text())[template.globals["Runtime"]]["deprecated"] > "2029"

    @pytest.mark.parametrize("function", FUNCTIONS)
    def test_nothing_needs_shared_memory(self, function):
        assert "multiprocessing" not in needs_of(function).libraries

    @pytest.mark.parametrize(
        ("function", "service"),
        [
            ("fetch", "secretsmanager"),
            ("render", "secretsmanager"),
            ("answer", "secretsmanager"),
            ("rank", "athena"),
            ("dispatch", "lambda"),
            ("dispatch", "logs"),
        ],
    )
    def test_a_bundle_describes_the_services_that_it_calls(self, function, service):
        assert service in needs_of(function).aws_services()
        assert "ec2" not in needs_of(function).aws_services()

    def test_the_index_bundle_has_every_module_of_the_parsers(self):
        """Some are run by name, which no import shows."""
        root = Path(str(files("otsing"))).parent
        paths = (path.relative_to(root) for path in (root / "otsing" / "parse").rglob("*.py"))
        parsers = {".".join(x.with_suffix("").parts).removesuffix(".__init__") for x in paths}
        assert parsers - needs_of("index").modules == set()

    def test_failure_lists_are_heeded(self, template):
        assert len(triggers(template)) == 3
        for _, _, trigger in triggers(template):
            assert trigger["FunctionResponseTypes"] == ["ReportBatchItemFailures"]

    def test_a_message_is_hidden_for_six_time_outs(self, template):
        for function, queue, trigger in triggers(template):
            window = trigger.get("MaximumBatchingWindowInSeconds", 0)
            assert queue["VisibilityTimeout"] >= 6 * function["Timeout"] + window

    @pytest.mark.parametrize("function", ["fetch", "index"])
    def test_a_batch_in_which_everything_fails_is_reported_not_raised(self, connections, function):
        assert deliver(function, connections, "not JSON", "{}") == ["0", "1"]

    def test_a_run_that_ends_on_the_slowest_answer_fits_in_the_fetch_function(self, template):
        slowest = CrawlSettings.model_json_schema()["properties"]["timeout"]["maximum"]
        assert BATCH_SECONDS + slowest < template["FetchFunction"]["Timeout"]


class TestSqs:
    def test_queues_are_standard_since_fifo_has_no_delay_per_message(self, template):
        assert not any("FifoQueue" in q for q in template.of_type("AWS::SQS::Queue").values())
        assert MAX_DELAY <= 900

    def test_nothing_uses_up_a_messages_receives(self, template):
        for name in template.functions:
            assert not any(
                "ChangeMessageVisibility" in action for action, _ in template.grants(name)
            )
        for function, _, trigger in triggers(template):
            assert "ReservedConcurrentExecutions" not in function  # a throttled batch is a receive
            assert trigger["ScalingConfig"]["MaximumConcurrency"] >= 2


class TestS3:
    def test_the_test_event_has_no_records_and_is_no_failure(self, connections):
        event = {"Service": "Amazon S3", "Event": "s3:TestEvent", "Bucket": "b"}
        assert deliver("index", connections, json.dumps(event)) == []

    def test_the_queue_accepts_the_bucket_before_the_bucket_tries_it(self, template):
        assert template.resources["Bucket"]["DependsOn"] == "PagesQueuePolicy"
        [statement] = template["PagesQueuePolicy"]["PolicyDocument"]["Statement"]
        assert statement["Condition"] == {"StringEquals": {"aws:SourceAccount": "AWS::AccountId"}}

    def test_a_queue_is_encrypted_with_a_key_that_s3_can_use(self, template):
        assert template["PagesQueue"]["SqsManagedSseEnabled"]
        assert "KmsMasterKeyId" not in template["PagesQueue"]


class TestDynamoDb:
    def test_a_key_is_a_hash_that_no_url_outgrows_and_form_encoding_leaves_alone(self):
        id = page_id("http://katus.test/" + "õ +%" * 500)
        assert id.isascii() and id.isalnum() and len(id) <= 64

    def test_an_item_leaves_room_for_the_longest_keys(self):
        assert MAX_ITEM_BYTES + 2 * 2048 + 1024 < 400 * 1024

    def test_the_lagging_index_holds_no_data_so_none_is_read_stale(self, template):
        [index] = template["Table"]["GlobalSecondaryIndexes"]
        assert index["Projection"] == {"ProjectionType": "KEYS_ONLY"}


class TestOpenSearchService:
    def test_searching_sends_only_what_the_search_role_may(
        self, template, connections, monkeypatch
    ):
        connections.index.ensure()
        connections.index.replace_catalogue([])
        sent = set()
        perform = connection.Connection.call

        def record(self, method, *arguments, **keywords):
            sent.add(f"es:ESHttp{method.title()}")
            return perform(self, method, *arguments, **keywords)

        monkeypatch.setattr(connection.Connection, "call", record)
        for path in ["/", "/health", "/api/search", "/api/suggest", "/catalogue", "/servers"]:
            answer = invoke("search", events.get(path, {"q": "katus"}), connections)
            assert answer["statusCode"] == 200
        assert sent
        assert sent <= {action for action, _ in template.grants("SearchFunction")}

    def test_results_end_within_its_window(self):
        assert max(limits.DEPTH + limits.MAX_SIZE, mapping.MAX_SAMPLED) <= 10_000

    def test_it_is_a_domain_since_serverless_cannot_refresh(self, template):
        assert template.resources["Domain"]["Type"] == "AWS::OpenSearchService::Domain"


class TestApiGateway:
    @pytest.mark.parametrize("function", ["SearchFunction", "AnswerFunction"])
    def test_a_function_gives_up_before_the_gateway_does(self, template, function):
        assert connection.SEARCH_SECONDS < template[function]["Timeout"] < 29

    def test_a_logo_is_decoded_whatever_the_browser_accepts_first(self, template):
        definition = template["Api"]["DefinitionBody"]
        assert definition["x-amazon-apigateway-binary-media-types"] == ["*/*"]

    def test_the_stage_is_part_of_the_address(self, template):
        assert template.outputs["SiteUrl"].endswith(f"/{template['Api']['StageName']}/")


class TestCloudWatch:
    def test_a_metric_has_one_dimension_and_it_is_the_stack(self, template):
        variable = "POWERTOOLS_SERVICE_NAME"
        stack = template.globals["Environment"]["Variables"][variable]
        code = "from otsing_functions.telemetry import count; count('FetchErrors', 1)"
        on_lambda = os.environ | {"AWS_LAMBDA_FUNCTION_NAME": "fetch", variable: stack}
        line = json.loads(subprocess.check_output([sys.executable, "-c", code], env=on_lambda))
        [metric] = line["_aws"]["CloudWatchMetrics"]
        alarm = template["FetchingAlarm"]
        assert metric["Namespace"] == alarm["Namespace"]
        assert alarm["Dimensions"] == [
            {"Name": name, "Value": line[name]} for name in metric["Dimensions"][0]
        ]


class TestAthena:
    def test_a_query_that_outlasts_the_function_is_taken_up_within_its_30_minutes(self, template):
        starts = minutes_of(template, "RankFunction")
        assert max(after - before for before, after in pairwise([*starts, 24 * 60])) <= 30

    def test_a_query_costs_five_dollars_at_most_and_may_place_its_table(self, template):
        settings = template["LinksWorkGroup"]["WorkGroupConfiguration"]
        assert settings["BytesScannedCutoffPerQuery"] <= 10**12
        assert not settings["EnforceWorkGroupConfiguration"]
