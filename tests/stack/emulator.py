"""ministack on a loopback port, with IAM enforced."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.stack.tools import tool


@contextmanager
def ministack(folder):
    """Yields the endpoint. What the functions print ends in ministack.log in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    # The functions inherit this, so it holds no credentials: they have only their roles.
    environment = {
        "PATH": os.defpath,
        "TMPDIR": str(folder),
        "AUTH": "true",
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    log = folder / "ministack.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [tool("ministack")],
            env=environment,
            cwd=folder,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while not _listens(port):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with its functions
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
