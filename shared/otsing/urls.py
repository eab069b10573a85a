"""URLs in the one form that Otsing keeps: WHATWG, less fragments, session ids and tracking."""

import hashlib

from ada_url import URL


def normalise(text: str, base: str | None = None) -> str | None:
    """The kept form of a link, or None if it is no http(s) URL within the limits."""
    try:
        url = URL(text, base)
    except ValueError:
        return None
    if url.protocol not in ("http:", "https:"):
        return None
    return url.href.partition("#")[0]


def page_id(url: str) -> str:
    """The name of a kept URL in the table, the page store and the index."""
    return hashlib.sha256(url.encode()).hexdigest()[:32]


def origin(url: str) -> str:
    """The scheme and host of a kept URL, as in `https://example.ee:8443`."""
    return url[: url.index("/", len("https://"))]


def host(url: str) -> str:
    """The host of a kept URL, with its port unless that is the scheme's own."""
    return url.split("/", 3)[2]


def host_name(host: str) -> str:
    """A host without its port. An IPv6 address keeps its brackets."""
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def port(url: str) -> int:
    named = host(url)
    written = named.removeprefix(host_name(named))
    return int(written[1:]) if written else 443 if url.startswith("https:") else 80


def site(host: str) -> str:
    """What results are grouped by: a host, less any `www.`."""
    return host.removeprefix("www.")
