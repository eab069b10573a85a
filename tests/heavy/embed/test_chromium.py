"""The search box in Chromium, on another origin and under a strict policy."""

import re
import threading
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from otsing.access import tokens
from otsing.admin.look import store_files
from otsing.analytics import reports
from otsing.index.document import Document
from otsing.model import urls
from otsing.model.document import Content
from tests.heavy.embed.firefox import until
from tests.support.chromium import PHONE
from tests.web.answers import CUT_SHORT, answer_with, write_editions
from tests.web.odd_web import MARKUP

DARK = "body { background: #111; color: #eee }"


def box(page):
    return page.get_by_role("searchbox")


def titles(page):
    return page.locator("[part=title]")


def stay(page):
    """The results' sites exist only for the robot."""
    page.evaluate("addEventListener('click', (event) => event.preventDefault())")


def searched(service):
    asked = (event for event in service.requests if event["path"] == "/api/search")
    return [event["queryStringParameters"]["q"] for event in asked]


def test_typing_asks_once_at_a_pause_and_counts_only_what_was_meant(visit, service):
    page = visit(service.host_page())
    page.clock.install()
    page.clock.pause_at(time.time() + 3600)
    for piece, shown in [("katu", "Katus – kõik"), ("s tor", "Torm viis")]:
        for letter in piece:
            box(page).press(letter)
            page.clock.run_for(50)
        page.clock.run_for(50)
        expect(page.get_by_role("search")).to_contain_text(shown)
        expect(page.locator(".busy")).to_have_count(0)
    expect(page.get_by_role("group", name="Suggestions")).to_contain_text("katus torm")
    asked = [event["path"] for event in service.requests if event["path"].startswith("/api/")]
    assert (asked, searched(service)) == (["/api/search"] * 2, ["katu", "katus tor"])
    assert service.report(reports.searches) == []

    page.clock.run_for(3000)
    box(page).press("Enter")
    stay(page)
    titles(page).first.click()
    service.has_counted("katus tor", 1, titles(page).first.get_attribute("href"))


def test_filters_and_pages_are_in_the_address_and_back_undoes_each(visit, service):
    page = visit(service.host_page('size="5"') + "?own=1#top")
    box(page).press_sequentially("katus")
    page.get_by_label("Site").select_option("katus.test")
    expect(page.locator("[part=address]")).to_have_text([re.compile("^katus.test")] * 5)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("navigation")).to_contain_text("Page 2")
    expect(titles(page).first).to_be_focused()
    assert page.url.endswith("?own=1&q=katus&q_site=katus.test&q_page=2#top")
    stay(page)
    page.keyboard.press("Enter")
    service.has_counted("katus", 6, titles(page).first.get_attribute("href"))
    expect(titles(visit(page.url))).to_have_text(titles(page).all_inner_texts())

    page.go_back()
    expect(page.get_by_role("navigation")).to_contain_text("Page 1")
    page.go_back()
    expect(page.get_by_label("Site")).to_have_value("")
    page.go_back()
    expect(box(page)).to_have_value("")
    expect(titles(page)).to_have_count(0)
    assert page.url.endswith("/?own=1#top")


@pytest.mark.parametrize("mode", ["inline", "dialog"])
def test_back_from_a_result_returns_to_the_same_place(visit, service, mode):
    page = visit(service.host_page(f'mode="{mode}" size="30"') + "?q=katus&q_site=katus.test")
    page.route("http://katus.test/**", lambda route: route.fulfill(body="A result"))
    result = titles(page).nth(22)
    result.evaluate("(link) => link.scrollIntoView({ block: 'center' })")
    page.wait_for_timeout(300)  # the dialog rises into place
    height = result.bounding_box()["y"]
    result.click()
    expect(page.get_by_text("A result")).to_be_visible()
    page.go_back()
    expect(result).to_be_focused()
    until(lambda: abs(result.bounding_box()["y"] - height) < 10)


@pytest.mark.parametrize(
    ("stale", "left"),
    [
        ("q_site=katus.test&q_page=99", "&q_site=katus.test&q_page=2"),
        ("q_page=99999", ""),
        ("q_section=Gone", ""),
        ("q_sort=colour", ""),
    ],
)
def test_an_address_that_is_out_of_date_still_gives_results(visit, service, stale, left):
    page = visit(service.host_page('size="20"') + f"?q=katus&{stale}")
    expect(titles(page).first).to_be_visible()
    assert page.url.endswith(f"/?q=katus{left}")


def test_another_language_is_loaded_once_and_english_stands_in_for_it(visit, service):
    def texts_asked_for():
        return [event["path"] for event in service.requests if "texts" in event["path"]]

    page = visit(service.host_page() + "?q=fees")
    expect(page.get_by_role("status")).to_have_text("2 results")
    assert texts_asked_for() == []
    page.locator("otsing-search").evaluate("(box) => { box.lang = 'et'; box.open() }")
    expect(page.get_by_role("status")).to_have_text("2 tulemust")
    assert texts_asked_for() == ["/widget/texts/et.json"]

    down = {"statusCode": 502, "multiValueHeaders": {}, "body": ""}
    service.intercept = lambda event: "texts" in event["path"] and down
    page = visit(service.host_page(lang="id") + "?q=fees")
    expect(page.get_by_role("status")).to_have_text("2 results")


def test_the_first_search_does_not_wait_for_the_texts(visit, service):
    searched = threading.Event()

    def texts_wait_for_a_search(event):
        if event["path"].endswith("api/search"):
            searched.set()
        if "texts" in event["path"]:
            searched.wait(10)  # by when the box has made do with English

    service.intercept = texts_wait_for_a_search
    page = visit(service.host_page(lang="ru") + "?q=fees")
    expect(page.get_by_role("status")).to_have_text("2 результата")
    asked = [event["queryStringParameters"] or {} for event in service.requests]
    assert len([each for each in asked if each.get("record") == "false"]) == 1


def test_the_box_takes_the_owners_texts_and_languages(visit, service, tmp_path):
    (tmp_path / "en.toml").write_text(
        'results.total = { one = "A hit", other = "<b>{n}</b> hits" }'
    )
    (tmp_path / "he.toml").write_text('box.search = "חיפוש"')
    texts = {code: str(tmp_path / f"{code}.toml") for code in ("en", "he")}
    own = service.settings.site.model_copy(update={"texts": texts})
    service.settings = service.settings.model_copy(update={"site": own})
    store_files(service.connections, service.settings)

    page = visit(service.host_page() + "?q=fees")
    expect(page.get_by_role("status")).to_have_text("<b>2</b> hits")
    page = visit(service.host_page(lang="he-IL") + "?q=fees")
    expect(page.get_by_role("status")).to_contain_text("<b>2</b> hits")
    expect(page.get_by_role("search", name="חיפוש")).to_have_css("direction", "rtl")


def test_the_host_can_give_texts_of_its_own(browser, service):
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script("HTMLElement.prototype.texts = { total: ['Yksi', '{n} tulosta'] }")
        page.goto(service.host_page(lang="fi") + "?q=fees")
        expect(page.get_by_role("status")).to_have_text("2 tulosta")


def test_a_visit_during_an_outage_gets_the_plain_form(visit, service):
    service.intercept = lambda event: {"statusCode": 502, "multiValueHeaders": {}, "body": ""}
    page = visit(service.host_page())
    expect(box(page)).to_be_visible()
    expect(page.get_by_role("button", name="Search")).to_be_visible()


def test_a_correction_can_be_undone_and_a_suggestion_taken(visit, service):
    page = visit(service.host_page() + "?q=šokloaad")
    expect(page.get_by_role("status")).to_contain_text("Showing results for “šokolaad”")
    page.get_by_role("button", name="Search instead for “šokloaad”").click()
    expect(page.get_by_role("status")).to_have_text("No results for “šokloaad”")
    box(page).fill("kat")
    page.get_by_role("group", name="Suggestions").get_by_text("kate", exact=True).click()
    expect(box(page)).to_have_value("kate")
    expect(box(page)).to_be_focused()


def test_an_answer_that_comes_late_is_dropped(visit, service):
    release = threading.Event()

    def hold(event):
        if (event["queryStringParameters"] or {}).get("q") == "katus":
            release.wait(60)

    service.intercept = hold
    page = visit(service.host_page())
    # Without its signal a request cannot be aborted, so the late answer does arrive.
    page.evaluate("() => { const real = fetch; window.fetch = (address) => real(address) }")
    box(page).fill("katus")
    until(lambda: "katus" in searched(service))
    box(page).fill("fees")
    expect(titles(page).first).to_have_text("What things cost")
    with page.expect_request_finished(lambda request: "search?q=katus" in request.url):
        release.set()
    page.wait_for_timeout(500)
    expect(titles(page).first).to_have_text("What things cost")


def test_the_dialog_by_keyboard(visit, service):
    page = visit(service.host_page('mode="dialog" section="Uudised"'))
    page.get_by_role("button", name="Search").focus()
    page.keyboard.press("Control+k")
    page.keyboard.type("katus")
    expect(titles(page).first).to_contain_text("Torm")
    expect(page.get_by_label("Section")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    expect(titles(page).first).to_be_focused()
    page.keyboard.type("e")
    expect(box(page)).to_have_value("katuse")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("button", name="Search")).to_be_focused()
    assert "?" not in page.url


def test_it_says_when_the_origin_is_not_allowed_or_the_service_is_down(visit, service):
    service.allow("https://other.test")
    page = visit(service.host_page() + "?q=fees")
    expect(page.get_by_role("status")).to_contain_text(f"http://{service.host.address} to cors_")

    service.allow("*")
    service.intercept = lambda event: {"statusCode": 502, "multiValueHeaders": {}, "body": ""}
    box(page).press("Enter")
    expect(page.get_by_role("status")).to_have_text("Search is unavailable just now")
    service.intercept = lambda event: None
    page.get_by_role("button", name="Try again").click()
    expect(titles(page).first).to_have_text("What things cost")


def test_results_that_the_limit_per_site_leaves_out_can_be_shown(visit, service):
    page = visit(service.host_page('size="100"') + "?q=katus&q_match=all")
    of_one_site = page.locator("[part=address]", has_text=re.compile("^katus.test"))
    show_all = page.get_by_role("button", name="Show them all")
    expect(show_all).to_be_visible()
    assert of_one_site.count() <= 10
    show_all.click()
    expect(of_one_site.nth(20)).to_be_attached()
    expect(show_all).to_be_hidden()
    assert page.url.endswith("?q=katus&q_match=all&q_per_site=0")

    box(page).fill("plekk")
    expect(page).to_have_url(re.compile(r"\?q=plekk$"))


def test_a_token_finds_private_pages_and_its_searches_are_not_counted(visit, service):
    url, index, rows = "http://inner.test/", service.connections.index, service.connections.rows
    document = Document(url, Content("Salaries", main_text="dugong"), size=9, audience="staff")
    index.write({urls.page_id(url): document}, 1)
    index.refresh()
    good, old = (tokens.issue(rows, ["staff"], time.time() - age, 900)[0] for age in (0, 9000))
    page = visit(service.host_page(f'token="{good}"') + "?q=dugong")
    expect(titles(page)).to_have_text(["Salaries"])
    for token, said in [(old, "has expired"), ("", "No results")]:
        page.locator("otsing-search").evaluate("(box, x) => box.setAttribute('token', x)", token)
        expect(page.get_by_role("status")).to_contain_text(said)
    assert service.report(reports.searches) == []


def test_another_section_can_be_chosen_after_one(visit, service):
    page = visit(service.host_page() + "?q=katus")
    for section, first in [("Uudised", "Torm"), ("Ehitus", "Katus")]:
        page.get_by_label("Section").select_option(section)
        expect(titles(page).first).to_contain_text(first)


def test_a_result_lists_its_other_editions(visit, service):
    write_editions(service.connections.index)
    page = visit(service.host_page() + "?q=zoology", bypass_csp=True, **PHONE)
    expect(page.locator("[part=edition]")).to_have_text(["2025-26", "2024-25"])
    page.locator("[part=edition]").last.click(trial=True)  # the title's link does not cover it
    assert_accessible(page)


@pytest.mark.parametrize("query", ["fees", "zzqqxx"])
@pytest.mark.parametrize(("lang", "said"), [("en", "Out of time."), ("et", "aeg sai otsa")])
def test_it_says_when_a_search_was_cut_short(visit, service, monkeypatch, query, lang, said):
    answer_with(monkeypatch, **CUT_SHORT)
    page = visit(service.host_page(lang=lang) + f"?q={query}")
    expect(page.locator("[part=content]")).to_contain_text(said)


def test_a_page_s_text_stays_text(visit, service):
    page = visit(service.host_page() + "?q=quokka")
    expect(titles(page)).to_have_text([f"Title {MARKUP}"])
    expect(page.locator("[part=snippet] mark")).to_have_text(["quokka"])


def test_it_takes_the_host_s_font_language_and_theme(visit, service):
    style = """body { font-family: monospace } otsing-search { --otsing-accent: #a00000 }
        otsing-search::part(snippet) { font-style: italic }"""
    page = visit(service.host_page(lang="id-ID", style=style) + "?q=katus")
    expect(page.get_by_role("searchbox", name="Cari")).to_have_css("font-family", "monospace")
    expect(titles(page).locator("mark").first).to_have_css("color", "rgb(160, 0, 0)")
    expect(page.locator("[part=snippet]").first).to_have_css("font-style", "italic")


def test_without_scripts_the_form_leads_to_the_results_page(visit, service):
    page = visit(service.host_page(), java_script_enabled=False)
    page.get_by_label("Search").fill("fees")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="What things cost")).to_be_visible()


def test_the_results_page_counts_a_result_on_its_second_page(visit, service):
    page = visit(f"{service.url}/?q=katus+site:katus.test")
    page.goto(f"{page.url}&page=2")
    stay(page)
    page.locator("[data-result]").first.click()
    opened = page.locator("[data-result]").first.get_attribute("href")
    service.has_counted("katus site:katus.test", 21, opened)


@pytest.mark.parametrize(
    ("attributes", "style", "options"),
    [("", "", PHONE), ("", DARK, {}), ('mode="dialog"', "", {}), ('mode="dialog"', DARK, PHONE)],
)
def test_each_state_passes_axe_and_fits_the_screen(visit, service, attributes, style, options):
    address = service.host_page(attributes, style=style)
    page = visit(f"{address}?q=kat", bypass_csp=True, reduced_motion="reduce", **options)
    for query, said in [("kat", "results"), ("fees", "2 results"), ("zzqqxx", "No results")]:
        box(page).fill(query)
        expect(page.get_by_role("status")).to_contain_text(said)
        page.keyboard.press("ArrowDown")
        assert_accessible(page)


@pytest.mark.parametrize("style", ["", DARK])
def test_results_stay_readable_while_the_next_ones_are_awaited(visit, service, style):
    address = service.host_page(style=style)
    page = visit(f"{address}?q=fees", bypass_csp=True, reduced_motion="reduce")
    expect(titles(page)).to_have_count(2)
    page.route("**/api/search*", lambda route: None)  # never answered
    box(page).fill("katus")
    expect(page.locator(".busy")).to_have_count(1)
    assert_accessible(page)


def test_the_page_of_its_own(visit, service):
    page = visit(f"{service.url}/widget?q=katus", bypass_csp=True, **PHONE)
    expect(titles(page)).to_have_count(5 + 3 + 2)  # with the finder's classes, and the events
    assert_accessible(page)


def assert_accessible(page):
    results = Axe().run(page, options={"rules": {"target-size": {"enabled": True}}})
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
