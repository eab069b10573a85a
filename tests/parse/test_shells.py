"""Pages that wait for their scripts, and notices that are not what a page has to say."""

from dataclasses import replace

import pytest

from otsing.model.document import Need
from otsing.parse.registry import parse
from tests.support.parsing import PROSE, fetched, parsed

SCRIPT = "<script src=/app.js></script>"
NOSCRIPT = "<noscript>You need to enable JavaScript to run this app.</noscript>"
HEAD = "<title>Town</title><meta name=description content='Forms and decisions'><body>"
MENU = "<nav><a href=/a>Home</a></nav><footer>Town hall, 1 Market Square</footer>"


@pytest.mark.parametrize(
    "body",
    [
        "",
        f"{NOSCRIPT}<div id=root></div>",
        f"{MENU}<main></main>",
        f"{MENU}<app-root></app-root>",
        "<div id=app>Laadimine…</div>",
        "<div id=x><h1>{{ title }}</h1></div>",
        "<h1>Decisions</h1><ul id=decisions></ul>",
        "<p>Palun luba JavaScript.</p>",
    ],
)
def test_a_shell_is_kept_and_is_quoted_by_its_description(body):
    page = parsed(HEAD + body + SCRIPT)
    assert (page.needs, page.rejection) == ((Need.RENDER,), None)
    assert (page.content.main_text, page.content.description) == ("", "Forms and decisions")


@pytest.mark.parametrize(
    "body",
    [
        "<div id=root></div>",
        "<script type=application/ld+json>{}</script>",
        f"<p>Closed on Monday.</p>{SCRIPT}",
        f"<img src=map.png>{SCRIPT}",
        f"{NOSCRIPT}<div id=root><p>{PROSE}</p></div>{SCRIPT}",
        f"<p>{PROSE * 4}</p><div id=app></div>{SCRIPT}",
        f"<div id=app></div><noscript><p>{PROSE * 9}</p></noscript>{SCRIPT}",
    ],
)
def test_a_page_that_a_browser_would_add_little_to_is_no_shell(body):
    assert parsed(HEAD + body).needs == ()


def test_what_a_browser_made_of_a_shell_is_read_in_its_place():
    page = replace(fetched(SCRIPT), extracted=f"<p>{PROSE}<a href=/n>Next</a>{SCRIPT}")
    document = parse(page)
    assert (document.needs, document.extracted, len(document.links)) == ((), True, 1)
    assert document.content.main_text.startswith(PROSE)


CONSENT = "<p>We use cookies to improve your visit.</p>" + (
    "<p>Our partners may process data about you on the basis of your consent, for ever.</p>" * 40
)


@pytest.mark.parametrize(
    "notice",
    [
        f"<div class=cookie-notice>{CONSENT}</div>",
        f"<div id=onetrust-banner-sdk><h1>Your privacy</h1>{CONSENT}</div>",
        f"<div role=dialog><p>{'Join our list today and save. ' * 20}</p></div>",
        f"<div class=x1>{CONSENT}<button>OK</button></div>",
        f"<p>See veebileht kasutab küpsiseid. {'Jätkates nõustud sellega. ' * 20}</p>",
        "<noscript>This site works best with JavaScript enabled." + " Sorry." * 40 + "</noscript>",
    ],
    ids=lambda notice: notice[:30],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_notice_longer_than_the_article_is_not_the_main_text(notice, order):
    parts = [notice, f"<div><h1>Roofs</h1><p>{PROSE}</p></div>"][::order]
    content = parsed("<title>Roofs</title><body>" + "".join(parts)).content
    assert content.main_text == f"Roofs\n{PROSE.strip()}"
    assert content.other_text


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Cookie policy</title><h1>Cookies</h1><p>{PROSE}<div class=cookies>{CONSENT}</div>",
        f"<title>Town</title><h1>Küpsised</h1><p>{PROSE}</p><div>{CONSENT}</div>",
        f"<title>Town</title><div class=cookie-wrapper><h1>Terms</h1>{CONSENT}</div>",
        f"<title>Sessions</title><h1>Sessions</h1><div><p>{PROSE}</p><main>{CONSENT}</main></div>",
    ],
    ids=lambda html: html[:40],
)
def test_a_page_about_cookies_keeps_its_text(html):
    assert "We use cookies" in parsed(html).content.main_text
