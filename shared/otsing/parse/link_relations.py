"""A page's canonical URL and translations, from `link` elements or the Link header (RFC 8288)."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from otsing.model import urls
from otsing.model.page import Page
from otsing.parse.limits import MAX_ALTERNATES

Alternates = tuple[tuple[str, str], ...]

_LINK = re.compile(r"<([^<>]*)>([^<]*)")  # a target, and its parameters
_PARAMETER = re.compile(r""";\s*+(rel|hreflang)\s*+=\s*+(?:"([^"]*)"|([^\s;,]*))""")
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,3}")  # which x-default is not


def canonical_in_header(page: Page) -> str | None:
    """The only way for a PDF to name its original."""
    targets = (target for target, _ in _in_header(page, "canonical"))
    return next((urls.normalise(target, page.url) for target in targets), None)


def alternates_in_header(page: Page) -> Alternates:
    found = ((language, target) for target, language in _in_header(page, "alternate"))
    return alternates(found, page.url)


def alternates(links: Iterable[tuple[str, str]], base: str) -> Alternates:
    """Of (hreflang, href) pairs, the valid ones: in lower case, and with the URL in kept form."""
    found = []
    for hreflang, href in islice(links, MAX_ALTERNATES):
        code = hreflang.strip().lower().replace("_", "-")
        if href.strip() and _LANGUAGE_TAG.fullmatch(code) and (url := urls.normalise(href, base)):
            found.append((code, url))
    return tuple(dict.fromkeys(found))


def _in_header(page: Page, relation: str) -> Iterator[tuple[str, str]]:
    """The target and the hreflang of each link that has this relation."""
    for target, rest in _LINK.findall(page.headers.get("link", "")):
        given = {name: quoted or bare for name, quoted, bare in _PARAMETER.findall(rest.lower())}
        if relation in given.get("rel", "").split():
            yield target, given.get("hreflang", "")
