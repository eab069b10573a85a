"""Pages put straight into a real index, and a short way to search them."""

from otsing.index.document import Document
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.model.document import Content
from otsing.model.gate import Gate
from otsing.model.settings import Settings
from otsing.model.signals import Anchor, Signals
from otsing.search.request import Request
from otsing.search.searcher import search
from otsing.search.snapshot import Snapshot


def page(
    url,
    text,
    title="Leht",
    *,
    language="et",
    anchor=None,
    rank=0,
    entry=None,
    place=None,
    **content,
):
    """`place` has what site analysis would conclude: further fields of `Signals`."""
    anchors = (Anchor(anchor, sites=1),) if anchor else ()
    return Document(
        url,
        Content(title=title, main_text=text, **content),
        size=len(text.encode()),
        signals=Signals(rank=rank, anchors=anchors, **place or {}),
        entry=entry,
        language=language,
    )


# Words that begin alike, or differ only in an accent.
LOOKALIKES = (
    page("http://a.test/1", "Õun kukkus. Tööpäev lõppes.", "Aiandus"),
    page("http://a.test/2", "Plekk katus, katel ja sõda.", "Katus"),
    page("http://a.test/3", "Kivi katus ja sõda."),
    page("http://a.test/4", "Katki on raamatukogu. Sõda."),
    page("http://a.test/5", "Soda is sweet.", language="en"),
)


def snapshot_of(index, settings=None):
    settings = settings or Settings()
    return Snapshot.take(index, settings, Gate(settings.logins))


class Corpus:
    def __init__(self, opensearch_url, prefix, pages, entries=()):
        self.index = PageIndex.connect(opensearch_url, prefix)
        self.index.ensure()
        assert not self.index.write({urls.page_id(each.url): each for each in pages}, version=1)
        if entries:
            self.index.replace_catalogue(entries)
        self.index.refresh()

    def snapshot(self, settings=None):
        return snapshot_of(self.index, settings)

    def ask(self, q, settings=None, **parameters):
        return search(self.snapshot(settings), Request(q=q, **parameters))

    def urls(self, q, **parameters):
        return [result.url for result in self.ask(q, **parameters).results]

    def names(self, q, **parameters):
        """The last parts of the URLs of all the results."""
        return {url.rpartition("/")[2] for url in self.urls(q, size=100, per_site=0, **parameters)}


def marked(result):
    return [result.snippet[start:end] for start, end in result.highlights]
