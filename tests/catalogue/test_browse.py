import pytest

from otsing.catalogue import browse
from otsing.catalogue.browse import Child
from otsing.index.index import PageIndex
from otsing.model.catalogue import Entry

LISTED = {
    "Zink": "Ehitus/Katused",
    "plekk": "Ehitus/Katused",
    "Kivi": "Ehitus/Katused",
    "Roog": "Ehitus/Katused/Vanad",
    "Meister": "Ehitus",
    "Klaas": "Ehitus/aknad",
    "Kraana": "Ehitusmasinad",
    "Muu": "",
}
ENTRIES = {
    title: Entry(f"http://{title.lower()}.test/", title, f"<b>{title}</b>", category)
    for title, category in LISTED.items()
}


@pytest.fixture(scope="module")
def index(opensearch_url, module_index_prefix):
    index = PageIndex.connect(opensearch_url, module_index_prefix)
    index.replace_catalogue(ENTRIES.values())
    return index


def titles(category):
    return [entry.title for entry in category.entries]


def test_the_top_counts_everything_and_lists_entries_without_a_category(index):
    top = browse.category(index)
    assert (top.total, top.entries) == (8, (ENTRIES["Muu"],))
    assert top.children == (
        Child("Ehitus", "Ehitus", 6),
        Child("Ehitusmasinad", "Ehitusmasinad", 1),
    )


def test_a_category_counts_what_is_below_it_and_lists_what_is_in_it(index):
    building = browse.category(index, "/Ehitus/")
    assert (building.total, building.entries) == (6, (ENTRIES["Meister"],))
    assert building.children == (
        Child("aknad", "Ehitus/aknad", 1),
        Child("Katused", "Ehitus/Katused", 4),
    )


def test_entries_are_paged_in_the_order_of_their_titles(index):
    pages = [browse.category(index, "Ehitus/Katused", page, size=2) for page in (1, 2, 3, 10**9)]
    assert [titles(page) for page in pages] == [["Kivi", "plekk"], ["Zink"], [], []]
    assert {page.pages for page in pages} == {2}


@pytest.mark.parametrize("path", ["Ehit", "Katused", "*", "Ehitus/Katused/Vanad/Uued", "a/" * 5000])
def test_there_is_no_category_but_those_that_entries_name(index, path):
    assert browse.category(index, path) is None


def test_before_any_import_the_top_is_empty(connections):
    top = browse.category(connections.index)
    assert (top.total, top.children, top.entries, top.pages) == (0, (), (), 1)
