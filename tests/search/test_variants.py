"""What counts as the same word: joined and split, in code, with signs, and without accents."""

import pytest

from tests.search.corpus import marked, page

ENGLISH = {
    "node-dot": "We serve it with Node.js today.",
    "node-one": "Our nodejs guide.",
    "wi-fi": "The Wi-Fi is free.",
    "wifi": "No wifi here.",
    "clock": "Open at five o’clock.",
    "phys-one": "PHYS101 starts in May.",
    "phys-apart": "Welcome to PHYS 101 again.",
    "phys-other": "PHYS102 follows.",
    "vacuum": "The autovacuum daemon runs.",
    "types": "Several data types exist.",
    "able": "He was not able to come.",
    "camel": "Call wallet_sendSignedPayment once.",
    "snake": "Then cancel_signed_order follows.",
    "version": "Fixed in v2.14.1 at last.",
    "number": "Release 3.7.2 is out, with 214 changes.",
    "dotnet": "Written for .NET mostly.",
    "asp": "An ASP.NET site.",
    "net": "A fishing net from example.net dries.",
    "hedgehog": "Our mascot🦔 sleeps 👍🏽.",
    "arrow": "Select data->>'name' there.",
    "short-arrow": "Use -> for objects, at 5 € each.",
    "star": "Try COUNT(*) first.",
    "count": "Count the sheep.",
    "cafe-accent": "A small café nearby.",
    "cafe": "A small cafe nearby.",
    "muller": "Ask Jürgen Müller about it.",
    "song": "The canción was long.",
    "bridge": "The Fuß\u200bbrücke is closed.",
    "school": "Study at TalTech now.",
    "soon": "Soon we'll see the baker's shop.",
}
OTHERS = {
    "post": ("et", "Kirjuta e-postiga."),
    "apple": ("et", "Õun ja šokolaad."),
    "he": ("et", "Tema tuli koju."),
    "roof": ("et", "Katus lekib."),
    "university": ("et", "Õpi TalTech ülikoolis."),
    "library": ("zh", "学校的图书馆很大。"),
    "firewall": ("zh", "先看配置，再开防火墙。"),
    "backup": ("zh", "数据库需要定期备份。"),
    "server": ("ja", "メールサーバの詳しい設定です。"),
    "thai": ("th", "ห้องสมุดของโรงเรียนเปิดทุกวัน"),
}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    texts = {name: ("en", text) for name, text in ENGLISH.items()} | OTHERS
    return make_corpus(
        [page(f"http://a.test/{name}", text, language=code) for name, (code, text) in texts.items()]
    )


# A query, and each page that it finds with what is marked there.
FOUND = {
    "nodejs": {"node-one": "nodejs", "node-dot": "Node.js"},
    "Node.js": {"node-dot": "Node.js", "node-one": "nodejs"},
    '"node js"': {"node-dot": "Node js"},
    "wifi": {"wifi": "wifi", "wi-fi": "Wi-Fi"},
    "wi-fi": {"wi-fi": "Wi-Fi", "wifi": "wifi"},
    "wi fi": {"wi-fi": "Wi-Fi", "wifi": "wifi"},
    "epost": {"post": "e-postiga"},
    "oclock": {"clock": "o’clock"},
    "o'clock": {"clock": "o’clock"},
    "PHYS 101": {"phys-apart": "PHYS 101", "phys-one": "PHYS101"},
    "phys101": {"phys-one": "PHYS101", "phys-apart": "PHYS 101"},
    "auto vacuum": {"vacuum": "autovacuum"},
    "datatype": {"types": "data types"},
    "notable": {},
    "SignedPayment": {"camel": "wallet_sendSignedPayment"},
    "signedpayment": {"camel": "wallet_sendSignedPayment"},
    "send_signed_payment": {"camel": "wallet_sendSignedPayment"},
    "sendSignedPayment": {"camel": "wallet_sendSignedPayment"},
    "payments": {"camel": "wallet_sendSignedPayment"},
    "cancelSignedOrder": {"snake": "cancel_signed_order"},
    "2.14.1": {"version": "v2.14.1"},
    "2.14": {"version": "v2.14.1"},
    "v3.7.2": {"number": "3 7 2"},
    "372": {},
    ".NET": {"dotnet": ".NET", "asp": "ASP.NET"},
    "🦔": {"hedgehog": "🦔"},
    "👍": {"hedgehog": "👍"},
    "->>": {"arrow": "->>"},
    "->": {"short-arrow": "->"},
    "€": {"short-arrow": "€"},
    "count(*)": {"star": "COUNT(*)"},
    "cafe": {"cafe": "cafe", "cafe-accent": "café"},
    "café": {"cafe-accent": "café", "cafe": "cafe"},
    "cancion": {"song": "canción"},
    "jurgen muller": {"muller": "Jürgen Müller"},
    "mueller": {"muller": "Müller"},
    "sokolaad": {"apple": "šokolaad"},
    "oun": {},
    "fußbrücke": {"bridge": "Fußbrücke"},
    "TalTech lang:et": {"university": "TalTech"},
    "tema": {"he": "Tema"},
    "katusxyz": {},
    "katuseakn": {},
    "well": {},
    "baker's": {"soon": "baker"},
    "学校图书馆": {"library": "学校 图书馆"},
    "如何配置防火墙": {"firewall": "配置 防火墙"},
    "数据库备份": {"backup": "数据库 备份"},
    "サーバー設定": {"server": "サーバ 設定"},
    "ห้องสมุดโรงเรียน": {"thai": "ห้องสมุด โรงเรียน"},
}


@pytest.mark.parametrize("query", FOUND)
def test_a_query_finds_just_these_pages_and_marks_what_it_found(corpus, query):
    results = corpus.ask(query, match="all", per_site=0).results
    assert {each.url.rpartition("/")[2]: " ".join(marked(each)) for each in results} == FOUND[query]


@pytest.mark.parametrize("match", ["any", "auto"])
@pytest.mark.parametrize("query", [query for query, pages in FOUND.items() if pages])
def test_they_are_found_under_every_match(corpus, query, match):
    assert corpus.names(query, match=match) >= set(FOUND[query])


@pytest.mark.parametrize("query", ["nodejs", "Node.js", "wifi", "wi-fi", "phys101", "cafe", "café"])
def test_the_typed_spelling_comes_first(corpus, query):
    assert [url.rpartition("/")[2] for url in corpus.urls(query)] == list(FOUND[query])


@pytest.mark.parametrize(
    ("query", "found"),
    [("intext:oclock", "clock"), ("site:a.test small -café", ""), ("objects -.net", "short-arrow")],
)
def test_variants_hold_in_places_and_exclusions(corpus, query, found):
    assert corpus.names(query, match="all") == set(found.split())


@pytest.mark.parametrize("query", ['wi-fi "wi fi"', '"wi fi" wi-fi'])
def test_a_phrase_binds_beside_the_same_words_joined(corpus, query):
    answer = corpus.ask(query, per_site=0)
    assert corpus.names(query) == corpus.names('"wi fi"') < corpus.names("wi-fi")
    assert answer.total == len(answer.results)
