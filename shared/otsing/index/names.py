"""The words in an address, and the names by which a site's front page is asked for."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from ada_url import idna_to_unicode

from otsing.analysis import accents
from otsing.analysis.words import words
from otsing.model import urls
from otsing.model.record import link_of

HOST, TITLE = "host:", "title:"  # where a name comes from, as its prefix in the index
_MAX_NAME = 100  # characters

# The root, perhaps under a language and perhaps spelt out: /, /et/, /en-gb/index.html.
_FRONT = re.compile(r"/([a-z]{2}([-_][a-z]{2})?(/|$))?((index|default|home)(\.\w+)?/?)?", re.I)
_SERVER_ENDING = re.compile(r"(?i)((?<=/)(index|default))?\.([sx]?html?|php|aspx?|jsp|cfm)$")
_TITLE_PARTS = re.compile(r"\s[-–—·•»/]+\s|[|:]")

# A language's code as a part of an address: de, de-DE, pt_br, zh-Hans, es-419.
_LOCALE = re.compile(r"([a-z]{2})(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl|\d{3}))?", re.I)
_LANGUAGE_PARAMETER = re.compile(r"[?&](?:lang|language|locale|hl)=([\w-]+)", re.I)
_ISO_639_1 = """af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr
    hu hy id is it ja ka kk km kn ko ku ky lb lo lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl pt
    ro ru si sk sl sq sr st sv sw ta te th tl tr uk ur uz vi yi zh"""
_CODES = frozenset(_ISO_639_1.split())


def claimed_language(url: str, alternates: Iterable[tuple[str, str]]) -> str | None:
    """The language that a page is offered in, which an untranslated page's text may not be in.

    Its own hreflang link tells, else its address: ?lang=de, /de/, page.de.html or de.example.org.
    """
    *folders, file = path(url).partition("?")[0].split("/")
    candidates = (
        *(code for code, target in alternates if target == url),
        *_LANGUAGE_PARAMETER.findall(url),
        *folders,
        *([file] if len(folders) == 1 else []),
        *file.split(".")[1:-1],
        *urls.host_name(urls.host(url)).split(".")[:-2][:1],
    )
    codes = (found[1].lower() for found in map(_LOCALE.fullmatch, candidates) if found)
    return next((code for code in codes if code in _CODES), None)


def path(url: str) -> str:
    return url.removeprefix(urls.origin(url))


def host_words(url: str) -> list[str]:
    return words(idna_to_unicode(urls.host_name(urls.host(url))))


def host_label(url: str) -> str:
    """The first label of a site's name, which may be words with hyphens between them."""
    return idna_to_unicode(urls.site(urls.host_name(urls.host(url)))).partition(".")[0]


def url_words(url: str) -> list[str]:
    return host_words(url) + words(unquote(path(link_of(url))))


def path_text(url: str) -> str:
    """The path as its author wrote it, without what only the server cares for: /a/index.php."""
    return _SERVER_ENDING.sub("", unquote(path(link_of(url)).partition("?")[0]))


def domains(url: str) -> list[str]:
    labels = urls.host_name(urls.host(url)).split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def name(said: Iterable[str]) -> str:
    """Words as a name: run together and without accents, as host names are."""
    return accents.plain("".join(said))[:_MAX_NAME]


def of_front_page(url: str, title: str, listed_as: str) -> list[str]:
    """The names of the site that this is the front page of, if it is one."""
    if not _FRONT.fullmatch(path(url)):
        return []
    labels = idna_to_unicode(urls.site(urls.host_name(urls.host(url)))).split(".")
    hosts = [name(words(" ".join(labels[:end]))) for end in range(1, len(labels) + 1)]
    hosts.append(f"www{hosts[-1]}")
    # A title names its site first or last. Taking more would reward a list of keywords.
    pieces = _TITLE_PARTS.split(title)
    titles = {name(words(each)) for each in (title, pieces[0], pieces[-1], listed_as)}
    return [HOST + each for each in hosts] + [TITLE + each for each in sorted(titles) if each]
