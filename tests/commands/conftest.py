import pytest

from tests.support.command import Otsing
from tests.support.web import Web


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture
def otsing(tmp_path, opensearch_url, index_prefix, web):
    otsing = Otsing(tmp_path, opensearch_url, index_prefix)
    otsing.configure(crawl={"delay": 0}, connect_to=web.connect_to)
    return otsing
