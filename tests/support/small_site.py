"""An installation that has some pages, with no server to fetch them from."""

from otsing.admin import seeds
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.clock import Clock
from otsing.model.page import Page
from otsing.warc import intake


def store(installation, pages, absent=()):
    """`pages` has the title and the text by URL. `absent` has a URL, its status and its target."""
    connections = installation.connections(create=True)
    fronts = {f"{urls.origin(url)}/" for url in pages}
    seeds.add(connections, [Seed(url, named=False) for url in sorted(fronts)])
    html = {"content-type": "text/html; charset=utf-8"}
    visits = [
        Page(url, f"<title>{title}</title><p>{text}".encode(), html)
        for url, (title, text) in pages.items()
    ]
    visits += [intake.Absence(url, 1.0, status, target) for url, status, target in absent]
    queue = connections.queues.pages
    intake.Intake(connections.rows, connections.pages, queue, Clock()).take(visits)
    installation.drain()
