"""One crawled site for all of these tests, served under a stage as API Gateway would serve it."""

import json
import socket
import uuid
from dataclasses import dataclass, replace

import pytest
from playwright.sync_api import expect

from otsing.admin import catalogue, seeds
from otsing.catalogue import spreadsheet
from otsing.connections import Connections, embedded
from otsing.model.settings import Settings
from otsing.storage import control
from otsing.web import events
from otsing_local import demo
from otsing_local.invoke import bound, invoke
from otsing_local.runtime import Runtime
from tests.support import chromium
from tests.support.serving import fronting
from tests.support.web import Web
from tests.web import odd_web


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


@dataclass(frozen=True)
class Site:
    connections: Connections
    url: str = ""
    settings: Settings | None = None

    def get(self, path, headers=None, method="GET", stage="", **parameters):
        parameters = {name: str(value) for name, value in parameters.items()}
        return self.send(events.get(path, parameters, headers, stage) | {"httpMethod": method})

    def send(self, event):
        answer = invoke("search", event, self.connections, self.settings)
        headers = {name: values[0] for name, values in answer["multiValueHeaders"].items()}
        return Response(answer["statusCode"], headers, answer["body"])

    def set(self, **sections):
        return replace(self, settings=Settings.model_validate(sections))


@pytest.fixture(scope="session")
def third_party():
    with Web() as web:
        yield web


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="session")
def site(site_folder, opensearch_url, third_party):
    connections = embedded(site_folder, opensearch_url, f"test{uuid.uuid4().hex[:10]}")
    with demo.serving() as small, Web() as web:
        odd_seeds = odd_web.fill(web, f"http://{third_party.address}")
        connect_to = {
            url.split("/")[2]: web.address for url in odd_seeds
        } | small.settings.connect_to
        control.change(
            connections.rows, saved=small.settings.model_copy(update={"connect_to": connect_to})
        )
        seeds.add(connections, [*small.seeds, *odd_seeds])
        catalogue.store(connections, [*spreadsheet.read(small.catalogue), odd_web.ENTRY])
        Runtime(connections).crawl()
    with fronting(bound("search", connections), "127.0.0.1", 0, stage="Prod") as url:
        yield Site(connections, url)
    connections.index.drop()


@pytest.fixture
def new_site(connections):
    """A site that has crawled nothing, and has no index yet."""
    return Site(connections)


@pytest.fixture
def site_with_index_down(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield Site(embedded(tmp_path, f"http://127.0.0.1:{closed.getsockname()[1]}"))


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with chromium.launched() as browser:
        yield browser


@pytest.fixture
def open_page(browser, site):
    """Opens a page. Afterwards none may have raised, shown a dialog or asked another host."""
    contexts, faults = [], []

    def opened(address="", **options):
        contexts.append(browser.new_context(**{"locale": "en", **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(site.url) or faults.append(sent.url))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(f"{site.url}/{address}")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []
