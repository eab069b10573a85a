import gc
import json
import re

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from otsing.admin import blocks
from otsing.model import urls
from otsing.model.page import Page
from otsing.parse.body import Readable
from otsing.web.cached_copy import CopyPart, copy_of

LAMBDA_LIMIT = 6 * 2**20
URL = "http://a.test/"


def body(answer):
    return turbohtml.parse(answer.text).select("article")[0]


def marks(answer):
    return [mark.text for mark in body(answer).select("mark")]


def store(site, text, url=URL, media_type="text/html"):
    site.connections.pages.put(
        Page(url, text.encode(), {"content-type": media_type}, 1_772_359_200)
    )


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


def test_a_blocked_page_has_no_copy_from_that_moment(site):
    assert site.get("/cache", url="http://banned.test/").status == 200
    blocks.block(site.connections, "banned.test")
    assert site.get("/cache", url="http://banned.test/").status == 404


@pytest.mark.parametrize(("url", "status"), [("", 400), ("file:///etc/passwd", 404), (URL, 404)])
def test_only_stored_pages_have_copies(new_site, url, status):
    assert new_site.get("/cache", url=url).status == status


def test_a_damaged_copy_is_no_copy(new_site):
    store(new_site, "<p>Tere")
    bucket = new_site.connections.bucket
    [key] = [key for key in bucket.keys("pages/", limit=9) if urls.page_id(URL) in key]
    bucket.put(key, bucket.get(key)[:20])
    assert new_site.get("/cache", url=URL).status == 404


def test_a_long_page_comes_in_parts_that_lose_nothing_and_opens_at_the_word(new_site):
    store(new_site, "<table>" + "".join(f"<tr><td>r{n}<td>sõna" for n in range(20_000)))
    parts = [body(new_site.get("/cache", url=URL, page=page)) for page in (1, 2, 3)]
    cells = [cell.text for part in parts for cell in part.select("td") if cell.text[:1] == "r"]
    assert cells == [f"r{n}" for n in range(20_000)]
    assert marks(new_site.get("/cache", url=URL, q="r19999")) == ["r19999"]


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
        return [match.span() for match in re.finditer("a", text)]

    html = copy_of(Readable("html", source, False, URL), every_a, [], None).html
    for element in turbohtml.parse(str(html)).select("body *"):
        assert element.tag in ("p", "a", "table", "mark")
        assert set(element.attrs) <= {"href", "id"}
        assert element.attrs.get("href", URL).startswith("http://")
