"""Makes the files in b1645f4/ by running that release.

    python -m tests.compatibility.record CHECKOUT OPENSEARCH_URL

CHECKOUT is a working tree of commit b1645f4, installed in its own .venv.
"""

import gzip
import json
import re
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.compatibility import installation, surface
from tests.compatibility.installation import INDEX_PREFIX, PORT, RECORDED, http
from tests.support.command import Otsing

_SETTINGS = {
    "robot": {"name": "NetiBot", "contact": "robot@neti.test"},
    "crawl": {"delay": 0.05, "order": "backlinks", "max_pages": 500, "max_mbit_per_s": 100},
    "scope": {"exclude": ["/kalender/"]},
    "connect_to": {"*.test": f"127.0.0.1:{PORT}"},
    "search": {"per_site": 3},
    "site": {"name": "Neti", "cors_origins": ["https://neti.test"]},
}
_CATALOGUE = """url,title,description,category
http://katus.test/,Katus,Katted ja nende hooldus.,Ehitus
http://katus.test/vana,Korstnad,Viide on kolinud.,Ehitus
http://pagar.test/,Pagaritöökoda,Saiad ja leivad.,Toit/Küpsetised
"""


def main(checkout: Path, opensearch_url: str) -> None:
    python = checkout / ".venv/bin/python"
    with (
        tempfile.TemporaryDirectory() as folder,
        _recording_proxy(opensearch_url) as (proxy_url, requests),
        installation.serving_sites(),
    ):
        otsing = Otsing(Path(folder), proxy_url, INDEX_PREFIX, python)
        try:
            _crawl(otsing)
            interrupt = [
                python,
                RECORDED / "interrupt.py",
                otsing.data,
                checkout / "infra/aws/events",
            ]
            handlers = json.loads(subprocess.check_output(interrupt, env=otsing.env))
            otsing("pause")
            with installation.serving(otsing) as get:
                served, api = installation.served_state(get), surface.api(get)
            stored = installation.stored_state(otsing)
            _write("answers.json", {"time": time.time(), "stored": stored, "served": served})
            _archive(otsing.data, _indexes(opensearch_url, requests), [folder, str(checkout)])
            for each in handlers.values():
                each["answer"] = surface.keys_of(each["answer"])
            found = {
                "commands": surface.commands(python),
                "variables": _variables(checkout),
                "settings": surface.default_settings(otsing),
                "json": surface.json_outputs(otsing),
                "api": api,
                "template": surface.template(checkout / "template.yaml"),
                "handlers": handlers,
            }
            _write("surface.json", found)
        finally:
            http(f"{opensearch_url}/{INDEX_PREFIX}-*", method="DELETE")


def _crawl(otsing) -> None:
    otsing.configure(**_SETTINGS)
    otsing("crawl", "http://katus.test/", "http://aed.test/", "http://kool.test/")
    (otsing.folder / "otsing.toml").unlink()  # from here on, the stored settings must do
    (otsing.folder / "catalogue.csv").write_text(_CATALOGUE)
    otsing("catalogue", "import", "catalogue.csv")
    otsing("block", "http://katus.test/keelatud")
    otsing("block", "spam.test")


def _variables(checkout: Path) -> list[str]:
    manual = (checkout / "docs/commands.md").read_text()
    return sorted(set(re.findall(r"\| `([A-Z]+_[A-Z_]+)` \|", manual)))


@contextmanager
def _recording_proxy(opensearch_url: str):
    """Most of an index's fields are not in `_source`, so they are noted on their way in."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = gzip.decompress(body) if self.headers["Content-Encoding"] else body
            requests.append((self.command, self.path.partition("?")[0][1:], body))
            status, kind, text = http(opensearch_url + self.path, body or None, self.command)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

        do_GET = do_PUT = do_POST = do_DELETE = forward  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def _indexes(opensearch_url: str, requests) -> dict:
    """Each index that is left: its definition, and the last that was sent for each document."""
    definitions = {path: json.loads(body) for method, path, body in requests if method == "PUT"}
    sent = {}
    for _, path, body in requests:
        lines = map(json.loads, body.splitlines() if path == "_bulk" else ())
        for action in lines:
            if head := action.get("index"):
                sent[head["_index"], head["_id"]] = [head, next(lines)]
    found = {}
    for name, each in json.loads(http(f"{opensearch_url}/{INDEX_PREFIX}-*/_alias")[2]).items():
        hits = json.loads(http(f"{opensearch_url}/{name}/_search?size=100")[2])["hits"]["hits"]
        ids, names = {hit["_id"] for hit in hits}, {name, *each["aliases"]}
        found[name] = {
            "definition": definitions[name] | each,
            "documents": [pair for (to, id), pair in sent.items() if to in names and id in ids],
        }
    return found


def _archive(data: Path, indexes: dict, private_paths: list[str]) -> None:
    with closing(sqlite3.connect(data / "otsing.db")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    (data.parent / "indexes.json").write_text(json.dumps(indexes))

    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    archive = RECORDED / "installation.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        for path in (data, data.parent / "indexes.json"):
            tar.add(path, path.name, filter=anonymous)
    whole = gzip.decompress(archive.read_bytes())
    assert not [path for path in private_paths if path.encode() in whole]


def _write(name: str, value: dict) -> None:
    (RECORDED / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
