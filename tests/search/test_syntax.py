"""What each kind of query finds in a real index."""

from datetime import UTC, datetime

import pytest

from otsing.model.catalogue import Entry
from otsing.search.answer import Notice
from otsing.search.limits import BadQuery, Fault
from tests.search.corpus import page

SHOP = "http://pood.test/shop"
PAGES = [
    page("http://a.test/phrase", "Müüme: plekk katus on odav."),
    page("http://a.test/apart", "Katus vajab remonti ja plekk roostetab."),
    page("http://a.test/roof", "KATUS lekib."),
    page("http://a.test/tin", "Plekk läigib."),
    page("http://a.test/stone", "Kivi katus peab vett."),
    page("http://a.test/tower", "Torn paistab kaugele."),
    page("http://a.test/towers", "Lind lendas tornile."),
    page("http://a.test/mail", "Kirjuta, meil on e-post."),
    page("http://a.test/post", "Post seisab, e ei seisa."),
    page("http://a.test/code", "Call os.path.join or not, to be or not to be", language="en"),
    page("http://hot.test/hot", "Telia pakub internetti."),
    page("http://mail.hot.test/sub", "Telia kirjad."),
    page("http://hot.test/abi/help", "Telia kiire ühendus."),
    page("http://hot.test/abi/slow", "Telia ühendus pole kiire."),
    page("http://hot.test/muu/other", "Kiire ühendus mujal."),
    page("http://shot.test/shot", "Telia reklaam."),
    page("http://www.telia.test/own", "Telia koduleht."),
    page("http://riik.ee/state", "Telia leping."),
    page("http://xn--un-bka.test/idn", "Telia aias."),
    page("http://port.test:8001/one", "Esimene uks."),
    page("http://port.test:8002/two", "Teine uks."),
    page("http://b.test/titled", "Esimene lugu.", title="Sinine vaal"),
    page("http://b.test/half", "Vaal ujub.", title="Sinine"),
    page("http://b.test/told", "Vaal on sinine."),
    page("http://b.test/linked", "Kolmas lugu.", anchor="sinine vaal"),
    page("http://b.test/footer", "Neljas lugu.", other_text="Helista 5551234"),
    page("http://jalgratas.test/host", "Viies lugu."),
    page(SHOP, "Kuues lugu.", entry=Entry(SHOP, "Lillepood", "Roosid", "Aed")),
    page("http://c.test/letters", "Õun, käsi ja süsi. Hea töö!"),
    page("http://c.test/house", "Punane maja."),
    page("http://c.test/war", "Sõda lõppes."),
    page("http://c.test/soda", "Soda is sweet.", language="en"),
    page("http://c.test/decomposed", "Va\u0308ike su\xadvi\xadla."),
    page("http://d.test/old", "Aruanne üks.", modified=datetime(2020, 5, 1, tzinfo=UTC)),
    page("http://d.test/new", "Aruanne kaks.", modified=datetime(2026, 3, 1, 10, tzinfo=UTC)),
    page(
        "http://d.test/redeployed",
        "Artikkel.",
        modified=datetime(2026, 1, 1, tzinfo=UTC),
        published=datetime(2019, 6, 1, tzinfo=UTC),
    ),
    page("http://d.test/files/paper", "Aruanne kolm.", filetype="pdf"),
    page("http://d.test/english", "Aruanne means report.", language="en"),
    page("http://e.test/chinese", "我们的屋顶漏水了", language="zh"),
    page("http://e.test/cpp", "Written in C++.", language="en"),
    page("http://e.test/c", "Written in C.", language="en"),
]


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(PAGES)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("katus", "phrase apart roof stone"),
        ("Katus", "phrase apart roof stone"),
        ("KaTuS", "phrase apart roof stone"),
        ("plekk katus", "phrase apart"),
        ("plekk AND katus", "phrase apart"),
        ('"plekk katus"', "phrase"),
        ("plekk:katus", "phrase"),
        ("„plekk katus“", "phrase"),
        ("e-post", "mail"),
        ("post", "mail post"),
        ("os.path.join", "code"),
        ("path", "code"),
        ("plekk OR katus", "phrase apart roof tin stone"),
        ("katus plekk OR kivi", "phrase apart stone"),
        ("(kivi katus) OR plekk", "phrase apart tin stone"),
        ("katus -plekk", "roof stone"),
        ("katus NOT plekk", "roof stone"),
        ('katus -"plekk katus"', "apart roof stone"),
        ("katus -(plekk OR kivi)", "roof"),
        ("katus -(plekk odav)", "apart roof stone"),
        ("telia site:hot.test", "hot sub help slow"),
        ("telia site:ee", "state"),
        ("telia site:hot.test/abi", "help slow"),
        ("telia site:https://hot.test/abi/", "help slow"),
        ('site:hot.test/abi "kiire ühendus"', "help"),
        ("telia site:õun.test", "idn"),
        ("site:hot.test", "hot sub help slow other"),
        ("exact_host:hot.test", "hot help slow other"),
        ("exact_host:port.test:8002", "two"),
        ("site:port.test", "one two"),
        ("site:port.test:8002", "two"),
        ("telia -site:telia.test -site:hot.test", "shot state idn"),
        ("telia site:ee OR site:shot.test", "state shot"),
        ("sinine vaal", "titled half told linked"),
        ("allintitle: sinine vaal", "titled"),
        ("allintitle:sinine vaal", "titled"),
        ("allintext: sinine vaal", "told"),
        ("allinanchor: sinine vaal", "linked"),
        ("intitle:sinine vaal", "titled half"),
        ("5551234", "footer"),
        ("jalgratas", "host"),
        ("lillepood roosid", "shop"),
        ('o~un ka"si SU"SI to"o"', "letters"),
        ('"punane maja"', "house"),
        ('"hea to"o""', "letters"),
        ("sõda", "war"),
        ("soda", "soda"),
        ("so\u0303da", "war"),
        ("väike suvila", "decomposed"),
        ("torn", "tower towers"),
        ('"torn"', "tower"),
        ('"tornile"', "towers"),
        ('"to be or not to be"', "code"),
        ("or not", "code"),
        ("aruanne inurl:files", "paper"),
        ("aruanne lang:en", "english"),
        ("aruanne filetype:pdf", "paper"),
        ("aruanne after:2021", "new"),
        ("aruanne after:2026-03-01", "new"),
        ("aruanne before:2026-03-01", "old"),
        ("artikkel after:2025", "redeployed"),
        ("published_after:2025", "new"),
        ("published_before:2021", "old redeployed"),
        ("torni*", "towers"),
        ("kat* -plek*", "roof stone"),
        ("屋顶", "chinese"),
        ("c++", "cpp"),
        ('"plekk katus', "phrase"),
        ("katus (kivi OR", "stone"),
        ("kivi~2 OR title:katus OR kivi^9 OR /k.vi/", ""),
    ],
)
def test_a_query_finds_just_these_pages(corpus, query, found):
    assert corpus.names(query) == set(found.split())


def test_the_typed_form_ranks_before_the_others(corpus):
    assert corpus.urls("torn") == ["http://a.test/tower", "http://a.test/towers"]
    assert corpus.urls("tornile") == ["http://a.test/towers", "http://a.test/tower"]


def test_a_sites_name_finds_its_front_page_first(opensearch_url, index_prefix, make_corpus):
    pages = [page("http://www.telia.test/", "Tere tulemast!", title="Avaleht")]
    pages += [page(f"http://news.test/{n}", f"Telia teatas {n}", title="Telia") for n in range(5)]
    assert make_corpus.func(opensearch_url, index_prefix, pages).urls("telia")[0] == pages[0].url


def test_a_phrase_with_an_operator_that_finds_nothing_is_run_without_its_quotes(corpus):
    answer = corpus.ask('"plekk AND katus"')
    assert (answer.total, answer.parsed) == (2, "plekk AND katus")
    assert answer.notices == [Notice.UNQUOTED]


@pytest.mark.parametrize(("query", "total"), [('"TO BE OR NOT"', 1), ('"plekk and katus"', 0)])
def test_other_phrases_keep_their_quotes(corpus, query, total):
    answer = corpus.ask(query)
    assert (answer.total, answer.notices) == (total, [])


def test_match_any_frees_plain_words_but_nothing_else(corpus):
    assert corpus.names("kivi läigib", match="any") == {"stone", "tin"}
    assert corpus.names("kivi läigib -katus", match="any") == {"tin"}
    assert corpus.names('kivi "plekk katus"', match="any") == {"phrase"}
    assert corpus.names("kivi leping site:ee", match="any") == {"state"}


@pytest.mark.parametrize(("model", "total"), [("web", 1), ("boolean", 1), ("bm25", 4), ("vsm", 4)])
def test_each_model_has_its_own_default_for_match(corpus, model, total):
    assert corpus.ask("kivi katus", model=model).total == total


def test_only_the_boolean_model_takes_a_query_that_only_excludes(corpus):
    assert corpus.ask("-katus", model="boolean").total == len(PAGES) - 4
    with pytest.raises(BadQuery) as refusal:
        corpus.ask("-katus")
    assert refusal.value.code is Fault.ONLY_EXCLUDES
