"""Made-up sites, from their markup to their signals."""

import json
import random
from datetime import UTC, datetime

from otsing.linkgraph import conclusions, log
from otsing.linkgraph.log import PageLinks
from otsing.model import urls
from otsing.model.document import PUBLIC
from otsing.model.page import Page
from otsing.model.signals import Signals
from otsing.parse.registry import parse
from tests.linkgraph.graphs import analyse

NOW = datetime(2027, 1, 15, tzinfo=UTC).timestamp()


def prose(seed, words=60):
    """A paragraph of made-up words, which is the same for the same seed."""
    chance = random.Random(str(seed))
    syllables = [consonant + vowel for consonant in "klmnprstv" for vowel in "aeiouõ"]
    return " ".join("".join(chance.choices(syllables, k=3)) for _ in range(words)) + "."


def link(url, text=None):
    return f'<a href="{url}">{text or url}</a>'


def links(*targets):
    return f"<p>See also {', '.join(map(link, targets))}.</p>"


def teaser(url, headline, text):
    return f"<article><h2>{link(url, headline)}</h2><p>{text}</p></article>"


def html(title, text=None, *, more="", head="", menu="", suffix="", footer=""):
    text = prose(title) if text is None else text
    return (
        f"<!doctype html><title>{title}{suffix}</title>{head}<nav>{menu}</nav>"
        f"<main><h1>{title}</h1><p>{text}</p>{more}</main><footer>{footer}</footer>"
    )


def event(title, day):
    data = json.dumps({"@context": "https://schema.org", "@type": "Event", "startDate": day})
    return html(title, prose(day), head=f'<script type="application/ld+json">{data}</script>')


class Analysed:
    """Pages are named by their URLs without `http://`."""

    def __init__(self, connections):
        self.connections, self.documents, self.logged = connections, {}, 0

    def log(self, pages, audience=PUBLIC, headers=None):
        records = []
        for name, markup in pages.items():
            sent = {"content-type": "text/html; charset=utf-8", **(headers or {}).get(name, {})}
            found = parse(Page(f"http://{name}", markup.encode(), sent, NOW))
            self.documents[name] = found
            records.append(
                PageLinks(
                    found.url, found.links, found.redirect, False, found.content, audience=audience
                )
            )
        self.logged += 1
        log.record(self.connections.bucket, records, self.logged)
        return self

    def run(self):
        return analyse(self.connections)

    def __getitem__(self, name):
        assert name in self.documents
        return self.connections.rows.get(Signals, urls.page_id(f"http://{name}")) or Signals()

    def content(self, name):
        """As it is indexed."""
        return conclusions.own_content(self.documents[name], self[name])

    def editions(self, name):
        """The labels of a page's series, from the current one."""
        if not (edition := self[name].edition):
            return []
        labels = [label for label, _ in edition.others]
        return [*labels[: edition.place], edition.label, *labels[edition.place :]]

    def shown_for(self, name):
        group = self[name].group
        return group.shown.removeprefix("http://") if group else None
