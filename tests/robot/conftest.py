import pytest

from otsing.connections import embedded
from otsing.process import maintenance
from otsing_local import runtime
from tests.support.robot import DictIndex, MovedClock, Robot
from tests.support.web import Web


@pytest.fixture
def clock():
    return MovedClock()


@pytest.fixture
def web(clock):
    with Web(clock.now) as web:
        yield web


@pytest.fixture
def robot(tmp_path, opensearch_url, index_prefix, clock, web):
    return Robot(embedded(tmp_path, opensearch_url, index_prefix, clock.clock), web)


@pytest.fixture
def fetcher(tmp_path, clock, web, monkeypatch):
    """A `robot` with no OpenSearch, link analysis or catalogue."""
    connections = embedded(tmp_path, f"http://{web.address}", clock=clock.clock)
    vars(connections)["index"] = DictIndex()
    monkeypatch.setattr(maintenance, "keep_index", lambda *_: None)
    monkeypatch.setattr(runtime, "run_daily_jobs", lambda *_: None)
    return Robot(connections, web)
