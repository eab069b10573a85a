import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.analysis import forms, terms, variants
from otsing.analysis.words import MAX_LETTERS, WORD, find, fold, tidy, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Katus, KaTuS!", "katus katus"),
        ("plekk:katus os.path.join foo_bar e-post", "plekk katus os path join foo bar e post"),
        ("sõda soda", "sõda soda"),
        (unicodedata.normalize("NFD", "Sõda 서버"), "sõda 서 버"),
        ("plekk\u00adkatus", "plekkkatus"),
        ("C++, C# and C", "c++ c# and c"),
        ("C++17 file.c#top count++", "c++ 17 file c top count"),
        ("Straße ﬁle Ｗｅｂ Java™", "strasse file web java"),
        ("ЁЛКА за́мок İstanbul", "елка замок istanbul"),
        ("用Python写", "用 python 写"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("x" * 60_000, "x" * MAX_LETTERS),
    ],
    ids=lambda value: value[:20],
)
def test_a_text_is_cut_into_folded_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "word", "found"),
    [
        ("Katus, plekkkatus, katused ja KATUS", "katus", ["Katus", "KATUS"]),
        ("C, C++ ja C#", "c", ["C"]),
        ("C, C++ ja C#", "c++", ["C++"]),
        ("İİ die Straße", "strasse", ["Straße"]),
        ("Ёлка и елка", "елка", ["Ёлка", "елка"]),
        ("用Python写", "python", ["Python"]),
        ("北京和南京", "京", ["京", "京"]),
    ],
)
def test_a_word_is_found_where_it_stands_whole(text, word, found):
    assert [text[start:end] for start, end, _ in find(text, [word])] == found


@given(st.text())
def test_no_word_holds_a_character_that_the_index_reads_as_a_separator(text):
    for word in words(text):
        assert word.split() == [word]
        assert not set(word) & set(",|@^$")


@given(st.text("aAõÕßc+#- \u00ad京ё1", max_size=30))
def test_what_is_found_folds_to_the_word_looked_for(text):
    text = tidy(text)
    assert all(fold(text[start:end]) == word for start, end, word in find(text, words(text)))


@given(st.text(st.sampled_from("cC+#_-.'=iI1 õÕ\u0338\u0307\u00ad\u00a0\ud800京"), max_size=12))
def test_the_rough_cut_changes_no_word(text):
    assert words(text) == [fold(word) for word in WORD.findall(unicodedata.normalize("NFC", text))]


@given(st.text(st.sampled_from("aAbB12vÕé-_.'|@%,>(*) 京🦔²½"), max_size=16) | st.text())
def test_every_term_of_a_token_is_fit_for_the_index_and_leads_back_to_the_token(text):
    analyzer, text = terms.shared_analyzer(None, False), tidy(text)
    for token in variants.tokens(text):
        found = analyzer.tokens[token]
        for term in filter(None, (found.main, *found.lesser)):
            assert not set(term) & set(" |,")
            assert token.lower() in forms.matching([term], forms.listing([found]))
