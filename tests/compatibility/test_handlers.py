"""A program may call a released handler with Lambda's context, with a dummy, or with none."""

from types import SimpleNamespace

import pytest
from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing_functions import binding


@pytest.mark.parametrize(
    ("context", "seconds"),
    [
        (SimpleNamespace(get_remaining_time_in_millis=lambda: 1500), 1.5),
        (None, 300),
        (SimpleNamespace(), 300),
        (LambdaContext(), 300),
    ],
)
def test_any_context_gives_the_function_time(monkeypatch, context, seconds):
    monkeypatch.setattr(binding, "on_aws", lambda environ: None)
    handler = binding.lambda_handler(lambda connections: lambda event, given: given)
    assert handler({}, context) == seconds
