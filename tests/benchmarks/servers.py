"""The server list with 100,000 hosts, over HTTP."""

import json
import random
import statistics
import string
import time
from urllib.parse import urlencode
from urllib.request import urlopen

from otsing.index.document import Document
from otsing.model import urls
from otsing.model.document import Content
from otsing_local.invoke import bound
from tests.benchmarks.frame import Row
from tests.support.serving import fronting

_PAGES_A_HOST = 2
_HOSTS_AN_ADDRESS = 10
_BATCH = 2000
_REQUESTS = 20


def run(bench):
    chance = random.Random(1)
    names = ("".join(chance.choices(string.ascii_lowercase, k=10)) for _ in range(100_000))
    hosts = [f"{name}.test" for name in names][: 5000 if bench.quick else None]
    connections = bench.otsing().connections()
    _fill(connections.index, hosts)
    with fronting(bound("search", connections), "127.0.0.1", 0) as url:
        _ask(url, q="warm")
        first, answer = _ask(url)
        sample = chance.sample(hosts, _REQUESTS)
        turning = statistics.median(_ask(url, after=host)[0] for host in sample)
        filtering = statistics.median(_ask(url, q=host[:3])[0] for host in sample)
    what = f"Server list, {len(hosts):,} hosts"
    counted = f"{answer['hosts']:,} names, {answer['addresses']:,} addresses"
    return [
        Row(f"{what}: first page, totals not yet cached", f"{first:.0f} ms"),
        Row(f"{what}: any other page, median", f"{turning:.0f} ms"),
        Row(f"{what}: a new filter, median", f"{filtering:.0f} ms"),
        Row(f"{what}: totals", counted, f"{len(hosts):,} and {len(hosts) // _HOSTS_AN_ADDRESS:,}"),
    ]


def _fill(index, hosts):
    index.ensure()
    documents = [
        Document(f"http://{host}/{page}", Content("a"), address=_address(number), language="en")
        for number, host in enumerate(hosts)
        for page in range(_PAGES_A_HOST)
    ]
    for start in range(0, len(documents), _BATCH):
        index.write({urls.page_id(each.url): each for each in documents[start : start + _BATCH]}, 1)
    index.refresh()


def _address(host_number):
    return f"2001:db8::{host_number // _HOSTS_AN_ADDRESS + 1:x}"


def _ask(url, **parameters):
    started = time.perf_counter()
    with urlopen(f"{url}/api/servers?{urlencode(parameters)}") as reply:
        answer = json.load(reply)
    return (time.perf_counter() - started) * 1000, answer
