"""Duplicates show as one result, under the best address."""

import random

import pytest

from otsing.analysis.fingerprints import alike
from otsing.analysis.minhash import fingerprint
from otsing.search.duplicates import shown_for
from tests.search.corpus import page


def prose(seed, length=400):
    return " ".join(f"w{n}" for n in random.Random(seed).choices(range(3000), k=length))


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            page("http://mirror.test/a", f"peegel {prose(1)}", "Peegel"),
            page("http://origin.test/article", f"peegel {prose(1)}", rank=4),
            page("https://near.test/story", f"sarnane {prose(2)} 12:00"),
            page("https://near.test/story?print=1", f"sarnane {prose(2)} kell 13:45"),
            page("https://near.test/sequel", f"sarnane {prose(2, 200)} {prose(3, 200)}"),
            page("http://c.test/1", "viide lühike erand", canonical="http://c.test/2"),
            page("http://c.test/2", "viide pikem erand", canonical="http://c.test/the-real-one"),
            page("http://c.test/the-real-one", "viide päris"),
            page("http://c.test/3", "ühine üks", canonical="http://c.test/the-real-one"),
            page("http://c.test/4", "ühine kaks", canonical="http://c.test/the-real-one"),
            page("http://lost.test/1", "kadunud üks", canonical="http://lost.test/"),
            page("http://lost.test/2", "kadunud kaks", canonical="http://lost.test/"),
            page("http://ring.test/1", "ring üks", canonical="http://ring.test/2"),
            page("http://ring.test/2", "ring kaks", canonical="http://ring.test/1"),
            page("http://cms.test/", f"uudis {prose(5)}"),
            *(
                page(
                    f"http://cms.test/{n}",
                    f"uudis {prose(n, length)}",
                    canonical="http://cms.test/",
                )
                for n, length in ((6, 12), (7, 100), (8, 400))
            ),
            page("http://cms.test/9", "uudis", canonical="http://cms.test/"),
            page("http://shop.test/item", f"toode {prose(10, 30)}", "Toode"),
            page(
                "http://shop.test/red",
                f"toode {prose(10, 30)} {prose(11, 8)}",
                "Punane toode",
                canonical="http://shop.test/item",
            ),
            page("http://notice.test/1", f"küpsis {prose(4, 60)}", "Üks"),
            page("http://notice.test/2", f"küpsis {prose(4, 60)}", "Kaks"),
            page("http://empty.test/1", "", "Tühi üks"),
            page("http://empty.test/2", "", "Tühi kaks"),
        ]
    )


def test_mirrors_count_in_the_total_and_show_as_the_best_linked(corpus):
    answer = corpus.ask("peegel")
    assert (answer.total, [each.url for each in answer.results]) == (
        2,
        ["http://origin.test/article"],
    )


def test_a_mirror_is_found_on_its_own_site(corpus):
    assert corpus.urls("peegel site:mirror.test") == ["http://mirror.test/a"]


def test_a_near_duplicate_collapses_into_the_plainer_address_and_a_half_duplicate_stays(corpus):
    assert corpus.names("sarnane") == {"story", "sequel"}


def test_canonical_links_lead_to_the_page_that_is_shown(corpus):
    assert corpus.names("viide") == {"the-real-one"}


def test_a_canonical_link_counts_only_if_the_texts_agree(corpus):
    assert corpus.names("uudis") == {"", "6", "7", "8", "9"}
    assert corpus.names("uudis inurl:6 OR inurl:7 OR inurl:8") == {"6", "7", "8"}
    assert corpus.names("toode") == {"item"}


def test_pages_that_name_one_indexed_page_collapse_even_if_it_does_not_match(corpus):
    assert corpus.names("ühine") == {"3"}


def test_a_canonical_link_to_a_page_that_is_not_indexed_counts_for_nothing(corpus):
    assert corpus.names("kadunud") == {"1", "2"}


def test_pages_that_name_each_other_leave_one(corpus):
    assert corpus.names("ring") == {"1"}


def test_a_short_standard_text_under_different_titles_makes_no_duplicates(corpus):
    assert corpus.names("küpsis") == {"1", "2"}


def test_pages_without_text_are_not_duplicates(corpus):
    assert corpus.names("tühi") == {"1", "2"}


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://mirror.test/a", "http://origin.test/article"),
        ("http://origin.test/article", None),
        ("http://c.test/3", "http://c.test/the-real-one"),
        ("http://lost.test/2", None),
        ("http://unknown.test/", None),
    ],
)
def test_an_operator_can_ask_what_is_shown_in_a_pages_place(corpus, url, shown):
    assert shown_for(corpus.index, url) == shown


@pytest.mark.parametrize(("changed", "least", "most"), [(8, 99, 100), (100, 0, 0)])
def test_fingerprints_tell_small_changes_from_large(changed, least, most):
    collapsed = 0
    for seed in range(100):
        edited = f"{prose(seed, 400 - changed)} {prose(-seed - 1000, changed)}"
        collapsed += any(alike([fingerprint("Title", prose(seed)), fingerprint("Title", edited)]))
    assert least <= collapsed <= most
