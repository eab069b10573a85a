import pytest

from otsing.connections import embedded
from tests.support.robot import MovedClock, Robot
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
