"""URLs in the one form that Otsing keeps: WHATWG, less fragments, session ids and tracking."""

import hashlib
import re

from ada_url import join_url, normalize_url

MAX_LENGTH = 2048  # of the kept form, which is ASCII
MAX_HOST_LENGTH = 253  # of a name, as in DNS

# A name that some sites use for content (`sid=5`, `s=roof`) counts only with a random value.
_NOISE_PARAMETER = re.compile(
    r"""(?:amp;)?(?:
        (?: utm_\w+ | mtm_\w+ | pk_(?:campaign|kwd|keyword|source|medium|content|cid|vid)
          | [gd]clid | gclsrc | [gw]braid | gad_(?:source|campaignid) | srsltid | _ga | _gl
          | fbclid | igshid | msclkid | twclid | ttclid | li_fat_id | ys?clid | _openstat
          | mc_[ce]id | mkt_tok | _hs(?:enc|mi) | __hs(?:tc|sc|fp)
          | phpsessid | jsessionid | aspsessionid\w* | cfid | cftoken | oscsid | zenid
        )(?:=.*)?
      | sess(?:ion)?[_-]?id=(?!\d{1,8}$).*
      | (?:sid|session)=(?=.*\d)(?=.*[a-z])[a-z\d]{16,}
      | s=[a-f\d]{32}
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# Java's `;jsessionid=...`, and the `/(S(...))` of ASP.NET without cookies.
_SESSION_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid|sessionid)=[^/;]*|/\((?:[A-Z]\([\w-]+\))+\)(?=/)", re.IGNORECASE
)
# Leaves out a user name and password, which the robot never sends.
_WEB_URL = re.compile(r"(https?://)(?:[^/@]*@)?(\[.*?\]|[^/:]*)(:\d+)?(/[^?]*)(\?.*)?")


def normalise(text: str, base: str | None = None) -> str | None:
    """The kept form of a link, or None if it is no http(s) URL within the limits."""
    text = text[: text.find("#") + 1 or None]  # the "#" keeps a space before it in the URL
    if len(text) > 4 * MAX_LENGTH:
        return None
    try:
        url = normalize_url(text) if base is None else join_url(base, text)
    except ValueError:
        return None
    url = url.removesuffix("#")
    parts = _WEB_URL.match(url)
    if parts is None or not 0 < len(parts[2].strip(".")) <= MAX_HOST_LENGTH:
        return None
    scheme, name, port, path, query = parts.groups("")
    if ";" in path or "(" in path:
        path = _SESSION_IN_PATH.sub("", path)
    kept = scheme + name.rstrip(".") + port + path + (query and _without_noise(query))
    if kept != url:
        return normalise(kept)  # what is left may need tidying again, as `/a/..;jsessionid=1` does
    return url if len(url) <= MAX_LENGTH else None


def _without_noise(query: str) -> str:
    """The other parameters keep their order and spelling, which may matter to the server."""
    parameters = query[1:].split("&")
    kept = [each for each in parameters if not _NOISE_PARAMETER.fullmatch(each)]
    if len(kept) == len(parameters):
        return query
    return "?" + "&".join(kept) if any(kept) else ""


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
