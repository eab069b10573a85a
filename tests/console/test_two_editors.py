"""Nothing that a user has typed or changed is lost without a word."""

import io

import pytest

from otsing.admin import catalogue, settings, users
from otsing.console import app, sessions
from otsing.model.catalogue import Entry
from otsing_local.installation import LocalInstallation
from tests.console.visiting import NAME, PASSWORD, Visitor

ROOF = Entry("http://katus.test/", "Roofs", "Tin", "Building")


@pytest.fixture
def listed(installation):
    catalogue.replace_all(installation, [ROOF])
    return lambda: catalogue.entries(installation)


def upload(user, rows, encoding="utf-8"):
    content = f"url,title,description,category\n{rows}".encode(encoding)
    return user.post("/catalogue/import", {"file": (io.BytesIO(content), "list.csv")})


def test_undo_asks_before_it_overwrites_a_later_value(user, installation):
    first = settings.edit(installation, {"crawl.timeout": 40}, "kai")
    settings.edit(installation, {"crawl.timeout": 50}, "mai")
    question = user.post(f"/settings/undo/{first.number}")
    assert "changed since, to 50.0, and would become 30.0" in question.text
    settings.edit(installation, {"crawl.timeout": 60}, "mai")
    question = user.press(question, "Yes")
    assert "to 60.0" in question.text and settings.saved(installation).crawl.timeout == 60
    user.press(question, "Yes")
    assert settings.saved(installation).crawl.timeout == 30


def test_a_form_asks_before_it_overwrites_a_colleagues_value(user, installation):
    form = user.get("/settings/site")
    settings.edit(installation, {"site.name": "Theirs"}, "mai")
    question = user.press(form, "Save", {"site.name": "Mine"})
    assert (question.status_code, settings.saved(installation).site.name) == (409, "Theirs")
    user.press(question, "Yes")
    assert settings.saved(installation).site.name == "Mine"


def test_an_entry_keeps_a_colleagues_field_and_asks_about_one_that_both_changed(
    user, installation, listed
):
    form = user.get("/catalogue/entry", query_string={"replacing": ROOF.url})
    catalogue.save_entry(installation, Entry(ROOF.url, "Roofs", "Tiles", "Building"), ROOF)
    user.press(form, "Save", {"title": "Roofers"})
    assert listed() == [Entry(ROOF.url, "Roofers", "Tiles", "Building")]
    question = user.press(form, "Save", {"description": "Slate"})
    assert "its description to “Tiles”" in question.text and listed()[0].description == "Tiles"
    user.press(question, "Yes")
    assert listed() == [Entry(ROOF.url, "Roofers", "Slate", "Building")]
    assert user.press(form, "Remove it").status_code == 409 and listed()


def test_removing_a_category_asks_if_it_has_grown(user, installation, listed):
    screen = user.get("/catalogue", query_string={"category": "Building"})
    catalogue.save_entry(installation, Entry("sein.test", "Walls", "", "Building/Walls"))
    question = user.press(screen, "Remove it")
    assert "2 entries would go" in question.text and len(listed()) == 2
    user.press(question, "Yes")
    assert listed() == []


def test_an_import_is_previewed_anew_after_a_colleagues_change(user, installation, listed):
    preview = upload(user, "katus.test,Roofs,Tin,Building\nvendor.test/us,Our shop,,\n")
    assert "1 new host would be crawled whole" in preview.text
    assert "<li>vendor.test</li>" in preview.text
    catalogue.save_entry(installation, Entry("aed.test", "Gardens"))
    preview = user.press(preview, "Replace")
    assert "Someone has changed" in preview.text and "Gardens" in preview.text
    assert [each.title for each in listed()] == ["Roofs", "Gardens"]
    assert "redirects to: vendor.test." in user.press(preview, "Replace").text
    assert [each.title for each in listed()] == ["Roofs", "Our shop"]


def test_the_encoding_of_an_upload_is_chosen_by_its_words(user):
    choice = upload(user, "lodz.test,Łódź,,\n", "cp1250")
    assert "£ódŸ" in choice.text and "Łódź" in choice.text
    preview = user.press(choice, "Central European").text
    assert "Replace the catalogue" in preview and "Łódź" in preview and "£ódŸ" not in preview


def test_an_entry_on_a_new_host_says_that_the_host_is_crawled(user, listed):
    form = user.get("/catalogue/entry")
    told = user.press(form, "Save", {"url": "jobs.test/us", "title": "Jobs"}).text
    assert "1 new host will be crawled whole" in told and "jobs.test." in told


@pytest.mark.parametrize("meanwhile", ["nothing", "a restart", "a sign-in in another tab"])
def test_a_form_whose_session_has_ended_can_still_be_saved(installation, meanwhile):
    user = Visitor(installation)
    user.sign_in()
    form, typed = user.get("/settings/robot"), f"<b>{meanwhile}"
    user.now += sessions.IDLE_SECONDS
    if meanwhile == "a restart":
        user = Visitor(installation)
    if meanwhile == "a sign-in in another tab":
        user.sign_in()
    page = user.press(form, "Save", {"robot.contact": typed})
    if meanwhile != "a sign-in in another tab":
        assert "Your session has ended" in page.text
        page = user.press(page, "Sign in", {"name": NAME, "password": PASSWORD})
    assert f'"fixed">&lt;b&gt;{meanwhile}<' in page.text
    assert settings.saved(installation).robot.contact != typed
    user.press(page, "Save it now")
    assert settings.saved(installation).robot.contact == typed


def test_the_links_session_ends_with_the_first_user(installation, tmp_path):
    fresh = LocalInstallation(tmp_path, None, print)
    holder = Visitor(fresh)
    holder.client.get(app.link_path(holder.console))
    assert holder.is_signed_in
    users.add(fresh, "kai", PASSWORD, "a test")
    assert not holder.is_signed_in
    users.remove(fresh, "kai", "a test")
    assert not holder.is_signed_in


def test_the_history_is_paged(user, installation):
    for pages in range(1001, 1052):
        settings.edit(installation, {"crawl.max_pages": pages}, "kai")
    first = user.get("/settings/history").text
    assert "to 1001<" not in first and "/settings/history?page=2" in first
    assert "to 1001<" in user.get("/settings/history?page=2").text


@pytest.mark.parametrize("kept", [0, 20])
def test_a_half_written_file_is_named_and_harms_only_itself(user, installation, kept):
    bucket = installation.connections(index=False).bucket
    lost = users.add(installation, "kai", PASSWORD, "a test")
    number = settings.edit(installation, {"crawl.max_mbit_per_s": kept + 1}, "kai").number
    screens = {
        f"console/users/{lost.id}": "/",
        f"history/settings/{number:09}.json": "/settings/history",
        bucket.keys("console/log/", limit=1)[0]: "/log",
        "catalogue/entries.json.gz": "/catalogue",
    }
    catalogue.replace_all(installation, [ROOF])
    for key in screens:
        bucket.put(key, bucket.get(key)[:kept])
    for key, path in screens.items():
        assert f"{key} is damaged" in user.get(path).text
    assert Visitor(installation).sign_in().status_code == 303
    installation.update_catalogue()
    user.press(upload(user, "katus.test,Mended,,\n"), "Replace")
    users.remove(installation, lost.id, "a test")
    assert (catalogue.entries(installation)[0].title, users.faults(installation)) == ("Mended", [])
