"""Pins, synonyms and marked queries either work, or say why not."""

import pytest

from otsing.admin import right_pages, settings, trial_search
from otsing.analytics.recorder import Recorder, Search
from otsing.evaluation import judged_queries
from otsing.model import urls
from otsing.model.settings import Pin, Settings
from otsing_local.installation import LocalInstallation
from tests.support import small_site

SITE = "http://a.test"
PAGES = {
    f"{SITE}/roofs": ("Roofs", "A tin roof is light. Roofs of tin last."),
    f"{SITE}/walls/": ("Walls", "A wall holds up the roof."),
    f"{SITE}/gates": ("Gates", "An iron gate in the garden."),
}
ABSENT = [(f"{SITE}/old", 301, f"{SITE}/gates"), (f"{SITE}/dead", 404, "")]


@pytest.fixture(scope="module", autouse=True)
def crawled(installation):
    small_site.store(installation, PAGES, ABSENT)


@pytest.fixture(autouse=True)
def unpinned(installation):
    settings.edit(installation, {"search.pins": []}, "a test")


def found(installation, query):
    return [result.url for result in trial_search.search(installation, query, 10).results]


def screen(user, query):
    return user.get("/searches/query", query_string={"q": query})


@pytest.mark.parametrize(("typed", "page"), [("/old", "/gates"), ("/walls", "/walls/")])
def test_a_pin_follows_a_redirect_or_another_spelling(user, installation, typed, page):
    user.press(screen(user, '"zzyzx"'), "Pin page", {"url": SITE + typed})
    assert found(installation, '"zzyzx"') == [SITE + page]


@pytest.mark.parametrize(
    ("query", "url", "reason"),
    [
        ("zzyzx", "/dead", "HTTP 404"),
        ("zzyzx", "/unknown", "does not know that page"),
        ("zzyzx", "/", "has not fetched it yet"),
        ("zzyzx site:a.test", "/gates", "a filter or an operator"),
    ],
)
def test_a_pin_that_would_show_nothing_is_refused(user, installation, query, url, reason):
    assert reason in user.press(screen(user, query), "Pin page", {"url": SITE + url}).text
    assert settings.saved(installation).search.pins == ()


def test_a_files_pin_that_shows_nothing_is_named(user, installation):
    file = Settings(search={"pins": [{"queries": ["fees"], "url": f"{SITE}/dead"}]})
    settings.apply_file(LocalInstallation(installation.folder, file, print), whole=True)
    [notice] = right_pages.notices(installation)
    assert "/dead for “fees” shows nothing" in notice and "HTTP 404" in notice
    assert "shows nothing" in user.get("/").text and "shows nothing" in user.get("/pins").text


def test_a_pin_has_its_own_title_and_text_and_is_edited_in_place(user, installation):
    typed = {"queries": "help\r\nsupport", "url": "desk.test", "title": "Desk", "contains": "on"}
    user.press(user.get("/pins/pin"), "Save", typed)
    pin = Pin(queries=["help", "support"], url="https://desk.test/", title="Desk", contains=True)
    assert settings.saved(installation).search.pins == (pin,)
    user.press(user.get("/settings/search"), "Save", {"search.weights": "/old/ = 0.2"})
    form = user.get("/pins/pin", query_string={"item": pin.model_dump_json()})
    user.press(form, "Save", {"text": "Ask us"})
    search = settings.saved(installation).search
    assert search.pins == (pin.model_copy(update={"text": "Ask us"}),)
    assert search.weights[0].factor == 0.2


@pytest.mark.parametrize("query", ['"tin top"', "top -flat", "intitle:top"])
def test_a_synonym_that_would_do_nothing_is_refused(user, installation, query):
    told = user.press(screen(user, query), "Add synonym", {"synonym": "roof"}).text
    assert "Synonyms are for plain words" in told
    assert settings.saved(installation).search.synonyms == ()


def test_an_origin_is_kept_as_a_browser_sends_it(user, installation):
    user.post("/settings/site", {"site.cors_origins": "HTTPS://Uni.test:443/search/"})
    assert settings.saved(installation).site.cors_origins == ("https://uni.test",)


def test_a_marked_query_that_falls_is_named_until_that_is_accepted(user, installation, tmp_path):
    assert "Its place now: <strong>1" in user.press(screen(user, "roofs"), "Mark as right").text
    assert "fell" not in user.get("/").text
    fall = "The right page fell for “roofs” from 1 to 2."
    assert fall in user.press(screen(user, "roofs"), "Pin page", {"url": f"{SITE}/gates"}).text
    assert fall in user.get("/").text and right_pages.notices(installation) == [fall]
    user.press(screen(user, "Roofs"), "Accept")
    assert "fell" not in user.get("/").text

    (tmp_path / "marked.csv").write_bytes(user.get("/searches/right-pages.csv").data)
    assert judged_queries.read(tmp_path / "marked.csv").right_pages == {"roofs": [f"{SITE}/roofs"]}
    user.press(screen(user, "roofs"), "Unmark")
    assert right_pages.marked(installation) == []


def test_the_page_that_searches_opened_is_shown_and_only_empty_ones_found_nothing(
    user, installation
):
    connections = installation.connections()
    recorder = Recorder(connections.search_log, connections.clock)
    recorder.searched(Search("1", "masonry", 2))
    recorder.opened("1", 2, urls.page_id(f"{SITE}/walls/"))
    recorder.searched(Search("2", "rofs", 1, failed=True, auto="corrected", searched_for="roofs"))
    recorder.searched(Search("3", "moon", 0, failed=True))
    assert "1 search found nothing" in user.get("/").text
    for page in (user.get("/searches"), screen(user, "masonry")):
        assert f">{SITE}/walls/</a>" in page.text


def test_a_block_counts_its_pages_and_has_one_row_and_one_undo(user):
    page = user.press(user.get("/page"), "Block and erase", {"target": "https://www.a.test/gates"})
    assert "Blocked 1 page" in page.text and page.text.count("/page/unblock") == 1
    assert "Nothing is blocked" in user.press(page, "Unblock").text
