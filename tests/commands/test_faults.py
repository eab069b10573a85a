"""Whatever happens to a local crawl, the store and the index end as an undisturbed one's do.

`make faults` runs these at full size.
"""

import json
import os
import random
import resource
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
import pytest

from otsing.connections import embedded
from otsing.model.host_record import HostRecord
from otsing.model.signals import Signals
from otsing.model.url_record import UrlRecord, host_queue
from otsing_local.opensearch import EmbeddedOpenSearch
from tests.support.command import Otsing, wait_until
from tests.support.outage import relay_to
from tests.support.robot import documents, gaps
from tests.support.web import Web, page, redirect

KILLS = int(os.environ.get("OTSING_TEST_KILLS", "9"))
OUTAGE_SECONDS = int(os.environ.get("OTSING_TEST_OUTAGE_SECONDS", "3"))
HOSTS = ("a.test", "b.test", "c.test")
SEEDS = [f"http://{host}/0" for host in HOSTS]
PAGES = 120  # of each host
DELAY = 0.01


@pytest.fixture(scope="module")
def web():
    dice = random.Random(1)
    with Web() as web:
        for host in HOSTS:
            for n in range(PAGES):
                links = [f"/{2 * n + 1}", f"/{2 * n + 2}"] * (
                    2 * n < PAGES + 4
                )  # a few are missing
                links += [f"/old/{n}"] * (n % 9 == 0)
                links += [f"http://{dice.choice(HOSTS)}/{dice.randrange(PAGES)}"]
                text = " ".join(f"word{dice.randrange(5000)}" for _ in range(300))
                web[f"http://{host}/{n}"] = page(f"Page {n} of {host}", text, *links)
                web[f"http://{host}/old/{n}"] = redirect(f"/{dice.randrange(PAGES)}")
        yield web


def configured(otsing, web):
    otsing.configure(crawl={"delay": DELAY}, connect_to=web.connect_to)
    web.log.clear()
    return otsing


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, opensearch_url, module_index_prefix, web):
    otsing = Otsing(tmp_path_factory.mktemp("calm"), opensearch_url, module_index_prefix)
    configured(otsing, web)("crawl", *SEEDS)
    state = final_state(otsing)
    assert len(state["stored"]) == len(state["documents"]) == len(HOSTS) * PAGES
    return state


@pytest.fixture
def otsing(undisturbed, otsing, web):
    return configured(otsing, web)


def final_state(otsing):
    url = otsing.env.get("OTSING_OPENSEARCH_URL") or EmbeddedOpenSearch(otsing.data).url()
    connections = embedded(otsing.data, url, otsing.env["OTSING_INDEX"])
    ids, status = connections.pages.ids(limit=10_000), otsing.status()
    records = [
        record for host in HOSTS for record in connections.rows.walk(UrlRecord, host_queue(host))
    ]
    return {
        "stored": {page.url: page.body for page in map(connections.pages.get, ids)},
        "documents": documents(connections),
        "signals": connections.rows.get_many(Signals, ids),
        "records": {r.url: (r.state, r.digest, r.cause, r.moved_to) for r in records},
        "counts": {
            name: host.pages for name, host in connections.rows.get_many(HostRecord, HOSTS).items()
        },
        "status": [status[key] for key in ("known", "due", "stored", "causes", "dead_letters")],
    }


def under_way(crawl, web, requests):
    """Wait until the crawl has made so many more requests, or all, or has ended."""
    wanted, everything = len(web.log) + requests, len(HOSTS) * PAGES

    def done():
        return sum(request.status == 200 for request in set_of(web.log)) >= everything

    wait_until(lambda: len(web.log) >= wanted or done() or crawl.poll() is not None)


def set_of(log):
    return {request.url: request for request in [*log]}.values()


def workers_of(crawl):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(crawl.pid).children(recursive=True)
    return []


def finished(crawl):
    _, errors = crawl.communicate()
    assert crawl.returncode == 0, errors
    assert "Traceback" not in errors
    return errors


def test_kill_9_at_random_points(undisturbed, otsing, web):
    """Two thirds of the kills come while pages are fetched, the rest in the work after that."""
    dice, kills, crawl = random.Random(KILLS), 0, otsing.start("crawl", *SEEDS)
    stride = 3 * len(HOSTS) * PAGES // KILLS
    while kills < KILLS:
        before = len(web.log)
        under_way(crawl, web, dice.randint(1, stride))
        time.sleep(dice.uniform(0, 0.03 if len(web.log) > before else 3))
        if crawl.poll() is not None:  # it got to its end, so give it more to do
            finished(crawl)
            crawl = otsing.start(*dice.choice([["crawl", "--again"], ["reindex"]]))
            continue
        command, workers = [psutil.Process(crawl.pid)], workers_of(crawl)
        victims = dice.choice([command + workers, command, [dice.choice(workers or command)]])
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        kills += 1
        if victims[0].pid == crawl.pid:
            crawl.communicate()
            crawl = otsing.start("crawl", *SEEDS)
    finished(crawl)
    otsing("crawl")
    assert final_state(otsing) == undisturbed
    assert min(min(each) for each in gaps(web.log).values()) >= DELAY


def test_ctrl_c_says_how_to_go_on_and_little_is_fetched_twice(undisturbed, otsing, web):
    crawl = otsing.start("crawl", *SEEDS)
    under_way(crawl, web, 100)
    crawl.send_signal(signal.SIGINT)
    assert "run the command again to go on" in crawl.communicate()[1]
    otsing("crawl")
    assert final_state(otsing) == undisturbed
    assert len(web.fetched()) <= len(set(web.fetched())) + len(HOSTS)


def test_two_crawls_and_other_commands_on_one_data_folder(undisturbed, otsing, web):
    crawls = [otsing.start("crawl", *SEEDS) for _ in range(2)]
    under_way(crawls[0], web, 50)
    for command in [*crawls, otsing.start("rank"), otsing.start("reindex")]:
        finished(command)
    assert final_state(otsing) == undisturbed
    assert min(min(each) for each in gaps(web.log).values()) >= DELAY


@pytest.mark.parametrize("room", [100_000, 1_500_000])
def test_a_disk_that_takes_no_more(undisturbed, otsing, room):
    """A limit on the size of files makes writes fail part way, as a full disk does."""
    limit = (resource.RLIMIT_FSIZE, (room, room))
    done = otsing.run("crawl", *SEEDS, preexec_fn=lambda: resource.setrlimit(*limit))
    assert done.returncode == 1
    assert "run the command again" in done.stderr.splitlines()[-1]
    otsing("crawl", *SEEDS)
    assert final_state(otsing) == undisturbed


@pytest.mark.parametrize("fault", ["down", "busy"])
def test_an_outage_of_opensearch(undisturbed, otsing, web, opensearch_url, fault):
    with relay_to(opensearch_url) as relay:
        otsing.env["OTSING_OPENSEARCH_URL"] = relay.url
        with otsing.start("serve", "--port", 0) as serve:
            try:
                search = f"{serve.stdout.readline().split()[2]}api/search?q=page"
                crawl = otsing.start("crawl", *SEEDS)
                under_way(crawl, web, 100)
                relay.fault = fault
                with pytest.raises(HTTPError, match="503"):
                    urlopen(search)
                time.sleep(OUTAGE_SECONDS)
                assert crawl.poll() is None
                relay.fault = None
                assert "OpenSearch is back" in finished(crawl)
                with urlopen(search) as answer:
                    assert json.load(answer)["total"] == len(HOSTS) * PAGES
            finally:
                serve.terminate()
        assert final_state(otsing) == undisturbed


def test_a_kill_of_the_embedded_opensearch(undisturbed, web, opensearch_url):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # so that the index stays in it when we are root
        otsing = configured(Otsing(Path(folder), opensearch_url, "otsing"), web)
        del otsing.env["OTSING_OPENSEARCH_URL"]
        server = EmbeddedOpenSearch(otsing.data)
        try:
            crawl = otsing.start("crawl", *SEEDS)
            under_way(crawl, web, 1)
            index = embedded(otsing.data, server.url()).index
            wait_until(lambda: index.refresh() or index.count() or crawl.poll() is not None)
            record = json.loads((otsing.data / "opensearch" / "process.json").read_text())
            os.kill(record["pid"], signal.SIGKILL)
            finished(crawl)
            assert final_state(otsing) == undisturbed
            assert "has stopped" in otsing("stop")
            assert server.url() is None
        finally:
            server.stop()
