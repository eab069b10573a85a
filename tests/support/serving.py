"""A command that serves the site, and a visitor to it."""

import json
import signal
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import urlopen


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
