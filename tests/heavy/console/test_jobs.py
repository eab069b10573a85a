"""Each job of the console in a real browser, judged by what the public site then finds."""

from pathlib import Path

from playwright.sync_api import expect

from tests.heavy.console.campus import MARKUP, SITE
from tests.support import web as markup
from tests.support.command import wait_until


def follow(page, *names):
    for name in names:
        with page.expect_navigation():
            page.get_by_role("link", name=name).first.click()


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def enter(page, label, text):
    with page.expect_navigation():
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")


def shows(page, text):
    expect(page.locator("main")).to_contain_text(text)


def test_the_overview_puts_trouble_first_and_pauses(page, otsing):
    expect(page.locator("h2").first).to_have_text("Needs attention")
    shows(page, "2 URLs are broken")
    expect(page.locator(".plot svg")).to_have_count(4)
    press(page, "Pause the crawl")
    assert "paused" in otsing.status()["rest"]
    press(page, "Resume the crawl")
    assert otsing.status()["rest"] is None
    page.get_by_role("link", name="Log", exact=True).click()
    expect(page.get_by_role("row", name="Paused the crawl")).to_contain_text("editor")


def test_a_hosts_broken_links_name_the_page_and_the_words_to_mend(page):
    follow(page, "Sites", "Drop", "Keep it")
    page.get_by_role("link", name="uni.test", exact=True).click()
    expect(page.get_by_role("row", name="HTTP 404")).to_contain_text("2")
    follow(page, "Broken links")
    expect(page.get_by_role("row", name="/timetable")).to_contain_text(f"{SITE}/ “Timetable”")
    shows(page, MARKUP)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert f"{SITE}/timetable,HTTP 404,{SITE}/,Timetable" in Path(download.value.path()).read_text()


def test_adding_and_dropping_a_seed(page, search):
    follow(page, "Sites")
    enter(page, "An address to start from", "no such thing")
    expect(page.get_by_role("alert")).to_contain_text("is not a domain name")
    enter(page, "An address to start from", "museum.test")
    wait_until(lambda: search("meteorites"))
    follow(page, "Drop museum.test")
    press(page, "Drop the seed")
    wait_until(lambda: not search("meteorites"))


def test_crawling_a_site_again(page, web, search):
    web[f"{SITE}/sports"] = markup.page("Sports hall", "Fencing is taught on Mondays.")
    page.goto("site?host=uni.test")
    press(page, "Crawl again now")
    wait_until(lambda: search("fencing"))


def test_excluding_a_part_shows_first_what_would_go(page, search):
    page.goto("site?host=uni.test")
    enter(page, "The part", "/news/")
    expect(page.locator(".rows li")).to_have_text([f"{SITE}/news/grant", f"{SITE}/news/spring"])
    assert search("ecologists")
    press(page, "Exclude")
    wait_until(lambda: not search("ecologists"))
    assert search("porridge")
    press(page, "Let back in")
    wait_until(lambda: search("ecologists"))


def test_a_page_is_explained_refreshed_and_blocked(page, web, search):
    follow(page, "A page")
    enter(page, "The page's address", "uni.test/library")
    for text in (
        'Indexed as "Library"',
        "1 click from the front page",
        "open until midnight",
        "Linked from 1 page",
    ):
        shows(page, text)
    web[f"{SITE}/library"] = markup.page("Library", "Manuscripts are shown on request.")
    press(page, "Refresh now")
    wait_until(lambda: search("manuscripts"))
    press(page, "Block")
    shows(page, "Not indexed: blocked")
    assert not search("manuscripts")
    press(page, "Unblock")
    wait_until(lambda: search("manuscripts"))


def test_a_failed_query_gets_a_synonym_in_two_clicks(page, search):
    assert not search("cafeteria")
    wait_until(lambda: page.goto("searches") and "cafeteria" in page.content())
    follow(page, "cafeteria")
    shows(page, "Nothing is found")
    page.get_by_label("What your pages call it").fill("canteen")
    press(page, "Add synonym")
    expect(page.locator("#found")).to_contain_text(f"{SITE}/canteen")
    wait_until(lambda: search("cafeteria"))
    follow(page, "Searches")
    expect(page.get_by_role("row", name="cafeteria").first).to_contain_text("Has a synonym")
    follow(page, "cafeteria")
    press(page, "Remove")
    shows(page, "Nothing is found")


def test_a_failed_query_gets_a_pinned_page_and_stays_text(page, search):
    query = "zzyzx <blink>"
    assert not search(query)
    wait_until(lambda: page.goto("searches") and "zzyzx" in page.content())
    follow(page, query)
    enter(page, "Or find it by other words", "tuition")
    press(page, "Pin Tuition")
    expect(page.locator("#found li").first).to_contain_text("Tuition and payments Pinned")
    expect(page.locator("blink")).to_have_count(0)
    wait_until(lambda: search(query) == [f"{SITE}/fees"])
    press(page, "Unpin")
    shows(page, "Nothing is found")


def test_keeping_the_catalogue(page, search):
    follow(page, "Catalogue", "Add an entry")
    page.get_by_label("Address").fill("not an address")
    page.get_by_label("Title").fill("Student flats")
    enter(page, "Category", "Life/Homes")
    expect(page.get_by_role("alert")).to_contain_text("not a web address")
    enter(page, "Address", f"{SITE}/dorms")
    follow(page, "Life")
    enter(page, "Its path", "Campus")
    expect(page.get_by_role("row", name="Student flats")).to_contain_text("Campus/Homes")
    follow(page, "Student flats")
    enter(page, "Title", "Student rooms")

    rows = (
        f"url;title;category\n{SITE}/dorms;Massaaž;Campus/Homes\n{SITE}/timetable;=Tunnid;Study\n"
    )
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": rows.encode("cp1257")}
    follow(page, "Import")
    page.get_by_label("File").set_input_files(file)
    press(page, "Preview")
    expect(page.get_by_role("listitem").filter(has_text="Baltic")).to_contain_text("Massaaž")
    press(page, "This one Baltic")
    expect(page.locator(".tiles dd")).to_have_text(["1", "1", "0", "0"])
    shows(page, 'from "Student rooms" to "Massaaž"')
    assert not search("massaaž")
    press(page, "Replace the catalogue")
    wait_until(lambda: search("massaaž"))

    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert "'=Tunnid" in Path(download.value.path()).read_text()
    wait_until(lambda: page.goto("catalogue/problems") and "Redirects" in page.content())
    expect(page.get_by_role("row", name="Massaaž")).to_contain_text(f"{SITE}/housing")
    expect(page.get_by_role("row", name="Tunnid")).to_contain_text("HTTP 404")
    follow(page, "Tunnid")
    page.get_by_text("Remove this entry").click()
    press(page, "Remove it")
    follow(page, "Campus")
    page.get_by_text("Remove this category").click()
    press(page, "Remove it and its 1 entry")
    shows(page, "0 entries")


def test_settings_are_validated_outlive_the_file_and_are_undone(page, otsing, web):
    follow(page, "Settings")
    enter(page, "Time-out", "500")
    expect(page.get_by_label("Time-out")).to_be_focused()
    expect(page.get_by_role("alert")).to_contain_text("120")
    enter(page, "Time-out", "45")
    shows(page, "Changed crawl.timeout")

    otsing.configure(crawl={"delay": 0, "refresh_days": 9}, connect_to=web.connect_to)
    otsing("settings", "apply")
    page.reload()
    expect(page.get_by_label("Time-out")).to_have_value("45")
    expect(page.get_by_label("Days between visits")).to_have_value("9")

    follow(page, "History")
    page.get_by_role("listitem").filter(has_text="crawl.timeout").get_by_role("button").click()
    shows(page, "Changed crawl.timeout")
    page.goto("settings")
    expect(page.get_by_label("Time-out")).to_have_value("30")
    expect(page.get_by_label("Days between visits")).to_have_value("9")


def test_a_crawl_beside_a_file_with_another_scope_keeps_the_pages_and_goes_on(otsing, web, search):
    otsing.configure(crawl={"delay": 0}, connect_to=web.connect_to, scope={"domains": ["b.test"]})
    done = otsing.run("crawl")
    assert done.returncode == 0 and "The old scope is kept" in done.stderr
    assert search("porridge")
