"""Counting a query's matches by section, site, language and file type."""

import pytest

from otsing.model.catalogue import Entry
from otsing.model.settings import Settings
from otsing.search import facets
from tests.search.corpus import page

SETTINGS = Settings.model_validate(
    {
        "sections": {
            "Library": ["library.uni.test", "www.uni.test/library/"],
            "News": ["uni.test/news/"],
            "Sport": ["sport.test"],
        }
    }
)
OPERATORS = {"site": "site", "language": "lang", "filetype": "filetype"}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            page("http://www.uni.test/library/hours", "Raamat ja lugemissaal"),
            page("http://www.uni.test/news/1", "Uus raamat ilmus"),
            page("http://uni.test/rules.pdf", "Raamat tuleb tagastada", filetype="pdf"),
            page("http://library.uni.test/en", "The word raamat means a book", language="en"),
            page("http://shop.test:8080/a", "Raamat maksab vähe"),
            page("http://shop.test:8080/b", "Pliiats maksab palju"),
            *(page(f"http://site{n}.test/", f"Vihik number {n}") for n in range(60)),
            *(page(f"http://big.test/{n}", f"Vihik {n} on suur") for n in range(3)),
            page("http://zzz.big.test/", "Vihik on väike"),
        ],
        [Entry("http://gone.test/", "Raamat", "Vana raamatupood, mida enam ei ole", "Poed")],
    )


def counted(corpus, query, **parameters):
    found = corpus.ask(query, SETTINGS, facets=True, **parameters).facets
    return {name: {each.value: each.count for each in values} for name, values in found}


def test_matches_are_counted_by_each_facet(corpus):
    found = counted(corpus, "raamat")
    assert found["section"] == {"Library": 2, "News": 1}
    assert found["filetype"] == {"html": 5, "pdf": 1}
    assert found["language"]["en"] == 1
    assert list(found["site"].items()) == [
        ("uni.test", 4),  # with its subdomains, as `site:` has it
        ("www.uni.test", 2),
        ("gone.test", 1),  # which only the catalogue has
        ("library.uni.test", 1),
        ("shop.test:8080", 1),
    ]


@pytest.mark.parametrize("match", ["all", "any", "auto"])
@pytest.mark.parametrize(
    "query", ["raamat", "vihik", "raamat maksab", "raamat -uus", "vihki", "raamat filetype:pdf"]
)
def test_each_count_is_what_choosing_it_finds(corpus, query, match):
    found = dict(corpus.ask(query, SETTINGS, facets=True, match=match).facets)
    for each in found.pop("section"):
        assert corpus.ask(query, SETTINGS, match=match, section=each.value).total == each.count
    for facet, values in found.items():
        for each in values:
            assert each.query.endswith(f"{OPERATORS[facet]}:{each.value}")
            assert corpus.ask(each.query, match=match).total == each.count


def test_of_many_sites_the_largest_are_listed(corpus):
    sites = counted(corpus, "vihik")["site"]
    assert len(sites) == facets.MAX_VALUES
    assert next(iter(sites.items())) == ("big.test", 4)


def test_under_auto_only_so_many_matches_are_counted(corpus, monkeypatch):
    monkeypatch.setattr(facets, "MAX_AGGREGATED", 10)
    assert counted(corpus, "vihik", match="auto")["filetype"] == {"html": 10}
    assert counted(corpus, "vihik", match="all")["filetype"] == {"html": 64}


def test_a_facets_counts_ignore_its_own_filter(corpus):
    assert counted(corpus, "raamat", section="news")["section"] == {"Library": 2, "News": 1}
    found = counted(corpus, "raamat site:shop.test")
    assert (found["site"]["uni.test"], found["filetype"]) == (4, {"html": 1})


def test_counts_stay_within_the_chosen_section(corpus):
    assert counted(corpus, "raamat", section="news")["site"] == {"uni.test": 1}


def test_facets_are_counted_only_on_request(corpus):
    assert corpus.ask("raamat").facets is None


def test_without_matches_every_facet_is_empty(corpus):
    facets = ("section", "site", "language", "filetype", "fields")
    assert counted(corpus, "zzzzqq") == {facet: {} for facet in facets}
