import gc
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import parse_qsl

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from otsing.admin import blocks
from otsing.model import urls
from otsing.model.page import Page
from otsing.search.highlighting import Mark
from otsing.web import cached_copy
from otsing.web.copy_parts import CopyPart, Sought, Source, copy_of
from otsing.web.sanitising import clean
from otsing_local.invoke import bound
from tests.support import stored
from tests.support.pdf import pdf
from tests.support.serving import fronting

LAMBDA_LIMIT = 6 * 2**20
URL = "http://a.test/"


def body(answer):
    return turbohtml.parse(answer.text).select("article")[0]


def marks(answer):
    return [mark.text for mark in body(answer).select("mark")]


def store(site, text, url=URL, media_type="text/html", **row):
    page = Page(url, text.encode(), {"content-type": media_type}, 1_772_359_200)
    stored.store(site.connections, page, **row)


def test_the_banner_gives_the_address_and_the_date(new_site):
    store(new_site, "<p>Tere")
    banner = turbohtml.parse(new_site.get("/cache", url="a.test").text).select("header")[0].text
    assert "Cached copy of http://a.test/" in banner
    assert "Mar 1, 2026, 10:00 UTC" in banner


def test_the_querys_words_are_marked_in_any_form_and_across_tags(new_site):
    store(new_site, "<p title=katus>Lumi <b>k</b>atusele &amp; plekk</p><p>ka</p><p>tus</p>")
    assert marks(new_site.get("/cache", url=URL, q="katus -plekk")) == ["k", "atusele"]


def test_a_copy_is_freed_at_once_and_does_not_wait_for_the_collector(new_site):
    store(new_site, "<p>Tere")
    gc.collect()
    gc.disable()
    try:
        assert body(new_site.get("/cache", url=URL)).text == "Tere"
        assert not [each for each in gc.get_objects() if type(each) is CopyPart]
    finally:
        gc.enable()


def test_large_pages_are_all_read_on_one_thread(new_site, monkeypatch):
    threads = set()

    def noting(*arguments):
        threads.add(threading.get_ident())
        return copy_of(*arguments)

    monkeypatch.setattr(cached_copy, "copy_of", noting)
    store(new_site, "<p>Tere" + " " * 300_000)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: new_site.get("/cache", url=URL).status, range(8))) == {200}
    assert len(threads) == 1


def test_a_query_that_cannot_be_read_only_leaves_the_copy_unmarked(new_site):
    store(new_site, "<p>Tere")
    assert body(new_site.get("/cache", url=URL, q="after:x")).text == "Tere"


def test_a_copy_is_in_the_right_encoding(site):
    assert "Šokolaad ja žürii õues" in site.get("/cache", url="http://old.test/").text


def test_a_pdf_shows_its_text(site):
    answer = site.get("/cache", url="http://katus.test/hinnakiri.pdf", q="hinnakiri")
    assert "hinnakiri" in [mark.lower() for mark in marks(answer)]


def test_plain_text_stays_text(new_site):
    store(new_site, "1 < 2\n<script>alert(1)</script>", media_type="text/plain")
    assert body(new_site.get("/cache", url=URL)).text == "1 < 2\n<script>alert(1)</script>"


def test_links_lead_where_they_first_led(site):
    copy = body(site.get("/cache", url="http://lively.test/"))
    assert [a.attrs["href"] for a in copy.select("[href]")] == [
        "http://lively.test/deep/next",
        "#copy-main",
    ]
    assert copy.select("#copy-main")


def test_noarchive_is_honoured(site):
    assert site.get("/api/search", q="numbat").json["results"][0]["cached"] is None
    assert site.get("/cache", url="http://shy.test/").status == 404


def test_noarchive_for_the_robots_former_name_holds_until_the_next_visit(new_site):
    for visited_as, status in [("OldBot", 404), ("OtsingBot", 200)]:
        store(new_site, "<meta name=OldBot content=noarchive><p>Tere", visited_as=visited_as)
        assert new_site.get("/cache", url=URL).status == status


@pytest.mark.parametrize(("year", "status"), [(2020, 404), (2999, 200)])
def test_a_copy_goes_on_the_day_that_its_page_names(new_site, year, status):
    store(new_site, f"<meta name=robots content='unavailable_after: {year}-01-01'><p>Tere")
    assert new_site.get("/cache", url=URL).status == status


def test_a_page_that_is_held_after_a_refusal_has_no_copy(new_site):
    store(new_site, "<p>Tere", copy_withheld=True)
    assert new_site.get("/cache", url=URL).status == 404


def test_a_new_login_hides_a_public_copy_at_once(new_site):
    store(new_site, "<p>Tere")
    login = {"url": URL, "kind": "header", "secret": "TOKEN", "audience": "staff"}
    assert new_site.set(logins=[login]).get("/cache", url=URL).status == 404


def test_a_blocked_page_has_no_copy_from_that_moment(site):
    assert site.get("/cache", url="http://banned.test/").status == 200
    blocks.block(site.connections, "banned.test")
    assert site.get("/cache", url="http://banned.test/").status == 404


@pytest.mark.parametrize(("url", "status"), [("", 400), ("file:///etc/passwd", 404), (URL, 404)])
def test_only_stored_pages_have_copies(new_site, url, status):
    assert new_site.get("/cache", url=url).status == status


def test_a_damaged_page_shows_its_documents_text(new_site):
    store(new_site, "<p>Tere")
    bucket = new_site.connections.bucket
    [key] = [key for key in bucket.keys("pages/", limit=9) if urls.page_id(URL) in key]
    bucket.put(key, bucket.get(key)[:20])
    assert body(new_site.get("/cache", url=URL)).text == "Tere"


def test_a_new_version_is_not_shown_before_it_is_known_what_that_allows(new_site):
    store(new_site, "<p>Tere")
    new = Page(URL, b"<meta name=robots content=noarchive>Uus", {"content-type": "text/html"})
    new_site.connections.pages.put(new)
    assert body(new_site.get("/cache", url=URL)).text == "Tere"


def test_a_private_document_stays_private_while_its_public_successor_waits(new_site):
    page = Page(URL, pdf("Salaries"), {"content-type": "application/pdf"}, audience="staff")
    stored.store(new_site.connections, page, audience="public", digest="newer")
    assert new_site.get("/cache", url=URL).status == 404


def test_a_file_is_not_read_again_for_its_copy(new_site):
    page = Page(URL, pdf("Prices of roofs"), {"content-type": "application/pdf"})
    stored.store(new_site.connections, page)
    new_site.connections.pages.put(Page(URL, b"%PDF-"))
    assert marks(new_site.get("/cache", url=URL, q="roof")) == ["roofs"]


def test_a_crowd_at_a_large_copy_is_turned_away_and_holds_up_nothing_else(new_site, monkeypatch):
    going_on, make = threading.Event(), cached_copy.copy_of
    monkeypatch.setattr(cached_copy, "copy_of", lambda *x: going_on.wait() and make(*x))
    store(new_site, "<p>Tere" + " " * 300_000)

    def status(path):
        with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
            connection.request("GET", path)
            return connection.getresponse().status

    function = bound("search", new_site.connections)
    with fronting(function, "127.0.0.1", 0) as url, ThreadPoolExecutor(25) as pool:
        try:
            copies = [pool.submit(status, f"/cache?url={URL}") for _ in range(25)]
            assert next(as_completed(copies, timeout=60)).result() == 503
            assert status("/api/search?q=tere") == 200
        finally:
            going_on.set()
        assert sorted(copy.result() for copy in copies) == [200] * 24 + [503]


def test_a_long_page_comes_in_parts_that_lose_nothing_and_opens_at_the_word(new_site):
    store(new_site, "<table>" + "".join(f"<tr><td>r{n}<td>sõna" for n in range(20_000)))
    parts = [body(new_site.get("/cache", url=URL, page=page)) for page in (1, 2, 3)]
    cells = [cell.text for part in parts for cell in part.select("td") if cell.text[:1] == "r"]
    assert cells == [f"r{n}" for n in range(20_000)]
    assert marks(new_site.get("/cache", url=URL, q="r19999")) == ["r19999"]


FILLER = "<p>" + "täide " * 55_000


def test_a_long_copy_opens_at_the_first_marked_word_in_any_form(new_site):
    store(new_site, f"<p>A category{FILLER}{FILLER}<p>Two ponies and a cat")
    for query, marked in [("pony", "ponies"), ("cat", "cat")]:
        page = turbohtml.parse(new_site.get("/cache", url=URL, q=query).text)
        assert page.select("#match")[0].text == marked
        assert page.select(".copy-tools .pager [aria-current]")[0].text == "3"


def opening(answer):
    """The part that is shown, and the paragraph that it opens at."""
    page = turbohtml.parse(answer.text)
    [paragraph] = page.select("p:has(#match)")
    return page.select(".copy-tools .pager [aria-current]")[0].text, paragraph.text


def test_a_long_copy_opens_at_the_snippet_or_else_where_most_of_the_words_are(new_site):
    rivers = "<p>A river runs by the mill." * 11_000
    first, second = "The axolotl left the river.", "A river’s own axolotl, at last."
    store(new_site, f"{rivers}<p>{first}{rivers}<p>{second.replace('own', '<b>own</b>')}{rivers}")
    asked = {"url": URL, "q": "axolotl river"}
    assert opening(new_site.get("/cache", **asked)) == ("2", first)
    assert opening(new_site.get("/cache", **asked, at="river's own  axolotl")) == ("3", second)
    assert opening(new_site.get("/cache", **asked, at="words that are gone")) == ("2", first)


def test_synonyms_are_marked(new_site):
    store(new_site, "<p>Tuition is due, and a fee too")
    site = new_site.set(search={"synonyms": [["fee", "tuition"]]})
    assert marks(site.get("/cache", url=URL, q="fee")) == ["Tuition", "fee"]


def test_a_link_within_the_page_leads_to_the_part_that_has_its_target(new_site):
    links = "<a href='#lõpp'>1</a><a href='/#l%C3%B5pp'>2</a><a id=algus href=#algus>3</a>"
    store(new_site, f"{links}{FILLER}<h2 id=lõpp>Lõpp</h2>")
    far = "./cache?url=http%3A%2F%2Fa.test%2F&page=2#copy-l%C3%B5pp"
    copy = body(new_site.get("/cache", url=URL))
    assert [a.attrs["href"] for a in copy.select("a")] == [far, far, "#copy-algus"]
    assert body(new_site.get("/cache", url=URL, page=2)).select("h2")[0].attrs["id"] == "copy-lõpp"


def test_words_that_a_page_keeps_folded_away_are_shown(new_site):
    store(
        new_site,
        "<details><summary>Hind</summary>katus</details><p hidden=until-found>katus</p>"
        "<select><option>kivi<option>katus</select><mark>oma</mark>"
        "<div role=tabpanel hidden>katus</div>",
    )
    answer = new_site.get("/cache", url=URL, q="katus")
    assert marks(answer) == ["katus"] * 4
    assert body(answer).select("details[open]") and not body(answer).select("[hidden]")


def test_a_copy_leads_back_to_the_page_of_results_that_led_to_it(site):
    results = turbohtml.parse(site.get("/", q="katus", size=2, page=2).text)
    link = results.select(".details a[href*=cache]")[0].attrs["href"].removesuffix("#match")
    copy = turbohtml.parse(site.get("/cache", **dict(parse_qsl(link.partition("?")[2]))).text)
    assert copy.select(".copy-tools a")[0].attrs["href"] == "./?q=katus&size=2&page=2"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("😀" * 2_000_000, id="wide characters"),
        pytest.param("a " * 400_000, id="marks"),
        pytest.param(f'<base href="/{"x" * 1900}/">' + "<a href=y>a</a>" * 30_000, id="links"),
        pytest.param("<div>" * 100_000 + "a", id="nesting"),
    ],
)
def test_any_copy_fits_in_a_lambda_answer(new_site, text):
    store(new_site, f"<p>{text}")
    answer = new_site.get("/cache", url=URL, q="a")
    assert answer.status == 200
    assert len(json.dumps(answer.text)) < LAMBDA_LIMIT - 10_000


_PIECES = [
    *(
        "<p>",
        "</p>",
        "<a href=",
        "<a id=",
        "<svg>",
        "<math>",
        "<table>",
        "<noscript>",
        "</noscript>",
    ),
    *("<script>", "<style>", "<textarea>", "<!--", "-->", "<img src=x onerror=a>", "<form>"),
    *("javascript:a", " onclick=a", '"', "<", ">", "&lt;", "&", "a", " "),
]


@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join))
def test_no_markup_gets_anything_live_past_the_sanitiser_and_the_marks(source):
    def every_a(text):
        return [Mark(*match.span(), 0) for match in re.finditer("a", text)]

    cleaned = Source("html", URL, URL, clean(Page(URL, source.encode()))[1])
    html = copy_of(cleaned, Sought("a", every_a), 1, str).html
    for element in turbohtml.parse(str(html)).select("body *"):
        assert element.tag in ("p", "a", "table", "mark")
        assert set(element.attrs) <= {"href", "id"}
        assert element.attrs.get("href", URL).startswith(("http://", "#copy-"))
