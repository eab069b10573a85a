"""Each contest is between pages that differ in one thing. The winner's URL sorts last."""

import itertools
from dataclasses import replace

import pytest

from otsing.model.catalogue import Entry
from otsing.model.signals import Anchor, Signals
from tests.search.corpus import Corpus, page

_numbers = itertools.count(1000)


def prose(words="", length=30):
    """A text that begins with some words, and shares no others with any page."""
    return " ".join([words, *(f"w{next(_numbers)}" for _ in range(length))])


def english(text, title="Page", *, at="p", signals=None, **content):
    return replace(page(at, text, title, language="en", **content), signals=signals)


def linked(text, sites=0, inside=0, rank=2):
    return Signals(rank=rank, sites=sites, anchors=(Anchor(text, sites, inside),))


# query: (the page that must come first, the other)
CONTESTS = {
    "gutter": (english(prose("gutter"), "Gutter work"), english(prose("gutter gutter"))),
    "rafter": (english(prose("rafter"), headings=("Rafter work",)), english(prose("rafter"))),
    "ladder": (english(prose("ladder")), english(prose(), other_text="ladder")),
    "scaffold pole": (
        english(prose(), other_text="scaffold pole"),
        english(prose(), other_text="scaffold pole", quotable_other=0),  # as a template is
    ),
    "slate": (english(prose("slate"), at="slate"), english(prose("slate"))),
    "shingles": (english(prose("shingles")), english(prose("shingle"))),
    "nail": (english(prose("nail", 40)), english(prose("nails nails"))),
    "copper pipe": (english(prose("copper pipes")), english(prose("copper") + " pipes")),
    "attic window": (
        english(prose("attic window"), "Attic window"),
        english(prose("attic window"), "Window attic"),
    ),
    "thatch": (
        english(prose("thatch"), signals=linked("thatch", 1)),
        english(prose("thatch"), signals=linked("here", 1)),
    ),
    "ridge": (english(prose("ridge"), signals=Signals(rank=8)), english(prose("ridge"))),
    "mortar": (
        english(prose("mortar"), entry=Entry("", "Mortar makers")),
        english(prose("mortar")),
    ),
    "katus": (
        page("p", prose("Vana katus", 60)),
        page("p", prose("Plekkkatus ja plekkkatuse hind"), "Plekkkatus"),
    ),
    # Spam: a thousand links from one other site, and from a farm of the page's own.
    "chimney": (
        english(prose("chimney"), "Chimney", signals=linked("chimney", sites=2, rank=3)),
        english(
            prose("chimney"),
            "Chimney",
            signals=Signals(
                rank=18, sites=1, anchors=tuple(Anchor(f"chimney {n or ''}", 1) for n in range(5))
            ),
        ),
    ),
    "skylight": (
        english(prose("skylight"), "Skylight", signals=linked("skylight", sites=2, rank=3)),
        english(prose("skylight"), "Skylight", signals=linked("skylight", inside=1024, rank=18)),
    ),
    # Spam: a word repeated.
    "dormer": (
        english(prose("A dormer"), "About a dormer"),
        english("dormer " * 500, "Dormer " * 20, headings=("dormer",) * 50),
    ),
    "eaves": (english(prose("eaves", 200)), english(prose("eaves " * 30, 1000), "Eaves")),
    "cheap tiles": (
        english(prose("Cheap tiles"), "Our cheap tiles"),
        english("cheap tiles " * 200, "Cheap tiles"),
    ),
}

SITES = [
    page("http://www.xn--un-bka.test/", prose(), "Avaleht"),
    page("http://www.xn--un-bka.test/sordid", prose("Õun on õun"), "Õun", rank=10),
    page("http://tartu-ehitus.test/et/", prose(), "Avaleht"),
    page("http://uudis.test/a", prose("Tartu Ehitus ehitab"), "Tartu Ehitus", rank=10),
    page("http://ut.test/index.html", prose(), "Avaleht | Tartu Ülikool"),
    page("http://ut.test/ajalugu", prose("Tartu Ülikool"), "Ajalugu | Tartu Ülikool"),
]
TEXTS = {
    "zh": "北京大学图书馆每天开放",
    "ko": "아파치 웹서버를 설치한다",
    "ja": "東京でサーバーを買う",
    "th": "ภาษาไทยง่ายมาก",
    "el": "Ο καλός δρόμος",
    "plus": "Written in C++.",
    "sharp": "Written in C#.",
    "plain": "Written in C.",
}


@pytest.fixture(scope="module")
def corpus(opensearch_url, module_index_prefix):
    contestants = [
        replace(each, url=f"http://{side}{number}.test/{each.url}")
        for number, pair in enumerate(CONTESTS.values())
        for side, each in zip("za", pair, strict=True)
    ]
    others = [page(f"http://m.test/{name}", text, language=None) for name, text in TEXTS.items()]
    return Corpus(opensearch_url, module_index_prefix, [*contestants, *SITES, *others])


@pytest.mark.parametrize("query", CONTESTS)
def test_the_better_page_comes_first(corpus, query):
    number = list(CONTESTS).index(query)
    assert [each.site for each in corpus.ask(query).results] == [
        f"z{number}.test",
        f"a{number}.test",
    ]


@pytest.mark.parametrize(
    ("query", "front_page"),
    [
        ("õun", SITES[0]),
        ("www.õun.test", SITES[0]),
        ("Tartu Ehitus", SITES[2]),
        ("tartu-ehitus.test", SITES[2]),
        ("Tartu Ülikool", SITES[4]),
    ],
)
def test_a_sites_name_finds_its_front_page_first(corpus, query, front_page):
    assert corpus.urls(query)[0] == front_page.url


def test_a_site_alone_is_listed_best_linked_first(corpus):
    assert corpus.urls("site:õun.test") == [SITES[1].url, SITES[0].url]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("图书馆", {"zh"}),
        ("馆书", set()),
        ("서버", {"ko"}),
        ("サーバー", {"ja"}),
        ("ไทย", {"th"}),
        ("ΔΡΌΜΟΣ", {"el"}),
        ("北京 lang:zh", {"zh"}),
    ],
)
def test_pages_in_other_languages_are_found_by_their_words(corpus, query, names):
    assert corpus.names(query) == names


def test_under_match_any_a_chinese_question_needs_no_spaces(corpus):
    assert corpus.names("图书馆在哪里", match="any") == {"zh"}


def test_c_plus_plus_and_c_sharp_are_not_c(corpus):
    assert [corpus.names(query) for query in ("C++", "c#", "c")] == [{"plus"}, {"sharp"}, {"plain"}]


@pytest.mark.parametrize("model", ["web", "bm25", "vsm"])
@pytest.mark.parametrize(
    "query", ["attic window", "thatch OR ridge", "gutt*", "õun", "site:ut.test"]
)
def test_the_reasons_add_up_to_the_score(corpus, query, model):
    results = corpus.ask(query, model=model, explain=True).results
    assert results
    for result in results:
        total = sum(reason.score for reason in result.explanation)
        assert total == pytest.approx(result.score, rel=1e-3, abs=1e-3)


def test_the_reasons_name_what_one_page_has_and_the_other_lacks(corpus):
    first, second = (
        {reason.part: reason.text for reason in result.explanation}
        for result in corpus.ask("thatch", explain=True).results
    )
    assert first["anchor text"].startswith("Links to the page say “thatch”.")
    assert "one other site links here" in first["links"]
    assert "anchor text" not in second
