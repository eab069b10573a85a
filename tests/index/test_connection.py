import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from otsing.index import bulk
from otsing.index.connection import Connection, Refused
from otsing.index.index import PageIndex
from otsing.model.errors import IndexDown, OtsingError


@contextmanager
def answering(status, body):
    """A server that gives one answer to everything. Yields its URL and the requests' headers."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            seen.append(self.headers)
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_response(status)
            self.send_header(
                "content-type", "text/html" if isinstance(body, str) else "application/json"
            )
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        do_GET = do_POST = answer  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_a_server_that_is_away_is_named_without_its_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        index = PageIndex.connect(f"http://me:secret@{address}", "otsing")
        assert not index.healthy()
        with pytest.raises(IndexDown, match=f"at http://{address} cannot be reached"):
            index.count()


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (429, {"error": {"type": "rejected_execution_exception", "reason": "queue full"}}),
        (503, "<h1>Service\nUnavailable</h1>"),
        (200, "<h1>Some other server</h1>"),
        (200, {"_shards": {"failed": 1}, "hits": {"hits": []}}),
    ],
)
def test_overload_and_partial_answers_are_an_outage_told_in_one_line(status, body):
    with answering(status, body) as (url, seen), pytest.raises(IndexDown) as raised:
        PageIndex.connect(url, "otsing").search({})
    assert len(seen) == 1
    assert "\n" not in str(raised.value)


def test_a_bad_request_is_no_outage():
    error = {"error": {"type": "parsing_exception", "root_cause": [{"reason": "no such query"}]}}
    with answering(400, error) as (url, _), pytest.raises(Refused, match="no such query"):
        PageIndex.connect(url, "otsing").search({})


def test_a_429_inside_a_bulk_answer_is_an_outage():
    items = [{"index": {"_id": "a", "status": 429, "error": {"reason": "queue full"}}}]
    with answering(200, {"items": items}) as (url, _), pytest.raises(IndexDown, match="queue full"):
        bulk.send(Connection(url), [bulk.action("pages", b"{}")])


def test_no_bulk_request_is_over_ten_mebibytes():
    with answering(200, {"items": []}) as (url, seen):
        bulk.send(Connection(url), [bulk.action("pages", b" " * 2_000_000)] * 6)
    sizes = [int(headers["content-length"]) for headers in seen]
    assert max(sizes) < 10 * 2**20 < sum(sizes)


def test_requests_are_signed_for_the_es_service_on_request(monkeypatch):
    monkeypatch.setenv("OTSING_OPENSEARCH_SIGN", "true")
    with answering(200, {"count": 0}) as (url, seen):
        PageIndex.connect(url, "otsing").count()
    assert "/us-east-1/es/aws4_request" in seen[0]["authorization"]


@pytest.mark.parametrize(
    ("url", "prefix", "named"),
    [
        ("ftp://127.0.0.1", "otsing", "OTSING_OPENSEARCH_URL"),
        ("http://127.0.0.1:port", "otsing", "OTSING_OPENSEARCH_URL"),
        ("http://127.0.0.1:9", "My Index", "OTSING_INDEX"),
        ("http://127.0.0.1:9", "*", "OTSING_INDEX"),
    ],
)
def test_a_mistaken_variable_is_named(url, prefix, named):
    with pytest.raises(OtsingError, match=named):
        PageIndex.connect(url, prefix)
