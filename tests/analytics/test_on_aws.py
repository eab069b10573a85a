"""On a stack a search is a printed line, which Lambda ships to CloudWatch Logs."""

import time
import uuid

from otsing.analytics import reports
from otsing.analytics.history import History
from otsing.analytics.recorder import Recorder, Search
from otsing.analytics.rollup import roll_up
from otsing.model.clock import HOUR, Clock, Deadline
from otsing.storage.aws.bucket import S3Bucket
from otsing.storage.aws.log import CloudWatchLog
from tests.support.aws import Moto


def test_printed_lines_are_reported_and_rolled_up_and_recording_calls_nothing(capsys):
    moto, name, now = Moto(), f"test{uuid.uuid4().hex}", time.time()
    log, bucket = CloudWatchLog(moto.clients, name), S3Bucket(moto.clients, name)
    recorder, calls = Recorder(log, Clock(lambda: now)), []
    with moto.intercepting(lambda call, forward: calls.append(call) or forward(call.body)):
        recorder.searched(Search("a", "õun\nOTSING_LOG {}", 5))
        recorder.opened("a", 2)
    assert calls == []

    printed = capsys.readouterr().out.splitlines(keepends=True)
    quoted = f"[ERROR] in a message: {printed[0]}".replace('"a"', '"b"')
    group = {"logGroupName": name}
    moto.clients.s3.create_bucket(Bucket=name)
    moto.clients.logs.create_log_group(**group)
    moto.clients.logs.create_log_stream(**group, logStreamName="one")
    lines = ["START RequestId: 1\n", quoted, *printed]
    sent = [{"timestamp": int(now * 1000), "message": line} for line in lines]
    moto.clients.logs.put_log_events(**group, logStreamName="one", logEvents=sent)

    expected = [reports.QueryFigures("õun\nOTSING_LOG {}", 1, 1, 2, {2: 1}, {})]
    assert reports.searches(History(bucket, log, 90, now)) == expected
    later = History(bucket, log, 90, now + 2 * HOUR)
    roll_up(later, Deadline(Clock()))
    assert later.summaries()
    assert reports.searches(later) == expected
