"""Clients that send or read too slowly lose their connections, and hold up no other."""

import socket
from contextlib import ExitStack
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest

from otsing_local import server
from tests.support.command import wait_until
from tests.support.serving import fronting

BODY = "x" * 5_000_000
REQUEST = b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"


@pytest.fixture
def url(request, monkeypatch):
    for name, value in getattr(request, "param", {}).items():
        monkeypatch.setattr(server, name, value)

    def large(event):
        return {"statusCode": 200, "multiValueHeaders": {}, "body": BODY}

    with fronting(large, "127.0.0.1", 0) as url:
        yield url


@pytest.fixture
def connect(url):
    with ExitStack() as stack:

        def connect(first_bytes):
            client = stack.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.connect(("127.0.0.1", urlsplit(url).port))
            client.sendall(first_bytes)
            return client

        yield connect


def is_closed(client):
    """A connection that the server has closed answers further bytes with a reset."""
    try:
        client.send(b"x")
    except ConnectionError:
        return True
    return False


def test_clients_that_never_read_or_never_finish_a_request_hold_up_no_other(url, connect):
    for _ in range(10):
        connect(REQUEST * 100)
    for _ in range(510):
        connect(REQUEST[:20])
    assert urlopen(url, timeout=60).read().decode() == BODY


@pytest.mark.parametrize("url", [{"_REQUEST_SECONDS": 0.3}], indirect=True)
def test_a_request_that_trickles_in_times_out(connect):
    head = connect(REQUEST[:20])
    body = connect(b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 900000\r\n\r\nx")
    wait_until(lambda: is_closed(head), 60)
    assert b" 408 " in body.recv(100)


@pytest.mark.parametrize("url", [{"_MAX_CONNECTIONS": 1}], indirect=True)
def test_a_connection_past_the_limit_is_closed(connect):
    assert connect(REQUEST).recv(12) == b"HTTP/1.1 200"
    assert connect(b"").recv(1) == b""


@pytest.mark.parametrize(
    "body", [b"x" * 4_000_001, [b"x" * 2_100_000] * 2], ids=["sized", "chunked"]
)
def test_a_body_past_the_limit_is_refused(url, body):
    with pytest.raises(HTTPError, match="413"):
        urlopen(url, body)


def test_an_answer_that_is_not_read_times_out(connect, monkeypatch):
    monkeypatch.setattr(server, "_SEND_SECONDS", 0.3)
    client = connect(REQUEST)
    wait_until(lambda: is_closed(client), 60)


def test_headers_past_the_limit_are_refused(url):
    with pytest.raises(HTTPError, match="400"):
        urlopen(Request(url, headers={"Cookie": "x" * 66_000}))
