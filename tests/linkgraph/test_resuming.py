import itertools
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from otsing.connections import embedded
from otsing.linkgraph import job, log, tables
from otsing.model.signals import Anchor
from tests.linkgraph.graphs import (
    all_signals,
    analyse,
    analysed,
    page,
    published,
    random_web,
    signals,
)
from tests.support.aws import on_moto

WEB = random_web(1, sites=3)


def fill(connections):
    for start in range(0, len(WEB), 30):
        log.record(connections.bucket, WEB[start : start + 30], 1)
    return connections


def state(connections):
    """All that a job leaves behind."""
    left = job.read(connections.rows)
    return {
        "signals": all_signals(connections, WEB),
        "published": published(connections),
        "totals": (left.pages, left.links),
        "log": tables.files(connections.bucket, tables.LOG),
    }


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    connections = fill(embedded(tmp_path_factory.mktemp("data"), ""))
    analyse(connections)
    return state(connections)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(tables, "_BATCH", 3)
    monkeypatch.setattr(tables, "_LISTED", 2)


class Watched:
    """A store that calls `before` ahead of each call to the named methods."""

    def __init__(self, store, methods, before):
        self._store, self._methods, self._before = store, methods, before

    def __getattr__(self, name):
        if name in self._methods:
            self._before()
        return getattr(self._store, name)


def test_a_job_with_no_time_goes_on_a_step_a_call(connections, undisturbed, small_batches):
    outcomes = [analyse(fill(connections), seconds=0)]
    while not outcomes[-1].done:
        outcomes.append(analyse(connections, seconds=0, only_resume=True))
    assert [outcome.step for outcome in outcomes].count("publishing changes") > 5
    assert state(connections) == undisturbed


def test_only_resume_begins_no_job(connections):
    assert analyse(fill(connections), only_resume=True).done
    assert all_signals(connections, WEB) == {}


@pytest.mark.parametrize("steps", [1, 2, 3, 8])
def test_links_logged_during_a_job_are_taken_when_asked_for(connections, steps):
    log.record(connections.bucket, [page("a/", ("b/", "old")), page("b/")], 1)
    for _ in range(steps):
        analyse(connections, seconds=0)
    log.record(connections.bucket, [page("c/", ("b/", "new"))], 2)
    assert not analyse(connections, seconds=0).done
    assert analyse(connections, only_resume=True).links == 2
    assert signals(connections, "b/").anchors == (Anchor("new", sites=1), Anchor("old", sites=1))


def test_dying_before_each_write_in_turn_loses_nothing(connections, undisturbed):
    class Killed(BaseException):
        pass

    def run_until(last):
        writes = itertools.count()

        def die():
            if next(writes) == last:
                raise Killed

        tasks = Watched(connections.queues.tasks, ["send"], die)
        mortal = replace(
            connections,
            table=Watched(connections.table, ["put"], die),
            bucket=Watched(connections.bucket, ["delete"], die),
            queues=replace(connections.queues, tasks=tasks),
        )
        return analyse(mortal, only_resume=True)

    analyse(fill(connections), seconds=0)
    deaths = last = 0
    while (before := job.read(connections.rows)).step:
        try:
            run_until(last)
        except Killed:
            deaths += 1
        last = last + 1 if job.read(connections.rows).revision == before.revision else 0
    assert deaths > 40
    assert state(connections) == undisturbed


def test_kill_9_at_random_moments_loses_nothing(connections, tmp_path, undisturbed):
    program = """
import os, pathlib, sys, threading
from otsing.linkgraph import duck, job, runner
from otsing.connections import embedded
from otsing.model.clock import Clock, Deadline
connections = embedded(pathlib.Path(sys.argv[1]), "")
job.read(connections.rows)
threading.Timer(float(sys.argv[2]), os.kill, [os.getpid(), 9]).start()
runner.analyse(connections.rows, connections.bucket, connections.queues.tasks, Deadline(Clock()))
"""
    fill(connections)
    chance = random.Random(0)
    for _ in range(5):
        command = [sys.executable, "-c", program, tmp_path / "data", f"{chance.uniform(0.02, 0.1)}"]
        assert subprocess.run(command).returncode == -signal.SIGKILL
    assert analyse(connections).done
    assert state(connections) == undisturbed
    assert tables.stored(connections.bucket) == set(job.read(connections.rows).parts.values())
    assert len(list((tmp_path / "data/store/links/tables").iterdir())) == 2


def test_a_folder_that_a_killed_worker_had_only_made_is_cleared(connections, tmp_path):
    analyse(fill(connections), seconds=0)
    left = (
        tmp_path
        / "data/store"
        / tables.folder(tables.name(job.read(connections.rows).revision, "x"))
    )
    left.mkdir()
    assert analyse(connections, only_resume=True).done
    assert not left.exists()


def test_jobs_at_once_lose_nothing(connections, tmp_path, undisturbed, small_batches):
    fill(connections)
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(analyse, [embedded(tmp_path / "data", "") for _ in range(3)])
    assert all(outcome.done for outcome in outcomes)
    assert state(connections) == undisturbed


@pytest.mark.parametrize("stall", range(5))
def test_a_stalled_worker_cannot_put_old_signals_over_new_ones(connections, stall):
    analysed(connections, page("a/", ("b/", "first")), page("b/"))
    log.record(connections.bucket, [page("a/", ("b/", "second"))], 2)
    job.ask(connections.rows)
    while analyse(connections, seconds=0, only_resume=True).step != "publishing changes":
        pass
    calls = itertools.count()

    def overtake():
        if next(calls) == stall:
            analysed(connections, page("a/", ("b/", "third")), at=3)

    analyse(replace(connections, table=Watched(connections.table, ["get", "put"], overtake)))
    assert signals(connections, "b/").anchors == (Anchor("third", sites=1),)


def test_duckdb_works_on_copies_from_s3_and_resumes_from_there(undisturbed):
    with on_moto() as connections:
        fill(connections)
        for _ in range(7):
            assert not analyse(connections, seconds=0).done
        assert analyse(connections).done
        assert state(connections) == undisturbed
        assert tables.stored(connections.bucket) == set(job.read(connections.rows).parts.values())
