"""What only the embedded stores meet: other accounts, a full disk, a wrong clock and a kill."""

import errno
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest

from otsing.connections import embedded
from otsing.model.clock import DAY, HOUR
from otsing.model.messages import Message
from otsing.storage import scratch, sequence
from tests.support.robot import MovedClock


def test_a_folder_is_its_owners_alone_even_if_it_was_made_for_all(tmp_path):
    earlier = embedded(data := tmp_path / "data", "")
    earlier.search_log.append("a query", time.time())
    paths = [data, *(path for path in data.iterdir() if path.suffix != ".lock")]
    assert len(paths) == 7
    assert [path for path in paths if path.stat().st_mode & 0o077] == []
    for path in paths:
        path.chmod(0o755)
    embedded(data, "")
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_an_object_is_on_the_disk_before_it_has_its_name_and_then_its_name_is(
    tmp_path, monkeypatch
):
    bucket, synced = embedded(tmp_path, "").bucket, []
    bucket.put("users/first", b"")
    path = tmp_path / "store" / "users" / "mari"
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, path.exists())))
    bucket.put("users/mari", b"a hash")
    assert synced == [(path.stat().st_ino, False), (path.parent.stat().st_ino, True)]


def test_the_search_log_leaves_the_reserve(tmp_path, monkeypatch):
    log, usage = embedded(tmp_path, "").search_log, shutil.disk_usage(tmp_path)
    log.append("kept", 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=40_000_000))
    for _ in range(2):
        with pytest.raises(OSError, match="disk is full") as refusal:
            log.append("dropped", 2)
    assert refusal.value.errno == errno.ENOSPC
    assert [chunk.lines for chunk in log.read(0)] == [b"kept\n"]


@pytest.mark.parametrize("error", [2 * HOUR, 365 * DAY])
def test_messages_from_a_fast_clock_are_delivered_once_it_is_right(tmp_path, error):
    clock = MovedClock()
    queue = embedded(tmp_path, "", clock=clock.clock).queues.tasks
    queue.send([Message("delayed", 600)])
    clock.offset = error
    queue.send([Message("early")])
    clock.offset = 0
    assert [delivery.body for delivery in queue.receive(9, 1800)] == ["early"]
    assert queue.receive(9, 1800) == []


def test_times_rise_for_every_caller_after_the_clock_is_set_back(stores, monkeypatch):
    with monkeypatch.context() as fast:
        fast.setattr(time, "time_ns", lambda: int((time.time() + 365 * DAY) * 1e9))
        early = sequence.next_time(stores.rows)
    times = [early, *(sequence.next_time(stores.rows) for _ in range(5))]
    assert all(round(a * 1e6) < round(b * 1e6) for a, b in pairwise(times))


def test_of_callers_at_once_each_is_later_than_all_that_had_ended(tmp_path, monkeypatch):
    rows, ended = embedded(tmp_path, "").rows, [0.0]
    monkeypatch.setattr(time, "time_ns", lambda: 10**18)  # a clock that is of no help

    def call(_):
        latest = max(ended)
        ended.append(mine := sequence.next_time(rows))
        return mine > latest

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(call, range(200)))


def test_a_killed_commands_scratch_folder_is_swept_and_a_living_ones_is_not(tmp_path):
    script = (
        "import pathlib, sys; from otsing.storage import scratch\n"
        "with scratch.folder(pathlib.Path(sys.argv[1])) as path: print(path, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as other:
        theirs = Path(other.stdout.readline().strip())
        with scratch.folder(tmp_path) as ours:
            assert set(tmp_path.iterdir()) == {theirs, ours}
        other.kill()
    with scratch.folder(tmp_path) as ours:
        assert list(tmp_path.iterdir()) == [ours]


def test_a_killed_commands_draft_is_swept_and_one_being_written_is_not(tmp_path, monkeypatch):
    bucket = embedded(tmp_path, "").bucket
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(os, "fsync", lambda _: embedded(tmp_path, ""))  # another command starts
        bucket.put("key", b"whole")
    assert bucket.get("key") == b"whole"
    (left := tmp_path / "store.drafts" / "left").touch()
    embedded(tmp_path, "")
    assert not left.exists()
