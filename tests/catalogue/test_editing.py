from dataclasses import replace
from unittest.mock import patch

import pytest

from otsing.admin import blocks, catalogue
from otsing.admin.catalogue import EntryProblem
from otsing.admin.installation import Installation
from otsing.catalogue import browse, job
from otsing.catalogue.editing import CatalogueChanges
from otsing.model.catalogue import Entry, PageEntry
from otsing.model.errors import OtsingError
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.model.urls import page_id
from otsing.storage import control
from otsing_local.invoke import invoke
from tests.search.corpus import snapshot_of

ROOF = Entry("http://katus.test/", "Katus", "", "Ehitus/Katused")
APPLE = Entry("http://oun.test/", "Õun", "", "Aed")
SHOP = Entry("http://oun.test/#/shop", "Pood", "", "Aed")


class WithoutWorkers(Installation):
    def __init__(self, connections):
        super().__init__(None, print)
        self._connections = connections

    def connections(self, *, index=True, create=False):
        return self._connections

    def invoke(self, function, event):
        return invoke(function, event, self._connections)

    def crawl(self, tick):
        raise NotImplementedError

    def drain(self, tick=None):
        pass


@pytest.fixture
def installation(connections):
    installation = WithoutWorkers(connections)
    catalogue.replace_all(installation, [ROOF, APPLE, SHOP])
    return installation


def shown(connections, path=""):
    found = browse.category(snapshot_of(connections.index).view(), path)
    return set(found.entries).union(*(shown(connections, each.path) for each in found.children))


def visited(connections, url, **outcome):
    connections.rows.put(page_id(url), UrlRecord(url, visited_at=1, **outcome))


def test_each_edit_shows_at_once_and_rebuilds_nothing(installation, connections):
    with patch.object(connections.index, "replace_catalogue", side_effect=AssertionError):
        book = catalogue.save_entry(installation, Entry(" Raamat.test ", "Raamat", "", "aed"))
        assert book == Entry("http://raamat.test/", "Raamat", "", "Aed")
        moved = catalogue.save_entry(installation, replace(ROOF, url="plekk.test"), ROOF)
        assert shown(connections) == {moved, APPLE, SHOP, book}

        catalogue.rename_category(installation, "ehitus", "Aed/Hooned")
        catalogue.remove_entries(installation, [SHOP.url])
        moved = replace(moved, category="Aed/Hooned/Katused")
        assert catalogue.entries(installation) == [moved, APPLE, book]
        assert shown(connections) == {moved, APPLE, book}

        catalogue.remove_category(installation, "Aed/Hooned")
        assert shown(connections) == {APPLE, book}
    assert not connections.rows.get(PageEntry, page_id(ROOF.url))
    assert invoke("catalogue", {}, connections)["changed"] == 0


def test_an_import_names_the_hosts_that_it_brings_into_the_crawl(installation, tmp_path):
    file = tmp_path / "sites.csv"
    file.write_text(f"url,title\n{ROOF.url}x,Roofs\nvendor.test/us,Shop\nb.example/,Beds\n")
    assert catalogue.new_hosts(installation, catalogue.read(file)) == ["b.example", "vendor.test"]
    installation.from_file = Settings(scope={"domains": ["test"]})
    assert catalogue.import_file(installation, file).new_hosts == ["vendor.test"]


def test_a_mistake_is_named_and_changes_nothing(installation):
    for edit, cause in [
        (lambda: catalogue.save_entry(installation, Entry("a.test", " ")), "the title is empty"),
        (lambda: catalogue.save_entry(installation, ROOF), "has an entry already"),
        (
            lambda: catalogue.save_entry(installation, ROOF, Entry("http://a.test/")),
            "no entry any more",
        ),
        (lambda: catalogue.remove_category(installation, "/"), "no category"),
        (lambda: catalogue.rename_category(installation, "Aed", "a/" * 11), "levels deep"),
        (lambda: catalogue.replace_all(installation, []), "--allow-empty"),
    ]:
        with pytest.raises(OtsingError, match=cause):
            edit()
    assert catalogue.entries(installation) == [ROOF, APPLE, SHOP]

    renamed, book = replace(ROOF, title="Plekk"), Entry("http://raamat.test/", "Raamat")
    changes = catalogue.compare(catalogue.entries(installation), [renamed, APPLE, book])
    assert changes == CatalogueChanges((book,), (SHOP,), ((ROOF, renamed),), 1)

    catalogue.replace_all(installation, [], allow_empty=True)
    assert catalogue.entries(installation) == []


def test_entries_that_redirect_to_one_page_all_stay(installation, connections):
    end = "https://www.katus.test/"
    for entry in (ROOF, APPLE):
        visited(connections, entry.url, cause="redirect", moved_to=end)
    visited(connections, end, cause="HTTP 404")
    installation.update_catalogue()
    shop = replace(SHOP, url=f"{end}#/shop")
    assert shown(connections) == {replace(ROOF, url=end), APPLE, shop}
    assert catalogue.problems(installation)[0] == EntryProblem(ROOF, "HTTP 404", end)

    catalogue.remove_entries(installation, [ROOF.url])
    assert shown(connections) == {replace(APPLE, url=end), shop}


def test_a_pages_entries_go_with_a_block_and_only_they_are_written_back(installation, connections):
    blocks.block(connections, APPLE.url)
    blocks.hide(connections, APPLE.url)
    assert shown(connections) == {ROOF}
    blocks.unblock(connections, APPLE.url)
    with patch.object(job, "by_page", wraps=job.by_page) as placing:
        catalogue.update_entries(connections, APPLE.url.__eq__)
    assert placing.call_args.args[0] == [APPLE, SHOP]
    assert shown(connections) == {ROOF, APPLE, SHOP}


def test_the_entry_of_a_page_behind_a_login_is_not_shown(installation, connections):
    login = {"url": APPLE.url, "kind": "header", "secret": "TOKEN", "audience": "staff"}
    control.change(connections.rows, saved=Settings.model_validate({"logins": [login]}))
    installation.update_catalogue()
    assert shown(connections) == {ROOF}
