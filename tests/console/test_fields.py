"""The pages' markup is listed, and a field is made of it in a click."""

import json

import pytest

from otsing.admin import markup_survey, settings, status, trial_search
from otsing.admin.markup_survey import Source
from otsing.model.settings import FieldSettings, Settings
from otsing_local.installation import LocalInstallation
from tests.support import small_site


def course(level, price):
    data = json.dumps({"@type": "Course", "offers": {"price": price}})
    markup = f'<meta name="level" content="{level}"><meta name="maker" content="Hugo">'
    return f"Course {price}", f'A course.{markup}<script type="application/ld+json">{data}</script>'


@pytest.fixture(scope="module", autouse=True)
def crawled(installation):
    pages = {
        "http://a.test/1": course("Master", "£9,250"),
        "http://a.test/2": course("Master", "£13,290"),
        "http://a.test/3": course("<b>Doctor", "100"),
        "http://a.test/staff/4": course("Secret", "7"),
    }
    small_site.store(installation, pages)
    login = {"url": "http://a.test/staff/", "user": "a", "secret": "B", "audience": "staff"}
    LocalInstallation(installation.folder, Settings(logins=[login]), print).apply_settings()


@pytest.fixture(autouse=True)
def no_fields(installation):
    settings.edit(installation, {"fields": {}}, "a test")


def fields(installation):
    return settings.saved(installation).fields


def test_the_public_pages_markup_is_counted_with_samples(installation, monkeypatch):
    survey = markup_survey.survey(installation)
    assert (survey.pages, survey.is_whole) == (3, True)
    price, level, maker = survey.sources
    assert (price.name, price.type, price.distinct) == ("jsonld:offers.price", "number", 3)
    assert level == Source("meta:level", 3, 2, ["Master", "<b>Doctor"], "keyword")
    assert maker.name == "meta:maker"
    monkeypatch.setattr(markup_survey, "MAX_PAGES", 2)
    assert not markup_survey.survey(installation).is_whole


@pytest.mark.parametrize(
    ("source", "name", "label"),
    [
        ("jsonld:startDate", "start_date", "Start date"),
        ("jsonld:location.name", "location", "Location"),
        ("meta:DC.date", "date_2", "Date"),
        ("meta:og:level", "level_2", "Level"),
        ("meta:уровень", "field", "Field"),
    ],
)
def test_a_new_field_gets_a_free_name(source, name, label):
    assert markup_survey.naming(source, ["level"]) == (name, label)


def test_a_click_makes_a_field_which_can_be_renamed_and_removed(user, installation):
    screen = user.get("/fields")
    assert "&lt;b&gt;Doctor" in screen.text
    user.press(screen, "offers.price")
    user.press(screen, "meta:level")
    price = {"from": ["jsonld:offers.price"], "type": "number", "label": "Price"}
    assert fields(installation)["price"] == FieldSettings(**price)
    installation.drain()
    assert "<code>level</code> <bdi>Master" in user.get("/page?url=a.test/1").text
    assert "already" in user.press(screen, "offers.price").text

    form = user.get("/fields/field?replacing=price")
    assert "already" in user.press(form, "Save", {"name": "level", "type": "number"}).text
    bad = user.press(form, "Save", {"from": "css:p[", "type": "number"})
    assert "not a CSS selector" in bad.text and "css:p[</textarea>" in bad.text
    user.press(form, "Save", {"name": "fee", "type": "number"})
    assert list(fields(installation)) == ["fee", "level"]
    user.press(user.get("/fields/field?replacing=fee"), "Remove it")
    assert list(fields(installation)) == ["level"]


def test_a_colleagues_change_of_a_field_is_kept_or_asked_about(user, installation):
    settings.edit(installation, {"fields": {"fee": {"from": "meta:fee"}}}, "kai")
    form = user.get("/fields/field?replacing=fee")
    settings.edit(installation, {"fields": {"fee": {"from": "meta:fee", "label": "Fee"}}}, "kai")
    user.press(form, "Save", {"type": "number"})
    assert (fields(installation)["fee"].label, fields(installation)["fee"].type) == (
        "Fee",
        "number",
    )
    assert user.press(form, "Remove it").status_code == 409


def test_a_new_definition_reaches_results_and_unread_values_are_counted(installation):
    for source, fees, unread in [("meta:level", [], 1), ("jsonld:offers.price", [100], 0)]:
        settings.edit(installation, {"fields": {"fee": {"from": source, "type": "number"}}}, "kai")
        installation.drain()
        [result] = trial_search.search(installation, "intitle:100", 1).results
        notices = status.of_installation(installation)[0].notices
        assert result.fields.get("fee", []) == fees
        assert sum("The field fee has a value that is no clear" in x for x in notices) == unread


def test_a_first_definition_reaches_pages_that_no_crawl_has_brought(
    tmp_path, index_prefix, monkeypatch
):
    monkeypatch.setenv("OTSING_INDEX", index_prefix)
    imported = LocalInstallation(tmp_path, None, print)
    small_site.store(imported, {"http://a.test/1": course("Master", "100")})
    settings.edit(imported, {"fields": {"level": {"from": "meta:level"}}}, "kai")
    imported.drain()
    [result] = trial_search.search(imported, "course", 1).results
    assert result.fields == {"level": ["Master"]}
