"""The recorded installations of the releases: their made-up sites, and what can be asked of them.

`record.py` asks the release, and the tests ask the current code, by the same functions. They use
only commands and HTTP, so internal names may change freely.
"""

import hashlib
import json
import re
import subprocess
import tempfile
import tomllib
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import turbohtml
from filelock import FileLock
from warcio.archiveiterator import ArchiveIterator

from tests.support.pdf import pdf
from tests.support.web import Reply, Web, redirect

RELEASES = ("b1645f4", "38cd6e8")  # the oldest first; each has a folder beside this file
# The port is part of the stored settings, and changing those would make the robot fetch again.
PORT = 18645
SECRETS = {"STAFF_KEY": "X-Api-Key: made-up-for-tests"}
USER, PASSWORD = "Mari", "õige hobune 42"


def recorded(release, name):
    return Path(__file__).parent / release / name


def recorded_prefix(release):
    return f"recorded-{release}"


def _page(title, text, links=(), language="et", head=""):
    anchors = "".join(f'<li><a href="{url}">{words}</a>' for url, words in dict(links).items())
    return (
        f'<html lang="{language}"><head><title>{title}</title>{head}</head>'
        f"<body><main><h1>{title}</h1><p>{text}</p></main><ul>{anchors}</ul></body></html>"
    )


_LINKED = "plekk en ru ja juhend.pdf hinnad.txt vana peidetud puudub salajane/a keelatud".split()  # noqa: SIM905
_TIN = "Plekist katustele sobib väike kalle. Õige paigaldus hoiab maja kuivana aastakümneid."
CRAWLED = {
    "http://katus.test/robots.txt": Reply(
        "User-agent: *\nDisallow: /salajane/\nSitemap: http://katus.test/sitemap.xml\n",
        headers={"Content-Type": "text/plain"},
    ),
    "http://katus.test/sitemap.xml": Reply(
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        "<url><loc>http://katus.test/orb</loc></url></urlset>",
        headers={"Content-Type": "application/xml"},
    ),
    "http://katus.test/": _page(
        "Katus", "Käsiraamat majaomanikule, kelle katus vajab hoolt.", dict.fromkeys(_LINKED, "loe")
    ),
    "http://katus.test/plekk": Reply(
        _page("Plekk katus", _TIN),
        headers={"ETag": '"1"', "Last-Modified": "Tue, 05 Mar 2024 10:00:00 GMT"},
    ),
    "http://katus.test/en": _page("Roofs", "The tin roofs of the old town shine.", language="en"),
    "http://katus.test/ru": Reply(
        _page("Крыши", "Железные крыши старого города блестят.", language="ru").encode("cp1251"),
        headers={"Content-Type": "text/html; charset=windows-1251"},
    ),
    "http://katus.test/ja": _page("屋根", "古い町の屋根は雨の後に光ります。", language="ja"),
    "http://katus.test/juhend.pdf": Reply(
        pdf("Gutter manual\nClean every gutter in autumn."),
        headers={"Content-Type": "application/pdf"},
    ),
    "http://katus.test/hinnad.txt": Reply(
        "Hinnakiri: roovitus maksab kaksteist eurot.",
        headers={"Content-Type": "text/plain; charset=utf-8"},
    ),
    "http://katus.test/vana": redirect("/uus"),
    "http://katus.test/uus": _page("Uus korsten", "Korsten laotakse enne sarikate katmist."),
    "http://katus.test/orb": _page("Räästas", "Sellele lehele viitab ainult sisukaart."),
    "http://katus.test/peidetud": _page(
        "Peidetud", "Mustand.", head='<meta name="robots" content="noindex">'
    ),
    "http://katus.test/puudub": Reply("Ei leitud", 404),
    "http://katus.test/keelatud": _page("Keelatud", "Selle lehe võtab haldaja maha: nastik."),
    "http://aed.test/": Reply(
        _page("Aed", "Õunapuu kasvab maja taga.", {"http://katus.test/plekk": "valtsimine"}),
        headers={"Set-Cookie": "keel=et"},
    ),
    "http://kool.test/": _page("Sekolah", "Murid menulis surat di kelas.", language="id"),
}
# From 38cd6e8 on.
STAFF, UPLOAD = "http://vald.test/siseveeb/", "http://vald.test/failid/9f3a"
GUARDED = {
    "http://vald.test/": _page("Vald", "Vallamaja on avatud.", {"/uudised/1": "uudis"}),
    "http://vald.test/uudised/1": _page("Uudis", "Selle kausta võtab haldaja maha: rästik."),
    STAFF: _page("Siseveeb", "Töötajate koosolek algab kell üheksa.", {UPLOAD: "tabel"}),
    UPLOAD: _page("Palgad", "Sellele palgatabelile viitab ainult siseveeb."),
}
# The recorded crawl was paused with these under way.
STORED_UNPARSED = {
    "http://uus.test/": _page("Saun", "Leiliruum on valmis.", {"/lava": "lava"}),
}
NOT_FETCHED = {
    "http://uus.test/lava": _page("Lava", "Haavapuust laud ei kõrveta."),
    "http://hiline.test/": _page("Kelder", "Kartulid seisavad jahedas."),
}
TO_FETCH_AGAIN = "http://kool.test/"  # a queued message asks for it
# Where there are logins, only these can tell which URLs they make public.
LINKS_NOT_STORED = ("http://katus.test/sitemap.xml", "http://katus.test/peidetud")
SITES = CRAWLED | GUARDED | STORED_UNPARSED | NOT_FETCHED

QUERIES = (
    "katus",
    "katusele",
    '"plekk katus"',
    "roof",
    "крыша",
    "屋根",
    "tulis",
    "gutter filetype:pdf",
    "roovitus",
    "korsten OR räästas",
    "allinanchor: valtsimine",
    "site:katus.test -katus lang:et",
    "õuna* after:2000 OR lang:et",
    "before:2025",
    "pagaritöökoda",  # in the catalogue alone
    "nastik",  # blocked
    "rästik",  # blocked by a prefix
    "koosolek",  # private
    "lõõr",  # a synonym from the console
    "mustand",  # noindex
    "plekk kauts",  # programs get no corrected results unless they ask for them
    "plekk õunapuu",  # nor pages with only some of the words
)
_PAGES = (
    "/",
    "/?q=katus",
    "/advanced",
    "/help",
    "/robot",
    "/catalogue",
    "/servers",
    "/cache?url=http://katus.test/plekk",
    "/cache?url=http://katus.test/keelatud",
    "/robots.txt",
    "/opensearch.xml",
    "/openapi.json",
    "/health",
    "/api/search",
    "/api/catalogue?category=Puudub",
)
_COPIES = ("plekk", "ru", "ja", "juhend.pdf", "hinnad.txt")
# An upgrade starts a rebuild.
_CHANGING_STATUS = ("indexed", "index_bytes", "reindexing", "queued", "notices")


@contextmanager
def serving_sites():
    """Test runs on one machine take turns, since the port is fixed."""
    with FileLock(Path(tempfile.gettempdir(), f"otsing-tests-{PORT}.lock")), Web(port=PORT) as web:
        web.update(SITES)
        yield web


def http(url, body=None, method=None, token=None):
    """The status, content type and text of an answer."""
    headers = {"Content-Type": "application/json", "Accept": "*/*"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(url, body, headers, method=method)
    try:
        answer = urllib.request.urlopen(request)
    except urllib.error.HTTPError as error:
        answer = error
    with answer:
        return answer.status, answer.headers.get_content_type(), answer.read().decode()


@contextmanager
def serving(otsing):
    """Runs `otsing serve`, and yields a function that gets a path with some parameters."""
    with otsing.start("serve", "--port", 0, stderr=subprocess.DEVNULL) as process:
        try:
            home = re.search(r"http://\S+(?=/)", process.stdout.readline())[0]
            yield lambda path, body=None, token=None, **given: http(
                home + path + (f"?{urlencode(given)}" if given else ""), body, token=token
            )
        finally:
            process.terminate()


def stored_state(otsing, *export_flags):
    """What the commands say of the table and the page store."""
    status = {
        name: value for name, value in otsing.status().items() if name not in _CHANGING_STATUS
    }
    otsing("export", "pages.warc.gz", *export_flags)
    with (otsing.folder / "pages.warc.gz").open("rb") as file:
        exported = {
            record.rec_headers["WARC-Target-URI"]: [
                record.rec_headers["WARC-Date"],
                hashlib.sha256(record.content_stream().read()).hexdigest(),
            ]
            for record in ArchiveIterator(file)
            if record.rec_type == "response"
        }

    def why(path):
        """Its verdict and dates, without the pages that link to it."""
        return otsing("why", f"http://katus.test/{path}").partition("Linked from")[0].splitlines()

    asked = ("plekk", "vana", "peidetud", "puudub", "salajane/a", "keelatud")
    return {
        "status": status,
        "settings": tomllib.loads(otsing("settings")),
        "seeds": otsing("seeds").splitlines(),
        "blocks": otsing("block").splitlines(),
        "catalogue": otsing("catalogue", "export").splitlines(),
        "dead letters": [line.split("\t")[1] for line in otsing("dead-letters").splitlines()],
        "why": {path: why(path) for path in asked},
        "users": otsing("users", "list").splitlines(),
        "tokens": otsing("token", "--list").splitlines(),
        "searches": {
            each["query"]: each["count"]
            for each in json.loads(otsing("report", "searches", "--json"))
        },
        "export": exported,
    }


def served_state(get, token=None):
    """What the site says: the results of `QUERIES`, cached copies, the catalogue and the pages."""

    def results(query, token=None):
        found = json.loads(get("/api/search", token=token, q=query, per_site=0)[2])["results"]
        kept = ("title", "site", "language", "modified", "bytes", "cached", "catalogue")
        return {each["url"]: {name: each[name] for name in kept} for each in found}

    def copy(path):
        page = turbohtml.parse(get("/cache", url=f"http://katus.test/{path}")[2])
        return " ".join(page.select("article")[0].text.split())

    return {
        "results": {query: results(query) for query in QUERIES},
        "staff's results": results("koosolek OR palgatabel", token),
        "copies": {path: copy(path) for path in _COPIES},
        "catalogue": json.loads(get("/api/catalogue", category="Ehitus")[2]),
        "pages": {path: list(get(path)[:2]) for path in _PAGES},
    }


def missing(old, new, path=""):
    """Where `new` lacks or changes something of `old`. It may have further keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            difference
            for key, value in old.items()
            for difference in (
                missing(value, new[key], f"{path}/{key}")
                if key in new
                else [f"{path}/{key} is gone"]
            )
        ]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return missing(dict(enumerate(old)), dict(enumerate(new)), path)
    return [] if old == new else [f"{path} was {old!r}, and is {new!r}"]
