"""Stacks with the parameters that the shared one does not have."""

import io
import zipfile

import boto3

from tests.stack.deployment import deployed
from tests.stack.tools import ROOT

_AUTHORISER = """
def handler(event, context):
    effect = "Allow" if event["headers"].get("cookie") == "staff=yes" else "Deny"
    statement = {"Effect": effect, "Action": "execute-api:Invoke", "Resource": event["methodArn"]}
    policy = {"Version": "2012-10-17", "Statement": [statement]}
    return {"principalId": "visitor", "policyDocument": policy}
"""


def test_a_stack_with_a_domain_athena_and_subnets_deploys_and_leaves_its_data(endpoint, folder):
    parameters = {
        "OpenSearchInstanceCount": 2,
        "RobotSubnets": "subnet-0123abcd",
        "RobotSecurityGroups": "sg-0123abcd",
        "AlarmEmail": "operator@otsing.test",
    }
    # Not built, since no function is called: the emulator's domain would not answer it.
    with deployed(ROOT / "template.yaml", endpoint, folder, **parameters) as stack:
        rank = stack.client("lambda").get_function(FunctionName=stack.outputs["RankFunction"])
        variables = rank["Configuration"]["Environment"]["Variables"]
        assert stack.client("glue").get_database(Name=variables["OTSING_GLUE_DATABASE"])
        # ministack makes the workgroup, but does not understand this boto3's calls to Athena.
        made = stack.client("cloudformation").describe_stack_resource(
            StackName=stack.name, LogicalResourceId="LinksWorkGroup"
        )["StackResourceDetail"]
        assert made["PhysicalResourceId"] == variables["OTSING_ATHENA_WORKGROUP"]
        assert stack.outputs["OpenSearchUrl"].startswith("https://")

    assert stack.outputs["Table"] in stack.client("dynamodb").list_tables()["TableNames"]
    assert stack.client("s3").head_bucket(Bucket=stack.outputs["Bucket"])
    assert stack.outputs["PagesQueue"] not in stack.client("sqs").list_queues().get("QueueUrls", [])


def test_an_authoriser_keeps_strangers_out(stack, folder, opensearch_url, index_prefix):
    functions, code = boto3.client("lambda", endpoint_url=stack.endpoint), io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("authoriser.py", _AUTHORISER)
    search = functions.get_function(FunctionName=stack.outputs["SearchFunction"])["Configuration"]
    authoriser = functions.create_function(
        FunctionName=f"{stack.name}-authoriser",
        Runtime=search["Runtime"],
        Role=search["Role"],
        Handler="authoriser.handler",
        Code={"ZipFile": code.getvalue()},
        Timeout=20,
    )
    parameters = {
        "OpenSearchEndpoint": opensearch_url,
        "IndexPrefix": index_prefix,
        "AuthorizerArn": authoriser["FunctionArn"],
    }
    with deployed(stack.template, stack.endpoint, folder, **parameters) as intranet:
        for path in ["", "help"]:
            assert intranet.get(path).status == 403
            assert intranet.get(path, headers={"Cookie": "staff=yes"}).status == 200
