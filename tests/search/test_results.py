"""The snippet and the heading of a result, from a page's HTML to the answer."""

import pytest

from otsing.index.document import Document
from tests.search.corpus import marked
from tests.support.parsing import parsed

FILLER = "<p>Nothing of much interest is said in this rather long paragraph of prose.</p>" * 6
PAGES = {
    "faq": f"""<title>Help desk | Campus</title><h1 id=top>Help desk</h1>
        <p>The help desk can tell you how to do what you need, and how it is that you do it.</p>
        <p>Staff never ask for a password, and never reset one by telephone.</p>{FILLER}
        <h2 id=mail>How do I read my mail?</h2><p>Open the webmail in any browser.</p>{FILLER}
        <h2 id="reset it%">How do I reset my password?</h2>
        <p>Choose Forgotten on the sign-in page, and follow the link that we send.</p>
        <h2 id=quota>Storage</h2>{FILLER}<p>Each account has a quota of ten gigabytes.</p>""",
    "plain": f"""<title>Canteen</title><p>Soup is served at noon, and a dessert with it.</p>{FILLER}
        <p><b>Is the dessert free with soup?</b></p><p>Only on Fridays.</p>{FILLER}""",
    "news": f"""<title>Gazette: Storm hits the harbour</title><article><p>Weather</p>
        <h1>Storm hits the harbour</h1><p>Boats sank overnight.</p>{FILLER}</article>""",
    "manual": f"<title>VACUUM</title><h2>VACUUM</h2><p>VACUUM — reclaim storage</p>{FILLER}",
    "lead": f"<title>Gutters</title><p>Gutters carry rain away.</p>{FILLER}",
    "shell": "<title>Portal</title><meta name=description content='Portal: timetables'>",
    "secret": f"<meta name=robots content=nosnippet>{FILLER}<h2 id=a>Vault</h2><p>A vault.</p>",
}


@pytest.fixture(scope="module")
def first(make_corpus):
    corpus = make_corpus(
        [
            Document(f"http://a.test/{name}", parsed(html).content, language="en")
            for name, html in PAGES.items()
        ]
    )
    return lambda query, match="auto": corpus.ask(query, match=match).results[0]


@pytest.mark.parametrize("match", ["all", "any", "auto"])
def test_a_question_gets_the_passage_under_the_heading_that_asks_it(first, match):
    result = first("how do I reset my password", match)
    assert (
        "Choose Forgotten on the sign-in page, and follow the link that we send." in result.snippet
    )
    assert "Storage" not in result.snippet
    assert result.heading.text == "How do I reset my password?"
    assert result.heading.url == "http://a.test/faq#reset%20it%25"


def test_a_question_needs_no_heading_markup(first):
    result = first("is dessert free with the soup")
    assert "Only on Fridays" in result.snippet
    assert result.heading is None


def test_function_words_do_not_choose_the_passage(first):
    assert "quota" in marked(first("what is it that the quota can do", "any"))


def test_the_heading_is_that_of_the_part_with_the_match(first):
    assert first("gigabytes").heading.url == "http://a.test/faq#quota"
    assert first("telephone").heading is None
    assert first("help desk").heading is None


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("storm harbour", "Boats sank overnight."),
        ("vacuum", "reclaim storage"),
        ("portal", "timetables"),
        ("gutters", "Gutters carry rain away."),
    ],
)
def test_a_snippet_does_not_repeat_the_title_or_a_part_of_it(first, query, start):
    assert first(query).snippet.startswith(start)


def test_under_nosnippet_no_heading_is_shown_either(first):
    result = first("vault")
    assert (result.snippet, result.heading) == ("", None)
