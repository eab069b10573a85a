"""Runs a bundle under AWS's runtime client, playing Lambda's side of the runtime API."""

import json
import os
import queue
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.stack.tools import tool

_SECONDS = 120


def run(bundle, handler, event, variables):
    """The handler's answer and what it printed. Its Python has only the client installed."""
    answers = queue.Queue()
    server = HTTPServer(("127.0.0.1", 0), _api(event, answers))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    environment = variables | {
        "PATH": os.defpath,
        "PYTHONDONTWRITEBYTECODE": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_LAMBDA_FUNCTION_NAME": bundle.name,
        "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{server.server_port}",
    }
    command = [tool("awslambdaric", "python"), "-u", "-m", "awslambdaric", handler]
    with subprocess.Popen(
        command, cwd=bundle, env=environment, stdout=subprocess.PIPE, text=True
    ) as client:
        try:
            path, answer = answers.get(timeout=_SECONDS)
        finally:
            client.kill()
            server.shutdown()
            server.server_close()
        printed = client.stdout.read()
    assert path.endswith("/response"), f"{answer}\n{printed}"
    return answer, printed


def _api(event, answers):
    waiting = [json.dumps(event).encode()]

    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            if not waiting:
                return
            body = waiting.pop()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Lambda-Runtime-Aws-Request-Id", "1")
            self.send_header("Lambda-Runtime-Deadline-Ms", str(int(time.time() + _SECONDS) * 1000))
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            answer = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(202)
            self.end_headers()
            answers.put((self.path, answer))

        def log_message(self, *_):
            pass

    return Api
