import pytest

from otsing.catalogue import browse
from otsing.catalogue.browse import Child
from otsing.catalogue.collation import sort_key
from otsing.index.index import PageIndex
from otsing.model.catalogue import Entry
from tests.search.corpus import snapshot_of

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
    return snapshot_of(index).view()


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


def test_a_category_is_found_in_any_letter_case(index):
    assert browse.category(index, "EHITUS/katused") == browse.category(index, "Ehitus/Katused")


ESTONIAN = ["Saun", "Šokolaad", "Zoo", "Žürii", "Tee", "Vesi", "Õun", "Äri", "Öö", "Ülikool"]


@pytest.mark.parametrize(
    ("language", "names"),
    [
        ("et", ["sõda", "Süda", "šaakal", "zoo", "Žanr", "tee", "www", "õun", "äri", "x", "y"]),
        ("en", ["Äri", "école", "Eden", "Šaakal", "Saun", "Strasse", "Straße 2", "tee", "Zoo"]),
        ("sv", ["apa", "zon", "år", "ägg", "öl"]),
        ("ru", ["еда", "ёж", "ива", "йод", "кот"]),
    ],
)
def test_each_language_has_its_own_alphabet(language, names):
    assert sorted(set(names), key=lambda name: sort_key(name, language)) == names


def test_entries_and_categories_are_in_the_visitors_order_or_else_their_own(connections):
    connections.index.replace_catalogue(
        Entry(f"http://a.test/{number}/{category}", name, category=category)
        for number, name in enumerate(ESTONIAN)
        for category in ("", name)
    )
    index = snapshot_of(connections.index).view()
    for language in ("et", None):
        pages = [browse.category(index, "", page, 4, language=language) for page in (1, 2, 3)]
        assert [title for page in pages for title in titles(page)] == ESTONIAN
        assert [child.name for child in pages[0].children] == ESTONIAN
    assert titles(browse.category(index, size=2, language="en")) == ["Äri", "Öö"]


def test_before_any_import_the_top_is_empty(connections):
    top = browse.category(snapshot_of(connections.index).view())
    assert (top.total, top.children, top.entries, top.pages) == (0, (), (), 1)
