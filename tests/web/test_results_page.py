"""What the page of results says it did, and where its links lead."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from otsing.index.document import Document
from otsing.model import urls
from otsing.model.catalogue import Entry
from otsing.model.document import Content
from otsing.search import searcher
from otsing.web import results_page
from tests.web.answers import CUT_SHORT, PIN, answer_with, write_editions
from tests.web.test_pages import links, select


def follow(site, href):
    return site.get("/", **dict(parse_qsl(urlsplit(href).query)))


def text(answer, selector):
    return " ".join(" ".join(each.text for each in select(answer, selector)).split())


def total(answer):
    return int(re.search(r"\d+", text(answer, ".summary p"))[0])


@pytest.mark.parametrize(
    ("query", "said", "undo"),
    [
        ("wombbat", "Showing results for wombat", "Search instead for wombbat"),
        ("kivikatus zzzzqq", "Missing: zzzzqq", "Require every word"),
        ("how can I renew my books?", "main words: renew books", "Require every word"),
        ("IS NOT NULL", "Read as code", "Read it as operators instead"),
    ],
)
@pytest.mark.parametrize("language", ["en", "et", "id"])
def test_the_page_says_what_was_done_and_one_click_undoes_it(site, query, said, undo, language):
    answer = site.get("/", q=query, hl=language)
    assert select(answer, ".result") and not select(answer, ".panel")
    (link,) = select(answer, ".rewrite a")
    if language == "en":
        assert said in text(answer, ".rewrite") and link.text == undo
    undone = follow(site, link.attrs["href"])
    assert not select(undone, ".rewrite")
    assert total(undone) == site.get("/api/search", q=query).json["total"]
    assert not select(undone, "input[name=match]")  # the next query is corrected again


def test_keywords_with_good_matches_need_no_notice(site):
    assert not select(site.get("/", q="katus vesi"), ".rewrite, .chosen, .missing")


def test_the_cached_copy_marks_the_corrected_word(site):
    assert links(site.get("/", q="wombbat"))["Cached copy"].endswith("q=wombat")


@pytest.mark.parametrize(
    ("parameters", "offer", "leads_to"),
    [
        ({"q": "katus wombat"}, "Search for any of the words", "./?q=katus+wombat&match=any"),
        ({"q": "wombat site:katus.test"}, "Search all sites", "./?q=wombat&match=all"),
        (
            {"q": "wombat lang:ru"},
            "Search in any language, date and file type",
            "./?q=wombat&match=all",
        ),
        (
            {"q": '"deep digs"'},
            "Search for the words in any order and form",
            "./?q=deep+digs&match=all",
        ),
        ({"q": "wombbat"}, "wombat", "./?q=wombat&match=all"),
        ({"q": "wombat", "section": "Ehitus"}, "Search all sections", "./?q=wombat&match=all"),
        ({"q": "wombat -digs"}, "Search without leaving anything out", "./?q=wombat&match=all"),
        (
            {"q": "wombat lang:ru site:katus.test"},
            "Search for just the words, everywhere",
            "./?q=wombat&match=all",
        ),
    ],
)
def test_an_empty_page_offers_a_wider_search(site, parameters, offer, leads_to):
    answer = site.get("/", **parameters, match="all")
    assert "Nothing was found" in answer.text
    assert links(answer)[offer] == leads_to


@pytest.mark.parametrize("match", ["", "all", "any"])
@pytest.mark.parametrize("section", ["", "Uudised"])
@pytest.mark.parametrize(
    "query",
    ["zzzzqq qqzzzz", "zzzzqq site:katus.test", "wombat lang:ru site:katus.test", '"deep zzzzqq"'],
)
def test_every_search_that_an_empty_page_offers_finds_something(site, query, section, match):
    answer = site.get("/", q=query, section=section, match=match)
    assert "Nothing was found" in answer.text
    for link in select(answer, 'main a[href^="./?"]'):
        assert select(follow(site, link.attrs["href"]), ".result"), link.text


def test_an_empty_catalogue_is_not_offered(site, new_site):
    assert "Browse the catalogue" in links(site.get("/", q="zzzzqq"))
    assert "Browse the catalogue" not in links(new_site.get("/", q="zzzzqq"))


@pytest.mark.parametrize("query", ["katus", "ktaus", "katus OR library", "allintitle: katus"])
def test_each_facet_narrows_to_its_count_and_can_be_undone(site, query):
    answer = site.get("/", q=query)
    offered = select(answer, ".facets a")
    assert offered
    for link in offered:
        narrowed = follow(site, link.attrs["href"])
        assert total(narrowed) == int(link.select_one("span").text) < total(answer)
        (chosen,) = select(narrowed, ".chosen a")
        assert link.select_one("bdi").text in chosen.text
        assert total(follow(site, chosen.attrs["href"])) == total(answer)


@pytest.mark.parametrize(
    ("facet", "parameters"),
    [("section", {"q": "katus", "section": "Uudised"}), ("site", {"q": "katus site:katus.test"})],
)
def test_a_facets_other_choices_stay_after_one_is_made(site, facet, parameters):
    offered = select(site.get("/", **parameters), f"[aria-labelledby=facet-{facet}] a")
    assert offered
    for link in offered:
        other = follow(site, link.attrs["href"])
        assert total(other) == int(link.select_one("span").text)
        assert text(other, ".chosen b") == link.select_one("bdi").text


def test_www_can_be_chosen_alone_and_code_stays_code_and_a_server_has_its_count(new_site):
    index, pages = new_site.connections.index, {}
    for number, host in enumerate(["www.uni.test"] * 2 + ["news.uni.test"] * 3):
        for words in ("Say IS NOT NULL here.", "This is prose."):
            url = f"http://{host}/{number}/{len(words)}"
            pages[urls.page_id(url)] = Document(url, Content(url, main_text=words), size=9)
    index.ensure()
    index.write(pages, 1)
    index.replace_catalogue([Entry("http://www.uni.test/gone", "Gone")])
    index.refresh()
    offered = links(new_site.get("/", q="IS NOT NULL"))
    assert total(follow(new_site, offered["www.uni.test 2"])) == 2
    assert total(follow(new_site, offered["news.uni.test 3"])) == 3
    servers = new_site.get("/servers", q="www")
    assert text(servers, "tbody .number") == "4"
    assert total(follow(new_site, links(servers)["www.uni.test"])) == 4


def test_a_facet_that_all_matches_share_is_not_shown(site):
    assert text(site.get("/", q="katus site:katus.test"), ".facets h2") == "Site File type"


def test_undoing_a_filter_keeps_the_visitors_own_words(site):
    answer = site.get("/", q="IS NOT NULL site:code.test")
    assert select(answer, ".chosen a")[0].attrs["href"] == "./?q=IS+NOT+NULL"


def test_a_duplicate_is_said_to_be_left_out_and_can_be_shown(site):
    answer = site.get("/", q="torm")
    assert text(answer, ".left-out") == "1 duplicate of a result is left out. Show them all"
    everything = follow(site, links(answer)["Show them all"])
    assert len(select(everything, ".result")) == total(everything) == 2
    assert not select(everything, ".left-out")


def test_what_the_limit_per_site_left_out_can_be_shown(site):
    assert "same sites" not in site.get("/", q="katus", size=100).text
    answer = site.get("/", q="katus", size=100, match="all")
    assert "same sites" in text(answer, ".left-out")
    everything = follow(site, links(answer)["Show them all"])
    assert len(select(everything, ".result")) == total(everything)


def test_the_date_shown_is_the_pages_own_and_the_newest_can_come_first(site):
    newest = follow(site, links(site.get("/", q='"opening hours"'))["Newest"])
    assert text(newest, ".result time") == "Nov 3, 2025 Mar 12, 2019"


def test_a_pinned_page_comes_first_and_says_so(site):
    answer = site.get("/", q="fees")
    assert text(answer, "#result-1 h2") == "Pinned What things cost"
    assert len(select(answer, ".pinned")) == 1


def test_a_total_that_is_a_lower_bound_says_so(site, monkeypatch):
    answer_with(monkeypatch, total_is_exact=False)
    assert text(site.get("/", q="torm"), ".summary p").startswith("Over 2 results")
    assert "+" not in text(site.get("/", q="katus"), ".facets")
    monkeypatch.setattr(results_page, "MAX_AGGREGATED", 10)
    assert all(each.text.endswith("+") for each in select(site.get("/", q="katus"), ".facets a"))


@pytest.mark.parametrize("query", ["torm", "zzzzqq"])
@pytest.mark.parametrize(("language", "said"), [("en", "Out of time."), ("et", "aeg sai otsa")])
def test_a_search_that_was_cut_short_says_so(site, monkeypatch, query, language, said):
    answer_with(monkeypatch, **CUT_SHORT)
    answer = site.get("/", q=query, hl=language)
    assert said in text(answer, "[role=alert]")
    assert not select(answer, "#results > h2")  # which would say that nothing was found


def test_a_result_lists_its_other_editions_and_a_pin_shows_its_own_words(new_site):
    write_editions(new_site.connections.index)
    answer = new_site.set(search={"pins": [PIN]}).get("/", q="zoology")
    assert text(answer, "#result-1 :is(h2, .snippet)") == f"Pinned {PIN['title']} {PIN['text']}"
    assert len(select(answer, ".result")) == 2
    assert text(answer, "#result-2 .editions") == "Other editions: 2025-26 2024-25"
    assert text(answer, ".left-out").startswith("2 other editions or duplicates")
    assert links(answer)["2024-25"] == "http://courses.test/2024-25/zoology"


@pytest.mark.parametrize(
    ("headers", "language"),
    [
        ({}, None),
        ({"Accept-Language": "de-AT, en;q=0.8"}, "de"),
        ({"Accept-Language": "english, *"}, None),
        ({"Accept-Language": "de", "Cookie": "hl=et"}, "et"),
    ],
)
def test_the_visitors_language_is_handed_to_the_search(site, monkeypatch, headers, language):
    search, asked = searcher.search, []
    monkeypatch.setattr(
        searcher,
        "search",
        lambda *given, **named: asked.append(given[1]) or search(*given, **named),
    )
    site.get("/", headers, q="katus")
    assert asked[0].prefer_language == language


def test_a_result_links_to_the_part_that_answers(site):
    answer = site.get("/", q="how can I renew my books?")
    assert links(answer)["How do I renew a book?"] == "http://library.test/faq#renew"
    assert text(answer, "#result-1 .snippet").startswith("Sign in with your card number")
