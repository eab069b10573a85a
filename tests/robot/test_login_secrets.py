"""On AWS, a login's secret comes from Secrets Manager."""

import boto3

from otsing.model.settings import Login
from otsing.model.url_record import Cause
from otsing_functions import logins
from tests.support.aws import moto


def test_a_stack_reads_secrets_under_its_prefix_and_not_its_environment(monkeypatch):
    def login(secret):
        return Login(url="https://a.test/", kind="header", secret=secret, audience="staff")

    monkeypatch.setenv("AWS_ENDPOINT_URL", moto().url)
    monkeypatch.setenv("OTSING_LOGIN_SECRETS", "otsing/")
    monkeypatch.setenv("OTHER", "Bearer local")
    client = boto3.Session().client("secretsmanager")
    client.create_secret(Name="otsing/KEY", SecretString="Bearer a\n")
    sessions = logins.of_function()
    assert sessions.credentials(login("KEY")).headers == ["Authorization: Bearer a"]
    missing = sessions.credentials(login("OTHER"))
    assert missing.cause is Cause.NO_SECRET
    assert missing.detail == "Secrets Manager gives ResourceNotFoundException for otsing/OTHER"
