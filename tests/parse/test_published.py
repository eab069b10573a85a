"""A page's own date, and its translations."""

import json

import pytest

from tests.support.parsing import PROSE, URL, parsed
from tests.support.pdf import pdf

DEPLOY = "Sun, 01 Mar 2026 00:00:00 GMT"
OWN, OTHER = "<time datetime=2019-03-12>March</time>", "<time datetime=2024-08-09>August</time>"


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def article(inside="", before="", after=""):
    body = f"<article><h1>Roofs</h1>{inside}<p>{PROSE * 3}</p></article>"
    return f"<title>Roofs | Site</title>{before}<main>{body}{after}</main>"


def published(*arguments, **headers):
    moment = parsed(*arguments, last_modified=DEPLOY, **headers).content.published
    return moment and str(moment.date())


STORY = {"@type": "NewsArticle", "datePublished": "2019-03-12T10:00:00+02:00"}
LATER = {"datePublished": "2024-08-09"}
OTHERS_DATES = [
    article(f"<section id=comments><p>Ann, {OTHER}</p></section>"),
    article(f"<article><p>Ann, {OTHER}</p></article>"),
    article("<div itemprop=comment><meta itemprop=datePublished content=2024-08-09></div>"),
    article(f"<aside>{OTHER}</aside>"),
    article(f"<div class=related-posts>{OTHER}</div>"),
    article(f"<div><h3><a href=/b>Gutters</a></h3>{OTHER}</div>"),
    article(f"<ul><li><a href=/b>Gutters</a> {OTHER}<li><a href=/c>Snow</a> {OTHER}</ul>"),
    article(f"<p>{PROSE * 2} The fair opens in {OTHER}.</p>"),
    article(before=f"<header>Today is {OTHER}</header>"),
    article(after=f"<article><h2>Gutters</h2>{OTHER}</article>"),
    article(after=f"<div>{OTHER}</div>"),
    f"<h1>Roofs</h1><p>{PROSE}</p><footer>Built in {OTHER}</footer>",
    article(json_ld({"@type": "Article", "comment": [{"@type": "Comment", **LATER}]})),
    article(json_ld({"@type": "ItemList", "itemListElement": [{"@type": "Article", **LATER}]})),
    article("<meta property=article:published_time content=2099-01-01>"),
    f"<h1>Roofs</h1><p>{PROSE}</p><div id=footer>{OTHER}</div>",
    article(f"<p>Generated on {OTHER}"),
    article("<time itemprop=startDate datetime=2024-08-09></time>"),
    article("<p>Deadline: 9 August 2024"),
    article("<p>Last Published: 2024-08-09"),
    article("<table><tr><th>Opens<td>9 August 2024</table>"),
    article("<h2>Snow</h2><p>9 August 2024"),
    article("<p>9 August 2024<p>Snow<p>2 August 2024<p>Rain"),
    article(before="<header>Friday, August 9, 2024</header>"),
]


@pytest.mark.parametrize(
    "html",
    [
        article(json_ld({**STORY, "dateModified": "2024-08-09"})),
        article(json_ld({"@graph": [{"@type": "WebPage", **LATER}, STORY]})),
        article(json_ld([{"url": "http://a.test/other", **LATER}, {"url": URL, **STORY}])),
        article('<script type="application/ld+json">{"datePublished": </script>' + OWN),
        article("<meta property=article:published_time content=2019-03-12T08:00Z>" + OTHER),
        article("<meta name=citation_publication_date content=2019/03/12>"),
        article("<meta name=DC.date content=12.03.2019>"),
        article("<span itemprop=datePublished>2019-03-12</span>"),
        article("<abbr class=published title=2019-03-12>March</abbr>"),
        article(f"<time class=updated datetime=2024-08-09></time><footer>{OWN}</footer>"),
        article(f"<ul><li>Published {OWN}<li>Updated {OTHER}</ul>"),
        article(json_ld({**STORY, "datePublished": "2026-02-28T23:58:00Z"}) + OWN),
        article("<p>Posted on March 12th, 2019 by Ann"),
        article("<p><b>Date:</b> 12 Mar 2019"),
        article("<p>Veröffentlicht am 12.03.2019<p>Aktualisiert am 09.08.2024"),
        article("<p>By Ann Lee | 12 de marzo de 2019"),
        article("<p>12 марта 2019"),
        article("<p>2019年3月12日"),
        f"<title>Site: Old roofs</title><h1>Site</h1><article><h2>Old roofs</h2>{OWN}</article>",
    ],
)
def test_the_pages_own_date_is_read_whatever_the_server_says(html):
    assert published(html) == "2019-03-12"
    assert str(parsed(html, last_modified=DEPLOY).content.modified.date()) == "2026-03-01"


COMMENT = f"<div><b>Ann</b> {OTHER}<p>Thank you for this.</p></div>"


@pytest.mark.parametrize(
    "below",
    [
        COMMENT,
        f"<div class=kommentaarid>{OTHER}</div>",
        f"<ol class=responses><li>{OTHER}</ol>",
        f"<section><h2>3 Comments</h2><p>Ann, {OTHER}</p></section>",
        f"<h3>Kommentaarid (1)</h3><p>Ann, {OTHER}</p>",
        f"<h2>Читайте также</h2><div>{OTHER}</div>",
        f"<blockquote><p>Well said.</p>{OTHER}</blockquote>",
    ],
)
def test_a_date_below_the_article_in_the_words_of_others_is_not_the_pages(below):
    html = f"<title>Roofs</title><h1>Roofs</h1><p>{PROSE * 3}</p>{below}"
    assert published(html) is None
    assert published(html + f"<!-- {OTHER} -->", url="http://a.test/2019/03/12/") == "2019-03-12"


@pytest.mark.parametrize(
    "rest",
    [
        f"<p>{PROSE * 3}</p><p>Posted on {OWN}</p>",
        f"<p>{PROSE * 2}</p><div>{OWN}<p>{PROSE * 5}</p></div>",
        f"<div class=commentary>{OWN}<p>{PROSE}</p></div><h2>Comments</h2>{COMMENT}",
    ],
)
def test_the_articles_own_date_may_stand_anywhere_in_it(rest):
    assert published(f"<title>Roofs</title><h1>Roofs</h1>{rest}") == "2019-03-12"


@pytest.mark.parametrize("html", OTHERS_DATES)
def test_a_date_of_something_else_is_not_the_pages(html):
    assert published(html) is None
    assert parsed(html).content.modified is None
    assert published(html.replace("<h1>Roofs</h1>", f"<h1>Roofs</h1>{OWN}")) == "2019-03-12"


@pytest.mark.parametrize(
    "markup",
    ["<meta property=article:modified_time content=2019-03-12>", f"<p>Last updated: {OWN}"],
)
def test_a_date_of_change_is_shown_but_is_no_date_of_publication(markup):
    content = parsed(article(markup), last_modified=DEPLOY).content
    assert (content.published, str(content.own_date.date())) == (None, "2019-03-12")


def test_the_time_of_the_build_is_no_date_of_publication():
    assert published(article(json_ld({**STORY, "datePublished": "2026-02-28T23:58:00Z"}))) is None
    assert published(article("<meta name=date content=2026-03-01>")) is None


def test_a_list_of_stories_has_no_date():
    stories = f"<article><h2>Roofs</h2>{OWN}</article><article><h2>Snow</h2>{OTHER}</article>"
    assert published(f"<title>News</title><main>{stories}</main>") is None


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("/2019/03/12/roofs", "2019-03-12"),
        ("/blog/2019/3/2/roofs", "2019-03-02"),
        ("/news/2019-03-12-roofs.html", "2019-03-12"),
        ("/20190312/roofs", "2019-03-12"),
        ("/2019/03/roofs", None),
        ("/2019/03/5-best-roofs", None),
        ("/2019/03/10-best-roofs", None),
        ("/item/20190312", None),
        ("/2019/13/45/", None),
        ("/2099/03/12/", None),
        ("/calendar?day=2019-03-12", None),
    ],
)
def test_a_full_date_in_the_path_counts(path, day):
    assert published(PROSE, "text/plain", f"http://a.test{path}") == day


def test_a_pdf_is_dated_by_its_creation():
    body = pdf("Roofs", info="/CreationDate(D:20190312100000Z)/ModDate(D:20240809)")
    assert published(body, "application/pdf") == "2019-03-12"


def test_translations_come_from_hreflang_links():
    html = """<base href=/b/><link rel=alternate hreflang=de_DE href=de>
        <link rel=alternate hreflang=x-default href=/><link rel=alternate hreflang=et href="">
        <link rel=alternate hreflang=fr href="http://[broken"><link rel=next hreflang=en href=2>"""
    assert parsed(html).content.alternates == (("de-de", "http://a.test/b/de"),)


def test_translations_come_from_the_link_header():
    link = '</a,b>; hreflang="et"; rel="alternate", </c>;rel=canonical, '
    link += "</d>;rel=alternate;hreflang=EN"
    content = parsed(PROSE, "text/plain", link=link).content
    assert content.alternates == (("et", "http://a.test/a,b"), ("en", "http://a.test/d"))
    assert content.canonical == "http://a.test/c"
