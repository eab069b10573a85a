"""One build, one deployed stack and one crawled web, which the tests share."""

import json
import os
import platform
import shutil
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from otsing.index.index import PageIndex
from tests.stack import sites
from tests.stack.deployment import deployed
from tests.stack.emulator import ministack
from tests.stack.tools import sam
from tests.support.no_aws import NOWHERE
from tests.support.web import Web

_LOG_LINES = 60


@pytest.fixture(scope="session")
def folder():
    """Not under tmp_path, which pytest keeps: the bundles and their copies take gigabytes."""
    path = Path(tempfile.mkdtemp(prefix="otsing-stack-"))
    yield path
    shutil.rmtree(path)


@pytest.fixture(scope="session")
def built(folder):
    """The bundles for this machine's processor, where the emulator runs them."""
    sam("build", "--build-dir", folder / "build", OTSING_ARCHITECTURE=platform.machine())
    return folder / "build"


@pytest.fixture(scope="session")
def endpoint(folder):
    with ExitStack() as cleanup:
        given = os.environ["AWS_ENDPOINT_URL"]
        yield given if given != NOWHERE else cleanup.enter_context(ministack(folder))


@pytest.fixture(scope="session")
def packaged(built, endpoint, folder):
    """The template with its bundles uploaded, once for all stacks."""
    source, result = built / "template.yaml", folder / "packaged.yaml"
    arguments = ["--template-file", source, "--output-template-file", result, "--resolve-s3"]
    sam("package", *arguments, "--no-progressbar", AWS_ENDPOINT_URL=endpoint)
    return result


@pytest.fixture(scope="session")
def web():
    with Web() as web:
        web.update(sites.PAGES)
        yield web


@pytest.fixture(scope="session")
def settings(web, folder):
    """Writes a settings file that sends *.test to the loopback web."""

    def write(more=""):
        path = folder / "settings.toml"
        connect_to = f'"*.test" = {json.dumps(web.address)}'
        path.write_text(f"{more}\n[crawl]\ndelay = {sites.DELAY}\n[connect_to]\n{connect_to}\n")
        return path

    return write


@pytest.fixture(scope="session")
def prefix(opensearch_url):
    name = f"stack{uuid.uuid4().hex[:10]}"
    yield name
    PageIndex.connect(opensearch_url, name).drop()


@pytest.fixture(scope="session")
def stack(packaged, endpoint, folder, opensearch_url, prefix, settings):
    """A stack that has crawled the sites."""
    parameters = {
        "OpenSearchEndpoint": opensearch_url,  # an emulator's domain is only a name
        "IndexPrefix": prefix,
        "LinkEngine": "duckdb",  # and its Athena cannot write tables
    }
    with deployed(packaged, endpoint, folder, **parameters) as stack:
        stack.otsing("--config", settings(), "crawl", *sites.SEEDS)
        yield stack


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure comes with what the functions printed."""
    report = yield
    log = item.funcargs.get("folder", Path()) / "ministack.log"
    if report.failed and log.exists():
        lines = log.read_text().splitlines()[-_LOG_LINES:]
        report.sections.append(("ministack", "\n".join(line[:2000] for line in lines)))
    return report
