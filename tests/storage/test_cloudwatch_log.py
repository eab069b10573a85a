"""Expired searches leave the search function's log."""

import time

import pytest

from otsing.analytics.history import History
from otsing.analytics.rollup import roll_up
from otsing.model.clock import DAY, Clock, Deadline
from otsing.storage.aws.bucket import S3Bucket
from otsing.storage.aws.log import CloudWatchLog
from tests.support.aws import moto, new_name


@pytest.mark.parametrize(
    ("keep_days", "kept"),
    [(90, {"old", "new", "errors"}), (2, {"new", "errors"}), (0, {"errors"})],
)
def test_the_roll_up_deletes_the_streams_that_hold_an_expired_search(keep_days, kept):
    clients, name, now = moto().clients, new_name(), time.time()
    clients.s3.create_bucket(Bucket=name)
    clients.logs.create_log_group(logGroupName=name)
    streams = {"old": (5, "OTSING_LOG {}"), "new": (0, "OTSING_LOG {}"), "errors": (5, "[ERROR]")}
    for stream, (age, message) in streams.items():
        place = {"logGroupName": name, "logStreamName": stream}
        event = {"timestamp": int((now - age * DAY) * 1000), "message": message}
        clients.logs.create_log_stream(**place)
        clients.logs.put_log_events(**place, logEvents=[event])

    history = History(S3Bucket(clients, name), CloudWatchLog(clients, name), keep_days, now)
    roll_up(history, Deadline(Clock()))

    left = clients.logs.describe_log_streams(logGroupName=name)["logStreams"]
    assert {stream["logStreamName"] for stream in left} == kept
