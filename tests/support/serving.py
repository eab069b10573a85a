"""A command or a function that serves the site, and a visitor to it."""

import json
import signal
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import urlopen

from otsing.web import events
from otsing_local import gateway, server


@contextmanager
def fronting(function, host, port, *, stage=""):
    """Pass requests to `function`, under a stage as API Gateway would. Yields the address."""
    prefix = f"/{stage}" if stage else ""

    def staged(event):
        if not f"{event['path']}/".startswith(f"{prefix}/"):
            return {"statusCode": 403}
        within = events.get(event["path"].removeprefix(prefix) or "/")
        event["requestContext"]["stage"] = stage or "$default"
        return function(event | {x: within[x] for x in ("resource", "path", "pathParameters")})

    with server.hosting(gateway.relaying(staged), server.listen(host, port)) as address:
        yield address + prefix


@contextmanager
def serving(otsing, *arguments):
    """Yields the site's address and the process, which SIGTERM must end well."""
    with otsing.start(*arguments, "--port", 0) as process:
        try:
            yield process.stdout.readline().split()[2], process
        finally:
            process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == 0


def get(url):
    """The body, whatever the status."""
    try:
        with urlopen(url) as answer:
            return answer.read().decode()
    except HTTPError as error:
        return error.read().decode()


def total(site, query):
    """None while searches fail."""
    return json.loads(get(f"{site}api/search?q={query}&per_site=0")).get("total")
