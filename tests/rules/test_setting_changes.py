"""The settings file and the console both edit the settings, and neither undoes the other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.admin import settings as admin
from otsing.admin import settings_store
from otsing.model import setting_changes
from otsing.model.errors import OtsingError
from otsing.model.settings import Settings
from otsing_local.installation import LocalInstallation

FILE = {"crawl.delay": 2, "scope.exclude": ["/tag/"], "sections": {"Shop": ["a.test/shop/"]}}


def settings(values):
    return setting_changes.with_values(Settings(), values, "The test")


@pytest.fixture
def said():
    return []


@pytest.fixture
def with_file(tmp_path, said):
    """The installation, once a file with these further values has been applied."""

    def apply(values=(), **options):
        installation = LocalInstallation(tmp_path, settings(FILE | dict(values)), said.append)
        admin.apply_file(installation, **options)
        return installation

    return apply


def in_force(installation, name):
    return setting_changes.by_name(admin.in_force(installation))[name]


def test_an_unchanged_file_leaves_the_consoles_edits_and_says_so(with_file, said):
    admin.edit(with_file(), {"crawl.delay": 5}, "kai")
    assert in_force(with_file(), "crawl.delay") == 5
    assert "console's edits of crawl.delay stay in force" in said[-1]
    assert in_force(with_file(whole=True), "crawl.delay") == 2


def test_what_changes_in_the_file_is_taken_beside_the_consoles_edits(with_file):
    admin.edit(with_file(), {"site.name": "Ours"}, "kai")
    admin.add(with_file(), "scope.exclude", "/print/", "kai")
    admin.edit(with_file(), {"sections": FILE["sections"] | {"News": ["a.test/news/"]}}, "kai")
    installation = with_file({"crawl.delay": 3, "scope.exclude": ["/old/"], "sections": {}})
    assert admin.in_force(installation) == settings(
        {
            "crawl.delay": 3,
            "site.name": "Ours",
            "scope.exclude": ["/old/", "/print/"],
            "sections": {"News": ["a.test/news/"]},
        }
    )


def test_where_both_changed_a_value_the_later_wins_and_says_so(with_file, said):
    admin.edit(with_file(), {"crawl.delay": 5}, "kai")
    installation = with_file({"crawl.delay": 3})
    assert in_force(installation, "crawl.delay") == 3
    assert said == ["The file's value replaces the console's for crawl.delay."]
    assert [each.author for each in admin.history(installation)] == [
        "the settings file",
        "kai",
        "the settings file",
    ]


def test_a_form_left_open_does_not_undo_the_file(with_file):
    shown = admin.saved(with_file())
    installation = with_file({"crawl.delay": 3})
    admin.edit(installation, {"crawl.delay": 2, "crawl.timeout": 9}, "kai", shown=shown)
    crawl = admin.in_force(installation).crawl
    assert (crawl.delay, crawl.timeout) == (3, 9)


def test_undo_takes_back_one_revision_and_keeps_the_later_ones(with_file):
    installation = with_file()
    first = admin.add(installation, "search.synonyms", ["fee", "tuition"], "kai")
    admin.add(installation, "search.synonyms", ["vpn", "tunnel"], "kai")
    assert admin.add(installation, "search.synonyms", ["vpn", "tunnel"], "kai") is None
    admin.undo(installation, first.number, "kai")
    assert in_force(installation, "search.synonyms") == [["vpn", "tunnel"]]


def test_the_console_cannot_reach_the_machine_by_an_edit_or_an_undo(with_file):
    with_file({"scope.allow_private": ["10.0.0.0/8"]})
    installation = with_file()
    with pytest.raises(OtsingError, match="connect_to can be changed only in the settings file"):
        admin.edit(installation, {"connect_to": {"*": "127.0.0.1"}}, "kai")
    with pytest.raises(OtsingError, match="allow_private can be changed only in the settings"):
        admin.undo(installation, next(admin.history(installation)).number, "kai")
    assert admin.in_force(installation) == settings(FILE)


def test_a_file_that_is_only_previewed_lifts_no_login(with_file):
    login = {"url": "https://a.test/staff/", "user": "a", "secret": "B", "audience": "staff"}
    installation = with_file({"logins": [login]})
    rows, saved = installation.connections(index=False).rows, admin.saved(installation)
    previewed = settings_store.previewed(rows, saved, settings({"site.name": "Ours"}))
    assert (previewed.site.name, previewed.logins) == ("Ours", saved.logins)


patterns = st.lists(st.sampled_from("abcde"), unique=True)


@given(patterns, patterns, patterns)
def test_a_merged_list_has_what_either_added_and_lacks_what_either_removed(old, new, now):
    before, after, current = (settings({"scope.exclude": each}) for each in (old, new, now))
    merged = setting_changes.applied(current, setting_changes.between(before, after), "")
    added, removed = {*new, *now} - {*old}, {*old} - ({*new} & {*now})
    assert sorted(merged.scope.exclude) == sorted(({*old} | added) - removed)
