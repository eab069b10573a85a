"""A stack deployed with the SAM CLI, and the two ways in: the command line and the API."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import boto3
import urllib3

from tests.stack.tools import sam


@dataclass
class Stack:
    name: str
    template: Path
    aws: boto3.Session  # with an administrator's rights
    endpoint: str
    outputs: dict
    operator: dict  # the variables of a user who has only the OperatorPolicy
    folder: Path

    def start(self, *arguments, **variables):
        """Start `otsing --stack NAME ...` as the operator. A variable given as None is unset."""
        given = os.environ | self.operator | {"OTSING_STACK": self.name} | variables
        return subprocess.Popen(
            [sys.executable, "-m", "otsing_cli", *map(str, arguments)],
            env={name: value for name, value in given.items() if value is not None},
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def attempt(self, *arguments, **variables):
        with self.start(*arguments, **variables) as process:
            try:
                printed = process.communicate(timeout=300)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, *printed)

    def otsing(self, *arguments, **variables):
        done = self.attempt(*arguments, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def url(self, path):
        site = urllib3.util.parse_url(self.outputs["SiteUrl"])
        api = site.host.partition(".")[0]
        return f"{self.endpoint}/_aws/execute-api/{api}{site.path}{path}"

    def get(self, path, headers=None, **fields):
        return urllib3.request("GET", self.url(path), fields=fields, headers=headers, timeout=60)

    def post(self, path, body):
        return urllib3.request("POST", self.url(path), json=body, timeout=60)

    def search(self, query, **parameters):
        reply = self.get("api/search", q=query, **parameters)
        assert reply.status == 200, reply.data
        return reply.json()

    def found(self, query, **parameters):
        return {result["url"] for result in self.search(query, per_site=0, **parameters)["results"]}

    def status(self):
        return json.loads(self.otsing("status", "--json"))

    def variables(self):
        """Those that every function has."""
        name = self.outputs["SearchFunction"]
        function = self.client("lambda").get_function_configuration(FunctionName=name)
        return function["Environment"]["Variables"]

    def client(self, service):
        return self.aws.client(service, endpoint_url=self.endpoint)


@contextmanager
def deployed(template, endpoint, folder, **parameters):
    name, aws = f"otsing-{uuid.uuid4().hex[:8]}", boto3.Session()
    sam(
        *("deploy", "--stack-name", name, "--template-file", template, "--resolve-s3"),
        *("--capabilities", "CAPABILITY_IAM", "--no-confirm-changeset", "--no-progressbar"),
        *("--parameter-overrides", *(f"{key}={value}" for key, value in parameters.items())),
        AWS_ENDPOINT_URL=endpoint,
        SAM_CLI_POLL_DELAY="1",
    )
    stacks = aws.client("cloudformation", endpoint_url=endpoint)
    described = stacks.describe_stacks(StackName=name)["Stacks"][0]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in described["Outputs"]}
    operator = user(aws.client("iam", endpoint_url=endpoint), outputs["OperatorPolicy"])
    operator["AWS_ENDPOINT_URL"] = endpoint
    try:
        yield Stack(name, template, aws, endpoint, outputs, operator, folder)
    finally:
        stacks.delete_stack(StackName=name)
        stacks.get_waiter("stack_delete_complete").wait(StackName=name, WaiterConfig={"Delay": 1})


def user(iam, *policies):
    """The variables of a new user who has only these policies."""
    name = f"user-{uuid.uuid4().hex[:8]}"
    iam.create_user(UserName=name)
    for policy in policies:
        iam.attach_user_policy(UserName=name, PolicyArn=policy)
    key = iam.create_access_key(UserName=name)["AccessKey"]
    return {
        "AWS_ACCESS_KEY_ID": key["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"],
    }
