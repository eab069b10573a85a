"""Each suite reads one kind of public test data, and gives what was expected and what was found."""

import base64
import codecs
import csv
import gzip
import json
import re
from typing import NamedTuple
from xml.etree import ElementTree

from protego import Protego

from otsing.model import urls
from otsing.model.page import Page
from otsing.parse import robots
from otsing.parse.body import decode
from otsing.parse.registry import parse


class Case(NamedTuple):
    file: str
    id: str
    expected: object
    found: object


def robots_standard(data):
    file = "robots/google-spec.json"
    for case in json.loads((data / file).read_bytes()):
        rules = robots.parse(base64.b64decode(case["robots_b64"]), case["user_agent"])
        allowed = rules.allows(urls.normalise(case["url"], "http://a.test/"))
        yield Case(file, case["id"].partition("/")[2], case["expected"] == "ALLOWED", allowed)


def robots_real(data):
    """These have no labels. Protego alone is the reference, on each path that a rule names."""
    for path in sorted(data.glob("robots/real/*")):
        text = path.read_bytes().decode("utf-8-sig", "replace")
        paths = re.findall(r"(?im)^(?:dis)?allow:[ \t]*(/\S*)", text)[:500]
        probes = [urls.normalise("http://a.test" + each.strip("$*")) for each in paths]
        ours, theirs = robots.parse(path.read_bytes(), "OtsingBot"), Protego.parse(text)
        differing = [x for x in probes if ours.allows(x) != theirs.can_fetch(x, "OtsingBot")]
        yield Case("robots/real", path.name, [], differing[:3])


def url_parsing(data):
    file = "url/urltestdata.json"
    for case in json.loads((data / file).read_bytes()):
        if isinstance(case, dict):
            found = urls.normalise(case["input"], case["base"])
            yield Case(file, case["input"], _kept(case.get("href", "")), found)


def url_resolving(data):
    file = "url/url-resolve.csv"
    for line, (text, base, expected) in _rows(data / file):
        yield Case(file, line, _kept(expected), urls.normalise(text, base or None))


def url_normalising(data):
    file = "url/weirdToNormalizedUrls.csv"
    for line, (text, expected) in _rows(data / file):
        yield Case(file, line, _kept(expected.strip()), urls.normalise(text))


def _kept(url):
    """Otsing keeps only web URLs, and those without credentials and fragment."""
    found = re.match(r"(https?://)(?:[^/]*@)?([^#]*)", url)
    return found and found[1] + found[2]


def _rows(path):
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            yield str(number), next(csv.reader([line], skipinitialspace=True))


def encodings(data):
    for path in sorted(data.glob("encoding/*.dat")):
        for number, case in enumerate(path.read_bytes().split(b"#data\n")[1:], 1):
            body, _, label = case.partition(b"\n#encoding\n")
            # Where nothing is declared the cases expect windows-1252: give the guess a reason.
            page = Page("http://a.test/", body + "\nDéjà vu à la française".encode("cp1252"))
            names = (codecs.lookup(x).name for x in (label.decode().strip(), decode(page).encoding))
            yield Case(f"encoding/{path.name}", str(number), *names)


def sitemaps(data):
    """These have no labels. A strict XML parser is the reference."""
    for path in sorted(each for each in data.glob("sitemaps/**/*") if each.is_file()):
        body = path.read_bytes()
        document = parse(Page(f"http://a.test/sitemaps/{path.name}", body)).for_robot("OtsingBot")
        addresses = _addresses(gzip.decompress(body) if path.suffix == ".gz" else body)
        expected = {urls.normalise(each.strip()) for each in addresses} - {None}
        yield Case("sitemaps", path.name, sorted(expected), sorted({x.url for x in document.links}))


def _addresses(body):
    if b"<" not in body:
        return body.decode("utf-8-sig").split()
    root = ElementTree.fromstring(body.strip())
    found = [
        x.findtext("{*}loc") or x.text for x in root.findall("{*}url") + root.findall("{*}sitemap")
    ]
    found += [x.findtext("link") or x.findtext("guid") or "" for x in root.iter("item")]
    return found + [x.find("{*}link").get("href") for x in root.findall("{*}entry")]


ALL = (
    robots_standard,
    robots_real,
    url_parsing,
    url_resolving,
    url_normalising,
    encodings,
    sitemaps,
)
