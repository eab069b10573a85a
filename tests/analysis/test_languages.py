"""Every language of the table: its forms, its compounds, its function words and its dictionary."""

import pytest
import Stemmer

from otsing.analysis import dictionary_builder, function_words, morphology, terms
from otsing.analysis.detection import language_of
from otsing.analysis.dictionaries import Dictionaries
from otsing.analysis.languages import LANGUAGES, SHIPPED, by_code
from otsing.analysis.query import QueryAnalyzer
from otsing.analysis.words import fold

# Two forms of one word, which the stemmer alone must join: building every dictionary takes minutes.
REGULAR = {
    "ar": ("مكتبة", "المكتبات"),
    "ca": ("ciutat", "ciutats"),
    "cs": ("knihovna", "knihovnách"),
    "da": ("bibliotek", "bibliotekerne"),
    "de": ("Haus", "Häusern"),
    "el": ("βιβλιοθήκη", "βιβλιοθηκών"),
    "en": ("library", "libraries"),
    "eo": ("biblioteko", "bibliotekojn"),
    "es": ("canción", "canciones"),
    "eu": ("liburutegia", "liburutegiak"),
    "fa": ("کتاب", "کتاب\u200cها"),
    "fi": ("kirjasto", "kirjastossa"),
    "fr": ("cheval", "chevaux"),
    "ga": ("leabharlann", "leabharlannaibh"),
    "hi": ("किताब", "किताबों"),
    "hu": ("könyvtár", "könyvtárakban"),
    "hy": ("քաղաք", "քաղաքները"),
    "id": ("buku", "bukunya"),
    "it": ("biblioteca", "biblioteche"),
    "lt": ("biblioteka", "bibliotekose"),
    "lv": ("bibliotēka", "bibliotēkām"),
    "ne": ("किताब", "किताबहरू"),
    "nl": ("bibliotheek", "bibliotheken"),
    "no": ("bibliotek", "bibliotekene"),
    "pl": ("biblioteka", "bibliotekami"),
    "pt": ("biblioteca", "bibliotecas"),
    "ro": ("bibliotecă", "bibliotecile"),
    "ru": ("библиотека", "библиотеками"),
    "sr": ("biblioteka", "библиотекама"),
    "st": ("motse", "metse"),
    "sv": ("skola", "skolorna"),
    "ta": ("புத்தகம்", "புத்தகங்கள்"),
    "tr": ("kitap", "kitaplarda"),
    "yi": ("ביבליאטעק", "ביבליאטעקן"),
}


def finds(query, word, reader):
    main, lesser, *_ = terms.shared_analyzer(reader, False).words[fold(word)]
    return not {main, *lesser}.isdisjoint(QueryAnalyzer([reader]).terms(fold(query)))


@pytest.fixture(scope="module")
def reader():
    """A language with its dictionary."""
    dictionaries = Dictionaries()
    return lambda code: morphology.of(code, dictionaries.ensure(LANGUAGES[code]))


def test_every_language_of_snowball_is_in_the_table():
    named = {each.stemmer or each.name.lower() for each in LANGUAGES.values()}
    assert set(Stemmer.algorithms()) - named == {"porter", "dutch_porter"}  # older algorithms


def test_every_language_has_function_words_and_the_dictionary_that_it_names():
    for language in LANGUAGES.values():
        assert len(function_words.of(language.code)) >= 20
        if language.dictionary:
            assert (dictionary_builder.DATA_FOLDER / f"{language.dictionary}.plzma").exists()


@pytest.mark.parametrize("code", sorted(set(LANGUAGES) - {"et"}))
def test_regular_forms_find_each_other(code):
    (one, other), stemmer = REGULAR[code], morphology.of(code, None)
    assert finds(one, other, stemmer)
    assert finds(other, one, stemmer)


@pytest.mark.parametrize(
    ("code", "query", "word"),
    [
        ("de", "gehen", "ging"),
        ("de", "tragen", "trug"),
        ("fr", "aller", "irons"),
        ("fr", "securite", "sécurité"),
        ("fr", "reseau", "réseaux"),
        ("lv", "brālis", "brāļiem"),
        ("lv", "biblioteka", "bibliotēkām"),
        ("de", "Bibliothek", "Universitätsbibliotheken"),
        ("de", "Universität", "Universitätsbibliotheken"),
        ("de", "Schule", "Schulbus"),
        ("de", "Straße", "Hauptstraßen"),
        ("de", "Schiff", "Donaudampfschifffahrt"),
        ("de", "Tür", "Haustür"),
        ("de", "aufloesung", "Namensauflösung"),
        ("nl", "huur", "huurtoeslag"),
        ("nl", "fiets", "fietsenstalling"),
        ("nl", "verzekering", "ziektekostenverzekering"),
    ],
)
def test_a_dictionary_adds_irregular_forms_and_the_parts_of_compounds(reader, code, query, word):
    assert finds(query, word, reader(code))


@pytest.mark.parametrize(
    ("query", "word"),
    [("Schulbus", "Bus"), ("wenden", "verwenden"), ("Schaft", "Mannschaft"), ("Hausxyz", "Haus")],
)
def test_a_part_does_not_stand_for_its_compound_and_an_affix_is_no_part(reader, query, word):
    assert not finds(query, word, reader("de"))


@pytest.mark.parametrize(
    ("query", "language", "content"),
    [
        ("wie richte ich eine firewall ein", "de", "richte firewall"),
        ("comment configurer le réseau", "fr", "configurer réseau"),
        ("how did the war end", "en", "war end"),
        ("war memorial", None, "war memorial"),
        ("son car", None, "son car"),
        ("как настроить the firewall", "ru", "настроить firewall"),
    ],
)
def test_function_words_are_those_of_the_querys_own_language(reader, query, language, content):
    analyzer = QueryAnalyzer([reader(code) for code in (*SHIPPED, "fr", "de")])
    assert analyzer.content_words(query.split()) == content.split()
    assert not language or analyzer.language_of(query.split()) == language


def test_a_close_relative_is_analysed_alike():
    code = language_of("Knjižnica je otvorena svakog dana, a studenti mogu posuditi knjige. " * 2)
    assert code in ("hr", "bs", "sr")
    assert by_code(code).stemmer == "serbian"


def test_a_dictionary_is_built_once_and_a_damaged_one_again(connections, monkeypatch):
    latvian, bucket = LANGUAGES["lv"], connections.bucket
    assert Dictionaries(bucket).stored(latvian) is None
    Dictionaries(bucket).ensure(latvian)
    [key] = bucket.keys("dictionaries/", limit=9)
    with monkeypatch.context() as patch:
        patch.delattr(dictionary_builder, "build")
        assert Dictionaries(bucket).ensure(latvian).lemma("brāļiem") == "brālis"
    bucket.put(key, b"damaged")
    assert Dictionaries(bucket).stored(latvian) is None
    assert Dictionaries(bucket).ensure(latvian).lemma("brāļiem") == "brālis"
