"""The stack is complete, keeps its data, and agrees with the code about names and limits."""

import json
import re

import pytest

from infra.aws import interpreter
from otsing.admin import stack
from otsing.storage import MAX_RECEIVES, PAGES_PREFIX
from otsing.storage.aws.table import INDEX_NAME
from otsing_functions import telemetry
from otsing_local import opensearch_install
from tests.template.rendering import ROOT, Template, source

QUEUES = ["Frontier", "Pages", "Chores"]


def test_each_handler_is_a_function():
    template = Template(Rendering="true", Ocr="true")
    sources = (ROOT / "functions" / "otsing_functions").glob("*.py")
    handlers = {path.stem for path in sources if "\nhandler = " in path.read_text()}
    assert {name: function["Handler"] for name, function in template.functions.items()} == {
        f"{name.title()}Function": f"otsing_functions.{name}.handler" for name in handlers
    }


def test_bundles_are_built_for_the_runtime_that_is_deployed(template):
    assert template.globals["Runtime"] == f"python{interpreter.VERSION}"


def test_the_domain_runs_the_opensearch_that_is_tested(template):
    tested = opensearch_install.VERSION.rpartition(".")[0]
    assert template["Domain"]["EngineVersion"] == f"OpenSearch_{tested}"


@pytest.mark.parametrize("name", ["Table", "Bucket", "Domain"])
def test_data_outlives_the_stack(template, name):
    assert template.resources[name]["DeletionPolicy"] == "RetainExceptOnCreate"
    assert template.resources[name]["UpdateReplacePolicy"] == "Retain"


def test_the_table_has_its_index_and_can_be_restored(template):
    table = template["Table"]
    assert [index["IndexName"] for index in table["GlobalSecondaryIndexes"]] == [INDEX_NAME]
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]


def test_the_bucket_is_private_and_encrypted(template):
    assert list(template["Bucket"]["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert template["Bucket"]["BucketEncryption"]["ServerSideEncryptionConfiguration"]
    [statement] = template["BucketPolicy"]["PolicyDocument"]["Statement"]
    assert statement["Effect"] == "Deny"
    assert statement["Condition"]["Bool"] == {"aws:SecureTransport": "false"}


def test_only_query_results_expire(template):
    rules = template["Bucket"]["LifecycleConfiguration"]["Rules"]
    assert [rule.get("Prefix") for rule in rules if "ExpirationInDays" in rule] == ["athena/"]


def test_stored_and_removed_pages_reach_the_pages_queue_and_nothing_else_does(template):
    notices = template["Bucket"]["NotificationConfiguration"]["QueueConfigurations"]
    assert {notice["Event"] for notice in notices} == {"s3:ObjectCreated:*", "s3:ObjectRemoved:*"}
    for notice in notices:
        assert notice["Queue"] == "PagesQueue.Arn"
        assert notice["Filter"]["S3Key"]["Rules"] == [{"Name": "prefix", "Value": PAGES_PREFIX}]


def test_the_domain_is_encrypted_and_takes_only_signed_requests(template):
    domain = template["Domain"]
    assert domain["EncryptionAtRestOptions"]["Enabled"]
    assert domain["NodeToNodeEncryptionOptions"]["Enabled"]
    assert domain["DomainEndpointOptions"]["EnforceHTTPS"]
    assert "AccessPolicies" not in domain


@pytest.mark.parametrize("name", QUEUES)
def test_what_keeps_failing_is_kept_longer_as_a_dead_letter_and_rings_an_alarm(template, name):
    queue, dead = template[f"{name}Queue"], template[f"{name}DeadQueue"]
    assert queue["RedrivePolicy"] == {
        "deadLetterTargetArn": f"{name}DeadQueue.Arn",
        "maxReceiveCount": MAX_RECEIVES,
    }
    # A dead letter keeps the age that it had.
    assert dead["MessageRetentionPeriod"] > queue.get("MessageRetentionPeriod", 4 * 86_400)
    assert template[f"{name}DeadAlarm"]["Dimensions"][0]["Value"] == f"{name}DeadQueue.QueueName"


def test_the_jobs_run_on_schedules(template):
    schedules = [
        (name, event["Properties"]["Schedule"], json.loads(event["Properties"]["Input"]))
        for name, function in template.functions.items()
        for event in function.get("Events", {}).values()
        if event["Type"] == "Schedule"
    ]
    assert schedules == [
        ("DispatchFunction", "rate(1 minute)", {"interval": 60}),
        ("RankFunction", "cron(0 2 * * ? *)", {}),
        ("RankFunction", "cron(15,30,45 * * * ? *)", {"only_resume": True}),
        ("RankFunction", "cron(0 0,3-23 * * ? *)", {"only_resume": True}),
        ("CatalogueFunction", "cron(0 1 * * ? *)", {}),
    ]


def test_nothing_but_the_dispatcher_starts_the_embed_function_so_unused_it_is_free(template):
    assert "Events" not in template["EmbedFunction"]
    variables = template["DispatchFunction"]["Environment"]["Variables"]
    assert variables["OTSING_EMBED_FUNCTION"] == "EmbedFunction"


def test_every_log_expires(template):
    for function in template.functions.values():
        assert template[function["LoggingConfig"]["LogGroup"]]["RetentionInDays"] == "30"


def test_the_dashboard_and_alarms_watch_metrics_that_the_handlers_write(template):
    code = "".join(path.read_text() for path in (ROOT / "functions").rglob("*.py"))
    written = set(re.findall(r'count\(\s*"(\w+)"', code))
    alarms = template.of_type("AWS::CloudWatch::Alarm").values()
    widgets = json.loads(template["Dashboard"]["DashboardBody"])["widgets"]
    shown = [metric for widget in widgets for metric in widget["properties"]["metrics"]]
    assert {name for space, name, *_ in shown if space == telemetry.NAMESPACE} == written
    assert {a["MetricName"] for a in alarms if a["Namespace"] == telemetry.NAMESPACE} <= written
    assert all(alarm["AlarmActions"] == ["AlarmTopic"] for alarm in alarms)


def test_the_disk_alarm_rings_before_a_domain_blocks_writes(template):
    disk_mib = int(template["Domain"]["EBSOptions"]["VolumeSize"]) * 1024
    assert int(template["DomainDiskAlarm"]["Threshold"]) > disk_mib / 5


def test_the_command_line_is_of_the_stacks_format(template):
    assert template.outputs["OtsingFormat"] == str(stack.FORMAT)


def test_every_function_is_built_whatever_parameters_the_build_is_given():
    resources = source()["Resources"].values()
    functions = [each for each in resources if each["Type"] == "AWS::Serverless::Function"]
    assert not any("SkipBuild" in function["Metadata"] for function in functions)
