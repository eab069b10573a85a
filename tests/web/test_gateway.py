"""The local gateway, and the commands `serve` and `stop`."""

import json
import os
import signal
import socket
import subprocess
import sys
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import flask
import pytest

from otsing.model.errors import OtsingError
from otsing_local import server
from tests.support.command import wait_until
from tests.support.serving import fronting


def echo(event):
    return {"statusCode": 200, "multiValueHeaders": {}, "body": json.dumps(event)}


def test_a_request_becomes_an_api_gateway_event():
    with fronting(echo, "127.0.0.1", 0, stage="Prod") as url:
        event = json.load(urlopen(f"{url}/k%C3%A4si?q=a&q=%C3%B5un+C%2B%2B&empty=&bad=%FF"))
        with pytest.raises(HTTPError, match="403"):
            urlopen(f"{url}uction/")
    assert (event["path"], event["requestContext"]["path"]) == ("/käsi", "/Prod/käsi")
    assert event["queryStringParameters"] == {"q": "õun C++", "empty": "", "bad": "\ufffd"}
    with pytest.raises(URLError, match="refused"):
        urlopen(url)


def test_a_host_that_is_no_address_is_one_clear_line():
    with (
        pytest.raises(OtsingError, match="Cannot listen on '::zz'"),
        fronting(echo, "::zz", 0),
    ):
        pass


def otsing(folder, *arguments, **variables):
    command = [sys.executable, "-m", "otsing_cli", "--data", folder, *arguments]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, env=os.environ | variables, **output)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_serve_answers_until_it_is_interrupted(site, site_folder, ending):
    index = {
        "OTSING_OPENSEARCH_URL": site.connections.opensearch_url,
        "OTSING_INDEX": site.connections.index_prefix,
    }
    with otsing(site_folder, "serve", "--port", "0", **index) as serve:
        try:
            url = serve.stdout.readline().split()[2]
            assert json.load(urlopen(f"{url}api/search?q=wombat"))["total"] == 1
        finally:
            serve.send_signal(ending)
        assert (serve.stdout.read(), serve.wait()) == ("", 0)


def test_a_port_in_use_is_one_clear_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        serve = otsing(tmp_path, "serve", "--port", str(port))
        said = serve.communicate()[0]
    assert said == f"otsing: Port {port} is in use; choose another with --port.\n"
    assert serve.returncode == 1


def test_stop_with_nothing_running_says_so_and_makes_nothing(tmp_path):
    stop = otsing(tmp_path / "data", "stop")
    assert stop.communicate()[0].startswith("No OpenSearch is running")
    assert (stop.returncode, list(tmp_path.iterdir())) == (0, [])


def test_a_header_with_an_underscore_does_not_pass_for_its_twin():
    with fronting(echo, "127.0.0.1", 0) as url:
        event = json.load(urlopen(Request(url, headers={"X_Audience": "staff", "X-Other": "a"})))
    assert [name for name in event["headers"] if name.startswith("x")] == ["x-other"]


def test_a_download_is_streamed_from_its_file_which_is_then_closed(tmp_path):
    (tmp_path / "report.csv").write_bytes(content := b"a,b\n" * 500_000)
    app = flask.Flask(__name__)
    with (tmp_path / "report.csv").open("rb") as file:
        app.get("/")(lambda: flask.send_file(file, "text/csv", download_name="report.csv"))
        with server.hosting(app, server.listen("127.0.0.1", 0)) as url, urlopen(url) as response:
            assert (response.read(), response.headers.get_content_type()) == (content, "text/csv")
            wait_until(lambda: file.closed)


def test_head_gives_the_length_of_the_body_that_it_leaves_out(site):
    url = f"{site.url}/robots.txt"
    with urlopen(Request(url, method="HEAD")) as head, urlopen(url) as whole:
        assert (head.read(), int(head.headers["Content-Length"])) == (b"", len(whole.read()))
