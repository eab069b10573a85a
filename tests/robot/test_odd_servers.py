"""Cookie gates, sitemaps under any name, and catch-all servers."""

import gzip
import itertools

import pytest

from otsing.frontier import traps
from otsing.model import urls
from otsing.model.document import Link
from otsing.model.url_record import UrlRecord
from tests.support.robot import one_request_a_batch
from tests.support.web import Reply, page, redirect

FRONT = "http://a.test/"
FOLDERS = ("shop/", "news/", "team/", "help/")


@pytest.mark.parametrize("slow", [False, True])
@pytest.mark.parametrize("by_way_of", [None, "/language"])
def test_pages_that_overwrite_each_others_cookie_are_all_read(
    fetcher, web, monkeypatch, slow, by_way_of
):
    def gate(request):
        language = request.path[1:3]
        if f"lang={language}" in request.headers.get("cookie", ""):
            return page(language, f"in {language}")
        cookie = f"{'want' if by_way_of else 'lang'}={language}; Path=/"
        return redirect(by_way_of or request.path, 302, **{"Set-Cookie": cookie})

    def chooser(request):
        language = request.headers["cookie"].partition("want=")[2][:2]
        return redirect(f"/{language}/a", 302, **{"Set-Cookie": f"lang={language}; Path=/"})

    if slow:
        one_request_a_batch(monkeypatch)
    gated = [f"{FRONT}{language}/a" for language in ("en", "es", "et", "ru")]
    web.update(dict.fromkeys(gated, gate) | {FRONT: page("Front", "", *gated)})
    web[f"{FRONT}language"] = chooser
    fetcher.crawl(FRONT)
    assert fetcher.stored() == {FRONT, *gated}
    fetcher.again()
    assert (fetcher.stored(), fetcher.status().held) == ({FRONT, *gated}, 0)


def test_what_is_named_as_a_sitemap_is_read_under_any_name_and_type(fetcher, web):
    def listing(name):
        web[f"{FRONT}{name}"] = page(name, f"about {name}")
        return f"{FRONT}{name}\n".encode()

    def sent(body, kind):
        return Reply(body, headers={"Content-Type": kind})

    index = f"<sitemapindex><sitemap><loc>{FRONT}part.gz</loc></sitemap></sitemapindex>"
    named = {
        "urllist.txt.gz": sent(gzip.compress(listing("a")), "application/gzip"),
        "list.zip": sent(gzip.compress(listing("b")), "application/zip"),
        "urls.csv": sent(listing("c"), "text/csv"),
        "get?what=all": sent(listing("d"), "application/x-whatever"),
        "moved": redirect("/elsewhere.gz"),
        "index": sent(index, "application/x-sitemap"),
    }
    web.update({FRONT + name: answer for name, answer in named.items()})
    web[f"{FRONT}elsewhere.gz"] = sent(gzip.compress(listing("e")), "application/x-gzip")
    web[f"{FRONT}part.gz"] = sent(gzip.compress(listing("f")), "application/octet-stream")
    web[f"{FRONT}robots.txt"] = "".join(f"Sitemap: {FRONT}{name}\n" for name in named)
    web[FRONT] = page("Front", "welcome")
    fetcher.crawl(FRONT)
    assert fetcher.stored() == {FRONT, *(FRONT + name for name in "abcdef")}


def requests_in(serve, most=2000):
    """How many pages the trap rules let a crawl of this site reach."""
    known = {FRONT: UrlRecord(FRONT)}
    waiting = [known[FRONT]]
    while waiting and len(known) < most:
        record = waiting.pop(0)
        text, written = serve(record.url.removeprefix(FRONT[:-1]))
        links = [Link(urls.normalise(each, record.url)) for each in written]
        new = [x.url for x in links if x.url not in known and not traps.is_trap(x.url)]
        for url, (budget, mark) in traps.inherited_budgets(record, text, new, links).items():
            if budget > 0:
                known[url] = UrlRecord(url, trap_budget=budget, parent_text_hash=mark)
                waiting.append(known[url])
    return len(known)


_TICKS = itertools.count()


@pytest.mark.parametrize(
    "text",
    [
        lambda path: "Welcome",
        lambda path: f"Welcome. Request a{next(_TICKS):x}9, served at {next(_TICKS)}",
        lambda path: f"Welcome to {path}",
        lambda path: "Welcome" if path != "/" else "The real front page",
    ],
)
@pytest.mark.parametrize(
    "links",
    [
        FOLDERS,
        FOLDERS[:1],
        FOLDERS[:2],
        FOLDERS[:3],
        [f"{letter}/" for letter in "abcdefghij"],
        [f"{name}index.html" for name in FOLDERS],
        [*FOLDERS, "about.html", "?page=2", "/", "../"],
        [*FOLDERS[:3], "/press/", "/jobs/", "/legal/"],
        ["a/b/", "c/d/", "../e/f/"],
    ],
)
def test_a_catch_all_ends_within_250_requests(text, links):
    assert requests_in(lambda path: (text(path), links)) <= 250


def test_real_sites_with_equal_pages_lose_nothing():
    chapters = [f"chapter{number}/" for number in range(30)]

    def mirror(path):
        is_index = path in ("/", "/en/", "/v1/", "/v2/")
        return ("Manual", ["/en/", "/v1/", "/v2/", *chapters]) if is_index else (path, [])

    def archive(path):
        below = {1: range(2020, 2022), 2: range(1, 13), 3: range(1, 29)}.get(path.count("/"), ())
        return f"Index of {path}", [f"{number}/" for number in below]

    def sections(path):
        words = "".join(chr(ord("a") + ord(letter) % 26) for letter in path)
        return f"Of {words}", [*FOLDERS, "a/", "b/"] if path.count("/") < 4 else []

    assert requests_in(mirror) == 4 + 4 * 30
    assert requests_in(archive) == 1 + 2 + 24 + 24 * 28
    assert requests_in(sections) == 1 + 6 + 36 + 216


def test_a_crawl_of_a_catch_all_ends(fetcher, web):
    web.otherwise = page("Welcome", "The same page, whatever the path.", *FOLDERS)
    fetcher.crawl(FRONT)
    assert len(web.fetched()) == 21
    assert "trap" in fetcher.why(f"{FRONT}shop/news/team/")
