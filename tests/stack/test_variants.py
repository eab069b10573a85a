"""Stacks with the parameters that the shared one does not have."""

import io
import zipfile
from base64 import b64encode

import boto3
import pytest

from tests.stack.deployment import deployed
from tests.stack.tools import ROOT
from tests.support.web import Web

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


@pytest.mark.parametrize("in_a_secret", [False, True])
def test_opensearchs_password_is_in_no_output_or_message(packaged, endpoint, folder, in_a_secret):
    with Web() as server:  # it is no OpenSearch, so that there is something to complain of
        address = f"http://{server.address}"
        parameters = {"OpenSearchEndpoint": address.replace("//", "//me:swordfish@")}
        if in_a_secret:
            secrets = boto3.client("secretsmanager", endpoint_url=endpoint)
            secrets.create_secret(Name="opensearch", SecretString="me:swordfish")
            parameters = {"OpenSearchEndpoint": address, "OpenSearchSecret": "opensearch"}
        with deployed(packaged, endpoint, folder, **parameters) as stack:
            done = stack.attempt("search", "anything")
        assert stack.outputs["OpenSearchUrl"] == address
        assert done.returncode == 1
        assert "swordfish" not in f"{stack.outputs}{done.stdout}{done.stderr}"
        expected = f"Basic {b64encode(b'me:swordfish').decode()}"
        assert {request.headers.get("authorization") for request in server.log} == {expected}


def test_a_crawl_says_that_the_fetch_function_fails(
    packaged, endpoint, folder, opensearch_url, index_prefix, settings
):
    parameters = {"OpenSearchEndpoint": opensearch_url, "IndexPrefix": index_prefix}
    with deployed(packaged, endpoint, folder, **parameters) as stack:
        fetch = stack.client("cloudformation").describe_stack_resource(
            StackName=stack.name, LogicalResourceId="FetchFunction"
        )["StackResourceDetail"]["PhysicalResourceId"]
        functions = stack.client("lambda")
        variables = functions.get_function_configuration(FunctionName=fetch)["Environment"]
        variables["Variables"]["OTSING_BUCKET"] = "anothers"
        functions.update_function_configuration(FunctionName=fetch, Environment=variables)
        with stack.start("--config", settings(), "crawl", "http://kolija.test/") as crawl:
            try:
                line = next(line for line in crawl.stderr if "function" in line)
            finally:
                crawl.kill()
    assert "The fetch function has failed" in line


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
