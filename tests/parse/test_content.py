from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.parse.html import fallback_extractor
from tests.support.parsing import PROSE, parsed

ARTICLE = f"<p>{PROSE * 3}</p>" * 3


def words(html):
    content = parsed(html).content
    return f"{content.main_text} {content.other_text}".split()


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<table><tr><td>a</td><td>b</td></table>", "a b"),
        ("<b>K</b>atus <x-y>s</x-y>e<!-- -->i<wbr>n <a href=/>m</a>aja", "Katus sein maja"),
        ("<ul><li>a<li>b</ul>c<br>d<div>e</div>f<img src=x>g", "a b c d e f g"),
        ("<a href=/1>Home</a><a href=/2>News</a>", "Home News"),
        ("a&nbsp;b ka&shy;tus c&#1;d &lt;p&gt;", "a b katus cd <p>"),
        ("a<script>b</script><style>c</style><template>d</template><iframe>e</iframe>", "a"),
        ("a<p hidden>b</p><span style='DISPLAY: none'>c</span>", "a"),
        ("a<div hidden id=answer>b</div><details>c</details><noscript>d</noscript>", "a b c d"),
        ("<div style=display:none><main>a</main></div>", "a"),
        ("<div><template shadowrootmode=open><p>a</p></template></div>", "a"),
    ],
)
def test_the_words_are_those_that_a_visitor_can_see(html, expected):
    assert sorted(words(html)) == sorted(expected.split())


def test_menus_and_footers_are_searchable_but_are_not_the_main_text():
    content = parsed(
        f"""<header><h1>Town</h1></header><div class=mainMenu>Departments</div>
        <div class="page has-sidebar"><h2>Roofs<a href=#r>¶</a></h2>{ARTICLE}
        <ul><li><a href=/1>Walls</a></ul><div id=comments><h3>Replies</h3></div></div>
        <footer>Call 555 0100</footer>"""
    ).content
    assert content.main_text.split("\n") == ["Roofs", *[(PROSE * 3).strip()] * 3]
    assert content.other_text == "Town\nDepartments\nWalls\nReplies\nCall 555 0100"
    assert content.headings == ("Town", "Roofs")


@pytest.mark.parametrize("tag", ["aside", "div class=sidebar-left"])
def test_an_article_is_main_text_whatever_its_element_is_called(tag):
    content = parsed(f"<footer>Call 555 0100</footer><{tag}>{ARTICLE}").content
    assert PROSE in content.main_text
    assert content.other_text == "Call 555 0100"


def test_a_long_footer_does_not_outweigh_a_short_page():
    assert parsed(f"<p>Closed today.<footer>{ARTICLE}").content.main_text == "Closed today."


def test_a_long_cookie_notice_does_not_outweigh_the_main_element():
    content = parsed(f"<main>{PROSE}</main><div id=cookies>{ARTICLE}</div>").content
    assert content.main_text == PROSE.strip()


def test_a_manual_keeps_its_sections_linked_headings_and_table_cells():
    html = f"""<h1>HTTP</h1><section id=cookies><h2><a href=#c>Cookies</a></h2>
        {ARTICLE * 9}</section><div class=sect2 id=TEXT-SEARCH>
        <table><tr><td><a href=/f>find</a><td>Finds.</table></div>"""
    content = parsed(html).content
    assert (content.other_text, content.headings) == ("", ("HTTP", "Cookies"))


def test_the_links_of_a_directory_are_its_main_text():
    html = "<nav>Home</nav><h1>Schools</h1><ul><li><a href=/1>First</a><li><a href=/2>Second</a>"
    assert parsed(html).content.main_text == "Schools\nFirst\nSecond"


def test_trafilatura_is_asked_only_when_much_prose_would_be_left_out(monkeypatch):
    asked, real = [], fallback_extractor.main
    monkeypatch.setattr(fallback_extractor, "main", lambda *page: asked.append(1) or real(*page))
    menu = "<ul>" + "<li><a href=/x>Another department</a>" * 30 + "</ul>"
    assert parsed(f"{menu}<div>{ARTICLE * 4}</div>").content.other_text
    assert not asked
    ending = "Gutters come last, and they too must be cleaned before every winter. " * 9
    content = parsed(f"<article><div>{ARTICLE * 4}</div>{menu}<p>{ending}</article>").content
    assert asked
    assert ending.strip() in content.main_text
    assert "department" in content.other_text


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>\n Roofs &amp;\t<b>walls </title><h1>No</h1>", "Roofs & <b>walls"),
        ("<title> </title><meta property=og:title content=Roofs><h1>No</h1>", "Roofs"),
        ("<svg><title>Icon</title></svg><h1><img></h1><h1>Tin<br>roofs</h1>", "Tin roofs"),
        ("<p>Text", ""),
    ],
)
def test_the_title_is_the_best_that_the_page_has(html, title):
    assert parsed(html).content.title == title


def test_the_description_is_read():
    assert parsed("<meta name=Description content=' On  roofs'>").content.description == "On roofs"


@pytest.mark.parametrize(
    ("html", "header", "language"),
    [
        ("<html lang=ET_ee>", "en", "et"),
        ("<html xml:lang=ru>", "", "ru"),
        ("<meta http-equiv=Content-Language content=id>", "en", "id"),
        ("<html lang='{{lang}}'>", "en-GB, et", "en"),
        ("<html>", "", None),
    ],
)
def test_the_declared_language_is_a_primary_subtag(html, header, language):
    assert parsed(html, content_language=header).content.declared_language == language


@pytest.mark.parametrize(
    ("html", "header", "canonical"),
    [
        ("<base href=/b/><link rel=Canonical href='c?utm_id=1'>", "", "http://a.test/b/c"),
        ("<link rel=canonical href=file:///usr/share/doc/a.html>", "", None),
        ("", '</css>; rel=preload, </c>; rel="canonical"', "http://a.test/c"),
    ],
)
def test_the_canonical_link_is_in_its_kept_form(html, header, canonical):
    assert parsed(html, link=header).content.canonical == canonical


OLD = "<meta property=article:published_time content=2020-01-01>"


@pytest.mark.parametrize(
    ("html", "header"),
    [
        (OLD, "Sun, 01 Mar 2026 00:00:00 GMT"),
        (OLD, "Sunday, 01-Mar-26 00:00:00 GMT"),
        (OLD + "<meta property=article:modified_time content=2026-03-01T02:00+02:00>", ""),
        (OLD + '<script type="application/ld+json">{"dateModified": "2026-03-01"}</script>', ""),
        ("<meta name=DC.date content=2026/3/1>", "Thu, 01 Jan 1970 00:00:00 GMT"),
        ("<span itemprop=datePublished>2026-03-01</span>", "Fri, 01 Jan 2100 00:00:00 GMT"),
        ("<meta name=date content=1.03.2026>", ""),
        ("<p>Changed <time datetime=2026-03-01>today</time>", ""),
        ("<meta name=date content=2026-13-45><article><time datetime=2026-03-01>", "never"),
    ],
)
def test_the_date_is_the_servers_else_the_pages_own_if_it_can_be_true(html, header):
    assert parsed(html, last_modified=header).content.modified == datetime(2026, 3, 1, tzinfo=UTC)


def test_a_date_in_the_text_is_not_guessed_at():
    assert parsed("<p>Founded on 2001-02-03.").content.modified is None


TAGS = ["p", "div class=menu", "nav", "aside", "h1", "li", "table", "td", "b", "a href=/x", "main"]
SOUP = st.lists(st.tuples(st.sampled_from(["<", "</"]), st.sampled_from(TAGS), st.integers(0, 30)))


@given(SOUP)
def test_every_word_is_in_the_main_text_or_in_the_rest_exactly_once(soup):
    texts = [f" w{number}" * times + " " for number, (_, _, times) in enumerate(soup)]
    html = "".join(
        f"{start}{tag}>{text}" for (start, tag, _), text in zip(soup, texts, strict=True)
    )
    assert sorted(words(html)) == sorted("".join(texts).split())
