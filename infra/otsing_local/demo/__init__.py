"""A small web of made-up sites under .test, served on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from otsing.model import urls
from otsing.model.settings import Settings
from otsing_local.demo.web import Response, responses

_CATALOGUE = Path(__file__).with_name("catalogue.csv")

# What to type, and what it shows.
TOUR = {
    "katus": "inflected forms and compounds; narrow it to a section",
    "katus site:katus.test": "all of one site, on two pages",
    '"plekk katus"': "a phrase; the page's print view is collapsed into it",
    "katus -plekk": "one word without the other",
    'o~un OR ka"si': "õ and ä from any keyboard",
    "telia site:hot.test": "a domain and its subdomains",
    "allinanchor: puukool": "words in the links to a page",
    "hinnakiri filetype:pdf": "a PDF",
    "seminar room": "a Word file",
    "žürii": "a page in Windows-1257",
    "torm": "one story on two sites, shown once",
    "sõda": "not soda; the museum forbids a cached copy",
    "pottsepp": "a catalogue entry whose site is gone",
    "menulis": "Indonesian: also finds tulis and ditulis",
    "os.path.join OR C++": "names from code",
    "šokloaad": "a typing mistake, corrected",
    "how do I renew a book?": "a question: its answer, and a link to that heading",
    "IS NOT NULL": "pasted code, and not an operator",
    "vpn": "a synonym from the settings",
    "fees": "a pinned page",
    "opening hours": "the articles' own dates; try Newest",
    "class": "a site's own fields; /widget has a course finder",
}

_CURATION = {
    "search": {
        "synonyms": [["vpn", "virtual private network"]],
        "pins": [{"queries": ["fees", "fines"], "url": "http://library.test/charges"}],
    },
    "fields": {
        "level": {"from": ["jsonld:educationalLevel"], "label": "Level"},
        "price": {"from": ["jsonld:offers.price"], "type": "number", "label": "Price, €"},
        "starts": {"from": ["jsonld:startDate"], "type": "date", "label": "Starts"},
    },
    "sections": {
        "Ehitus": ["katus.test", "plekk.test"],
        "Uudised": ["uudised.test", "teataja.test", "library.test/news/"],
    },
}


@dataclass(frozen=True)
class Demo:
    seeds: tuple[str, ...]
    settings: Settings
    catalogue: Path


@contextmanager
def serving() -> Iterator[Demo]:
    """Serve the sites. The settings lead the robot to them, and nowhere else."""
    web, missing = responses(), Response(HTTPStatus.NOT_FOUND, {})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, headers, body = web.get(f"http://{self.headers['Host']}{self.path}", missing)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        settings = {
            "crawl": {"delay": 0},
            "scope": {"domains": ["test"]},
            **_CURATION,
            "connect_to": {"*.test": f"127.0.0.1:{server.server_port}"},
        }
        seeds = tuple(dict.fromkeys(f"{urls.origin(url)}/" for url in web))
        try:
            yield Demo(seeds, Settings.model_validate(settings), _CATALOGUE)
        finally:
            server.shutdown()
