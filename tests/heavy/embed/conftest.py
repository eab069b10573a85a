"""The crawled site of tests/web as a service, and a host page on another origin."""

from dataclasses import replace

import pytest

from otsing.admin.searches import history
from otsing.analytics import reports
from otsing.storage import control
from otsing.storage.embedded.log import FileLog
from otsing.web.widget import embed_code
from otsing_functions import search
from tests.heavy.embed.firefox import until
from tests.support.serving import fronting
from tests.support.web import Reply, Web
from tests.web.conftest import browser, site, site_folder, third_party  # noqa: F401

PAGE = """<!doctype html><html lang="{lang}"><title>Host</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/host.css">
<main><h1>Host</h1>{box}</main>"""


class Service:
    """Keeps the requests that it gets. `intercept(event)` may wait, or answer one itself."""

    def __init__(self, connections, host):
        self.connections, self.host, self.url = connections, host, ""
        self.requests, self.intercept = [], lambda event: None
        self.allow(f"http://{host.address}")
        self._search = search.bind(connections, current=lambda: self.settings)

    def allow(self, *origins):
        stored = control.read(self.connections.rows).settings
        own = stored.site.model_copy(update={"cors_origins": origins})
        self.settings = stored.model_copy(update={"site": own})

    def __call__(self, event):
        self.requests.append(event)
        return self.intercept(event) or self._search(event, 30)

    def report(self, report):
        return report(history(self.connections))

    def has_counted(self, query, place, url):
        """Waits until the figures are of this one search, and the result that it opened."""
        expected = [reports.QueryFigures(query, 1, 1, place, {place: 1}, {url: 1})]
        until(lambda: self.report(reports.searches) == expected)

    def host_page(self, attributes="", lang="en", style=""):
        """Under a policy that allows the service's script and calls, and no inline anything."""
        origin, address = self.url.removesuffix("/Prod"), f"http://{self.host.address}/"
        policy = (
            f"default-src 'none'; script-src {origin}; connect-src {origin}; style-src 'self';"
            " img-src 'self'; require-trusted-types-for 'script'"
        )
        box = embed_code(f"{self.url}/").replace("<otsing-search", f"<otsing-search {attributes}")
        page = PAGE.format(lang=lang, box=box)
        self.host[f"{address}host.css"] = Reply(style, headers={"Content-Type": "text/css"})
        self.host.otherwise = Reply(page, headers={"Content-Security-Policy": policy})
        return address


@pytest.fixture
def service(site, tmp_path):  # noqa: F811
    with Web() as host:
        service = Service(replace(site.connections, search_log=FileLog(tmp_path / "log")), host)
        with fronting(service, "127.0.0.1", 0, stage="Prod") as service.url:
            yield service


@pytest.fixture
def visit(browser):  # noqa: F811
    """Opens an address. Afterwards no page may have raised, or broken its policy."""
    contexts, faults = [], []

    def opened(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []
