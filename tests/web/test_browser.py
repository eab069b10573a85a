"""The site in a real Chromium, under a stage prefix."""

import re
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from otsing.model import urls
from otsing.model.page import Page
from tests.support.chromium import PHONE
from tests.support.stored import store
from tests.support.web import Reply, Web
from tests.web.odd_web import ENTRY, MARKUP, MARKUP_URL

PAGES = [
    "",
    "?q=katus",
    "?q=katus+site:katus.test&size=2&page=5&explain=true",
    "?q=wombbat+site:katus.test",
    "?q=-katus",
    "?q=katus+lang:et&section=Ehitus&match=any&sort=date",
    "?q=how+do+I+renew+a+wombat+book",
    "?q=fees",
    "?filter=type:Course%0Aprice:..99",
    "?q=zzzzqq&section=Ehitus",
    "advanced?all=katus",
    "help",
    "robot",
    "catalogue?category=Ehitus",
    "catalogue?category=Ehitus/Katused",
    "servers?size=5&after=b",
    "cache?url=http://katus.test/&q=katus",
    "nothing/here",
]


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def addresses(page):
    return page.locator(".result .address").all_inner_texts()


def test_searching_by_keyboard_alone(open_page):
    page = open_page()
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("plekk katus")
    page.keyboard.press("Enter")
    expect(page).to_have_title("plekk katus – Otsing")
    expect(page.locator(".result").first).to_contain_text("Plekk katus")


def test_suggestions_wait_for_a_pause_and_are_chosen_by_arrow_keys(open_page):
    page, asked = open_page(), []
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.on("request", lambda sent: "suggest" in sent.url and asked.append(sent.url))
    page.get_by_role("combobox").press_sequentially("womb")
    page.clock.run_for(100)
    expect(page.get_by_role("option", name="wombat", exact=True)).to_be_visible()
    assert [url.partition("?")[2] for url in asked] == ["q=womb"]
    first = page.get_by_role("option").first.inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"{first} – Otsing")


def test_suggestions_keep_to_the_chosen_section(open_page):
    page = open_page("?q=katus&section=Uudised")
    page.get_by_role("combobox").fill("torm")
    expect(page.get_by_role("option").first).to_be_visible()
    with page.expect_response(lambda reply: "suggest?q=womb" in reply.url):
        page.get_by_role("combobox").fill("womb")
    expect(page.get_by_role("option")).to_have_count(0)


def test_searching_by_the_on_screen_keys_alone(open_page):
    page = open_page(**PHONE)
    page.get_by_role("button", name="On-screen keyboard").tap()
    keys = page.get_by_role("group", name="On-screen keyboard")
    for key in [
        *("õ", "u", "n", "š", "Backspace", "Space"),
        *("Capital letters", "O", "Capital letters", "R", "Space"),
        *"žürii",
        "Search",
    ]:
        keys.get_by_role("button", name=key, exact=True).tap()
    expect(page).to_have_title("õun OR žürii – Otsing")
    assert "http://old.test/" in addresses(page)


def test_the_advanced_form_shows_its_query_and_runs_it_without_scripts(open_page):
    page = open_page("advanced", java_script_enabled=False)
    page.get_by_label("This exact phrase").fill("plekk katus")
    page.get_by_label("None of these words").fill("muru")
    page.get_by_label("Site or domain").fill("katus.test")
    page.get_by_role("combobox", name="Language").select_option(label="Estonian")
    page.get_by_role("button", name="Show the query").click()
    query = '"plekk katus" -muru site:katus.test lang:et'
    expect(page.locator(".built code")).to_have_text(query)
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_label("Words to search for")).to_have_value(query)
    expect(page.locator(".result").first).to_contain_text("katus.test/plekk-katus")


def test_more_from_this_site_and_turning_pages_without_scripts(open_page):
    page = open_page("?q=katus&per_site=2", java_script_enabled=False)
    assert sum("//katus.test/" in address for address in addresses(page)) == 2
    follow(page, "More from this site")
    first = addresses(page)
    follow(page, "Next")
    second = addresses(page)
    assert len(first) == 20 and second and not set(first) & set(second)
    assert all("//katus.test/" in address for address in first + second)
    follow(page, "Previous")
    assert addresses(page) == first


def test_the_ranking_model_is_chosen_and_kept_for_the_next_search(open_page):
    page = open_page("?q=katus")
    expect(page.get_by_role("link", name="Boolean")).to_be_hidden()
    page.get_by_text("Ranking: Best").click()
    follow(page, "Boolean")
    page.get_by_role("combobox").fill("plekk")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"q=plekk&model=boolean$"))


def test_a_long_copy_opens_with_its_marked_word_in_sight(open_page, site):
    filler = "<p>Some other words." * 300
    body = f"{filler}<details><summary>More</summary>Two ponies</details>{filler}".encode()
    store(site.connections, Page("http://long.test/", body, {"content-type": "text/html"}))
    page = open_page("cache?url=long.test&q=pony#match")
    mark, bar = (page.locator(selector) for selector in ("#match", ".copy-tools"))
    expect(mark).to_be_in_viewport()
    expect(bar).to_be_in_viewport()
    assert mark.bounding_box()["y"] > bar.bounding_box()["height"]
    site.connections.pages.delete(Page("http://long.test/", b"").id)


def test_the_mode_the_section_and_the_order_are_shown_and_kept_without_scripts(open_page):
    page = open_page("?q=katus+wombat&match=all", java_script_enabled=False)
    follow(page, "Search for any of the words")
    follow(page, "Uudised")
    follow(page, "Newest")
    before = addresses(page)
    page.get_by_role("button", name="Search", exact=True).click()
    expect(page).to_have_url(re.compile(r"&match=any&section=Uudised&sort=date$"))
    assert addresses(page) == before
    expect(page.get_by_role("list", name="Chosen")).to_contain_text("Words: any of them")
    follow(page, "Remove Section: Uudised")
    assert len(addresses(page)) > len(before)


def test_a_range_is_chosen_and_kept_for_the_next_search_without_scripts(open_page):
    page = open_page("?filter=type:Course&filter=level:Beginner", java_script_enabled=False)
    page.get_by_label("Price, €, up to").fill("30")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".result h2")).to_have_text(["Chess class"])
    page.get_by_label("Words to search for").fill("class")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator(".result h2")).to_have_text(["Chess class"])


def test_the_skip_link_passes_over_the_facets(open_page):
    page = open_page("?q=katus")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#result-1 h2 a")).to_be_focused()


def test_browsing_the_catalogue(open_page):
    page = open_page()
    follow(page, "Ehitus 3")
    follow(page, "Katused 2")
    assert addresses(page) == ["http://katus.test/", "http://plekk.test/"]
    follow(page, "Ehitus")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ehitus")


def test_the_browsers_language_is_used_until_another_is_chosen(open_page):
    page = open_page("?q=katus", locale="et-EE")
    expect(page.locator(".summary")).to_contain_text("tulemust")
    follow(page, "Bahasa Indonesia")
    expect(page.locator(".summary")).to_contain_text("hasil")
    follow(page, "Bantuan")
    expect(page).to_have_title("Cara mencari – Otsing")


@pytest.mark.parametrize(
    "bypass_csp", [False, True], ids=["sanitiser and policy", "sanitiser alone"]
)
def test_a_copy_opens_after_its_server_has_gone_and_nothing_in_it_runs(
    open_page, third_party, bypass_csp
):
    page = open_page("?q=wombat", bypass_csp=bypass_csp)
    follow(page, "Cached copy")
    expect(page.get_by_role("banner")).to_contain_text("Cached copy of http://lively.test/")
    expect(page.get_by_role("article")).to_contain_text("A wombat digs deep.")
    expect(page.locator("form, input, script, iframe, [style], [http-equiv]")).to_have_count(0)
    assert third_party.log == []


def test_the_copys_policy_alone_stops_what_a_sanitiser_might_miss(browser, site, third_party):
    headers = site.get("/cache", url="http://lively.test/").headers
    source = site.connections.pages.get(urls.page_id("http://lively.test/")).body
    with Web() as web, browser.new_page() as page:
        web[f"http://{web.address}/"] = Reply(
            re.sub(rb"<(link|iframe)", b"<x", source), 200, headers
        )
        page.goto(f"http://{web.address}/")
        expect(page.get_by_role("heading")).to_have_text("Wombats")
        page.get_by_role("button").click(no_wait_after=True)
        assert page.url == f"http://{web.address}/"
    assert third_party.log == []


@pytest.mark.parametrize(
    ("address", "texts"),
    [
        ("?q=quokka", [f"Title {MARKUP}", f"quokka {MARKUP}", ENTRY.title, ENTRY.description]),
        ("?q=quokka&explain=true", ['markup.test/"><img src=x onerror=alert(1)>', ENTRY.category]),
        ("?" + urlencode({"q": MARKUP}), [f"Results for {MARKUP}"]),
        ("", [ENTRY.category]),
        ("catalogue?" + urlencode({"category": ENTRY.category}), [ENTRY.title, ENTRY.description]),
        ("cache?" + urlencode({"url": MARKUP_URL, "q": MARKUP}), [f"quokka {MARKUP}"]),
        ("cache?url=markup.test", [f"anchor {MARKUP}"]),
        ("advanced?" + urlencode({"all": f'">{MARKUP}'}), ["Your query"]),
        ("servers?" + urlencode({"q": f'">{MARKUP}'}), ["No servers"]),
    ],
)
def test_markup_from_pages_the_catalogue_and_queries_stays_text(open_page, address, texts):
    page = open_page(address, bypass_csp=True)
    for text in texts:
        expect(page.locator("main")).to_contain_text(text)
    expect(page.locator("[onerror], [onclick], body script")).to_have_count(0)


@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "locale": "id", **PHONE}],
    ids=["light desktop", "dark phone"],
)
def test_every_page_passes_axe_and_fits_the_screen(open_page, site, options):
    page = open_page(bypass_csp=True, **options)  # axe is a script, and copies allow none
    for address in PAGES:
        page.goto(f"{site.url}/{address}")
        if address in ("", "advanced?all=katus"):
            page.locator("[aria-controls=keyboard]").click()
        if not address:
            page.get_by_role("combobox").fill("kat")
            expect(page.get_by_role("listbox")).to_be_visible()
        results = Axe().run(page)
        assert not results.violations_count, f"{address}: {results.generate_report()}"
        assert page.evaluate("document.body.scrollWidth") <= page.viewport_size["width"], address
