"""Fixtures for every test: no way out to AWS, one real OpenSearch, and embedded stores."""

import os
import shutil
import signal
import tempfile
import urllib.request
import uuid
from pathlib import Path
from urllib.error import HTTPError

import pytest
from hypothesis import HealthCheck, settings

from otsing.connections import embedded
from otsing_local.opensearch import EmbeddedOpenSearch
from tests.support.no_aws import shut_out_aws

for name in [name for name in os.environ if name.startswith("OTSING_")]:
    if not name.startswith("OTSING_TEST_") and name != "OTSING_CACHE":
        del os.environ[name]
shut_out_aws()
# Otherwise every command under test would compile Otsing's source anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Makes the folder of the one OpenSearch, which pytest-xdist's workers inherit and share."""
    if not hasattr(config, "workerinput"):
        folder = Path(tempfile.mkdtemp(prefix="otsing-tests-"))
        folder.chmod(0o755)
        os.environ["OTSING_TEST_OPENSEARCH_FOLDER"] = str(folder)
        # In a run this short, Java's optimising compiler costs more time than it saves.
        options = folder / "opensearch" / "home" / "config" / "jvm.options.d"
        options.mkdir(parents=True)
        (options / "tests.options").write_text("-XX:TieredStopAtLevel=1\n")
        config.add_cleanup(lambda: shutil.rmtree(folder))
        config.add_cleanup(EmbeddedOpenSearch(folder).stop)


@pytest.fixture(scope="session")
def opensearch_url():
    """A real OpenSearch: OTSING_TEST_OPENSEARCH_URL if set, or else one started for this run."""
    folder = Path(os.environ["OTSING_TEST_OPENSEARCH_FOLDER"])
    return os.environ.get("OTSING_TEST_OPENSEARCH_URL") or EmbeddedOpenSearch(folder).start()


def _prefix(opensearch_url):
    prefix = f"test{uuid.uuid4().hex[:10]}"
    yield prefix
    request = urllib.request.Request(f"{opensearch_url}/{prefix}*", method="DELETE")
    try:
        urllib.request.urlopen(request).close()
    except HTTPError as error:
        if error.code != 404:  # the last request of a stopped command may remove one of them first
            raise
        urllib.request.urlopen(request).close()


@pytest.fixture
def index_prefix(opensearch_url):
    """A prefix of this test's own, whose indexes are deleted afterwards."""
    yield from _prefix(opensearch_url)


@pytest.fixture(scope="module")
def module_index_prefix(opensearch_url):
    yield from _prefix(opensearch_url)


@pytest.fixture
def connections(tmp_path, opensearch_url, index_prefix):
    return embedded(tmp_path / "data", opensearch_url, index_prefix)


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on the tests' names, and gzip's bytes hold the time of day."""
    return argname if isinstance(val, bytes) else None
