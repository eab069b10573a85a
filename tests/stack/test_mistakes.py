"""Each mistake with --stack gets one line that names the cause and the remedy."""

import pytest

from tests.stack.deployment import user


def refusal(stack, *arguments, **variables):
    done = stack.attempt(*arguments, **variables)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def test_a_stack_that_does_not_exist(stack):
    admin = stack.aws.get_credentials()
    keys = {"AWS_ACCESS_KEY_ID": admin.access_key, "AWS_SECRET_ACCESS_KEY": admin.secret_key}
    assert "There is no stack misspelt" in refusal(stack, "status", OTSING_STACK="misspelt", **keys)


def test_a_stack_of_something_else(stack):
    admin = stack.aws.get_credentials()
    keys = {"AWS_ACCESS_KEY_ID": admin.access_key, "AWS_SECRET_ACCESS_KEY": admin.secret_key}
    line = refusal(stack, "status", OTSING_STACK="aws-sam-cli-managed-default", **keys)
    assert "is not a finished Otsing stack" in line


def test_a_user_without_the_operator_policy(stack):
    assert "OperatorPolicy" in refusal(stack, "status", **user(stack.client("iam")))


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}, "No AWS credentials"),
        ({"AWS_ACCESS_KEY_ID": "AKIAUNKNOWN"}, "refused your credentials"),
        ({"AWS_PROFILE": "misspelt"}, "(misspelt) could not be found"),
        ({"AWS_DEFAULT_REGION": None, "AWS_REGION": None}, "No AWS region"),
        ({"AWS_ENDPOINT_URL": "http://127.0.0.1:9", "AWS_MAX_ATTEMPTS": "1"}, "Check the network"),
        ({"OTSING_STACK": "my stack"}, "is not a stack's name"),
    ],
)
def test_a_wrong_environment(stack, folder, variables, expected):
    assert expected in refusal(stack, "status", HOME=str(folder), **variables)
