"""The advanced form, the on-screen keyboard and suggestions, over HTTP and in a real Chromium."""

from urllib.parse import parse_qsl, urlsplit

import pytest
import turbohtml
from playwright.sync_api import expect

from tests.support.chromium import PHONE


def tap(page, *keys):
    for key in keys:
        name = "Space" if key == " " else key
        page.locator("#keyboard").get_by_role("button", name=name, exact=True).tap()


def searched(site, /, **form):
    answer = site.get("/advanced", go="search", **form)
    return dict(parse_qsl(urlsplit(answer.headers["Location"]).query))


def test_advanced_shows_the_form_of_the_search_and_repeats_it(open_page):
    query = 'lang:et katus "plekk katus" -muru filetype:odt -site:plekk.test'
    page = open_page(f"?q={query}&model=bm25&size=5&page=2", java_script_enabled=False)
    page.get_by_role("link", name="Advanced").click()
    for label, value in {
        "All of these words": "katus",
        "This exact phrase": "plekk katus",
        "None of these words": "muru",
        "File type": "odt",
        "More, as typed": "-site:plekk.test",
    }.items():
        expect(page.get_by_label(label)).to_have_value(value)
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()
    assert dict(parse_qsl(urlsplit(page.url).query)) == {
        "q": '-site:plekk.test katus "plekk katus" -muru lang:et filetype:odt',
        "model": "bm25",
        "size": "5",
        "match": "all",
    }


@pytest.mark.parametrize(
    ("query", "box", "text"),
    [("IS NOT NULL", "phrase", "is not null"), ("wombbat", "all", "wombat")],
)
def test_advanced_starts_from_the_query_as_it_was_read(site, query, box, text):
    link = turbohtml.parse(site.get("/", q=query).text).select('a[href^="./advanced"]')[0]
    form = site.get("/advanced", **dict(parse_qsl(urlsplit(link.attrs["href"]).query)))
    assert turbohtml.parse(form.text).select(f"#{box}")[0].attrs["value"] == text


@pytest.mark.parametrize(
    ("form", "box", "hint"),
    [
        ({"none": "muru"}, "all", "Add a word"),
        ({"all": "katus", "after": "2026-03-02", "before": "2026-03-01"}, "before", "later"),
        ({"all": "katus", "after": "2026-03-01", "before": "2026-03-01"}, "before", "later"),
        ({"all": "katus", "site": "<b>.test"}, None, "needs a domain"),
        ({"all": "katus", "site": "kattus.test"}, "site", "No page of kattus.test"),
    ],
)
def test_a_form_that_can_find_nothing_gets_a_hint(site, form, box, hint):
    page = turbohtml.parse(site.get("/advanced", go="search", **form).text)
    assert hint in page.select("[role=alert]")[0].text
    assert [each.attrs["id"] for each in page.select("[aria-invalid]")] == ([box] if box else [])
    assert {name: page.select(f"#{name}")[0].attrs["value"] for name in form} == form


@pytest.mark.parametrize(
    ("form", "query"),
    [
        ({"all": "katus", "site": "www.katus.test"}, "katus site:katus.test"),
        ({"site": "katus.test,none.test"}, "site:katus.test OR site:none.test"),
        ({"none": "muru", "site": "katus.test"}, "-muru site:katus.test"),
        ({"none": "muru", "model": "boolean"}, "-muru"),
    ],
)
def test_other_forms_get_results(site, form, query):
    parameters = searched(site, **form)
    assert parameters["q"] == query
    assert site.get("/api/search", **parameters).json["total"]


@pytest.mark.parametrize(
    "form", [{"all": "wombbat"}, {"all": "kivikatus zzzzqq"}, {"phrase": "wombbat digs"}]
)
@pytest.mark.parametrize("carried", [{}, {"match": "any"}, {"model": "bm25"}])
def test_no_word_of_the_form_is_corrected_or_dropped(site, form, carried):
    assert "Nothing was found" in site.get("/", **searched(site, **form, **carried)).text


def test_the_dates_go_by_the_date_that_a_result_shows(site):
    def dates(**form):
        page = site.get("/", **searched(site, phrase="opening hours", **form))
        return [each.text for each in turbohtml.parse(page.text).select(".result time")]

    assert dates(after="2019-03-12", before="2019-03-13") == ["Mar 12, 2019"]
    assert dates(after="2019-03-13") == ["Nov 3, 2025"]


def test_the_form_works_while_the_index_is_down(site_with_index_down):
    assert site_with_index_down.get("/advanced", q="IS NOT NULL").status == 200
    assert searched(site_with_index_down, site="a.test")["q"] == "site:a.test"


def test_a_finished_word_gets_suggestions_for_the_next(open_page):
    page = open_page("")
    page.get_by_role("combobox").fill("katus ")
    first = page.get_by_role("option").first
    expect(first).to_contain_text("katus ")
    assert all(each.startswith("katus ") for each in page.get_by_role("option").all_inner_texts())
    first.click()
    expect(page.locator(".result").first).to_be_visible()


@pytest.mark.parametrize(("address", "name"), [("", "q"), ("advanced", "site")])
def test_on_a_phone_the_caret_stays_in_sight_and_shift_holds_for_one_letter(
    open_page, address, name
):
    page = open_page(address, **PHONE)
    field = page.locator(f"input[name={name}]")
    field.tap()
    page.locator("[aria-controls=keyboard]").tap()
    field.evaluate("field => field.value = 'mmmm '.repeat(8)")
    tap(page, "Capital letters", "Õ", *"un")
    expect(field).to_have_value("mmmm " * 8 + "Õun")
    hidden_right = "field => field.scrollWidth - field.clientWidth - field.scrollLeft"
    assert field.evaluate("field => field.scrollLeft") > 0
    assert field.evaluate(hidden_right) <= 1
    box, keys = field.bounding_box(), page.locator("#keyboard").bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] <= keys["y"]

    field.evaluate("field => field.setSelectionRange(1, 1)")
    tap(page, "a")
    assert field.evaluate("field => field.scrollLeft") <= 16
