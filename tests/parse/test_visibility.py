"""Which of a page's text is its own: folded text is, and decoration and ignored parts are not."""

import pytest

from otsing.model.document import Need
from otsing.model.parse_settings import ParseSettings
from otsing.parse.registry import parse
from tests.support.parsing import PROSE, fetched, parsed, targets

ARTICLE = f"<h1>Roofs</h1><p>{PROSE * 2}</p>"


@pytest.mark.parametrize(
    "folded",
    [
        "<button>Why?</button><div style=display:none>Tin rusts.</div>",
        "<h3>Why?</h3><p hidden>Tin rusts.</p>",
        "<div class=q>Why?</div><div style='display: none' aria-hidden=true>Tin rusts.</div>",
        "<p><a href=#>Why?</a></p><div hidden>Tin rusts.</div>",
        "<div class=accordion-body style=display:none>Tin rusts.</div>",
        "<section role=tabpanel id=two hidden>Tin rusts.</section>",
        "<p>It is so. <span class=read-more hidden>Tin rusts.</span>",
    ],
)
def test_folded_text_is_main_text(folded):
    assert (
        "Tin rusts."
        in parsed(ARTICLE + folded.replace("rusts.", f"rusts. {PROSE}")).content.main_text
    )


@pytest.mark.parametrize(
    "hidden",
    ["<div style=display:none>casino</div>", "<h2>Write</h2><div class=form-error hidden>casino"],
)
def test_text_that_nothing_unfolds_is_not_found(hidden):
    assert "casino" not in parsed(ARTICLE + hidden).text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("online <span class=material-icons aria-hidden=true>open_in_new</span> or", "online or"),
        ("<i class=material-symbols-outlined>call</i>Ring", "Ring"),
        ("<span aria-hidden=true>Welcome</span> <i class=icon>home</i>", "Welcome home"),
        ("<table><td class=linenos><pre>1\n2</pre><td><pre>import a</pre></table>", "import a"),
        ("<pre><span class=ln>1</span>a = 2</pre><p class=gutter>3 beds", "a = 2 3 beds"),
        ("see <a href=/a>fees<span class=sr-only> (opens in a new tab)</span></a>", "see fees"),
    ],
)
def test_decoration_is_no_text(html, text):
    assert " ".join(parsed(html).text.split()) == text


def test_a_page_builders_widgets_are_the_article_and_a_sidebars_are_not():
    widgets = "".join(f"<div class=elementor-widget><p>{n} {PROSE * 2}</div>" for n in range(3))
    menu = "<div class='elementor-widget elementor-widget-nav-menu'>Home</div>"
    built = parsed(f"<a href=#c>Skip to content</a>{menu}{widgets}<footer>{PROSE}</footer>").content
    assert [line[0] for line in built.main_text.split("\n")] == ["0", "1", "2"]
    assert parsed(f"{ARTICLE}<div class=widget>{PROSE}</div>").content.other_text == PROSE.strip()


def test_embedded_files_are_followed():
    html = "<embed src=a.pdf><object data=b.pdf>No viewer</object>"
    assert targets(html) == ["http://a.test/dir/a.pdf", "http://a.test/dir/b.pdf"]
    assert not any(link.text for link in parsed(html).links)


@pytest.mark.parametrize("script", ["<script src=app.js></script>", ""])
def test_a_shell_has_only_its_description_to_quote(script):
    notice = "<noscript>You need to enable JavaScript to run this app.</noscript>"
    html = f"<meta name=description content='Book a roofer'><body>{notice}<div id=root></div>"
    content = parsed(html + script).content
    assert (content.main_text, content.quotable_other_text) == ("", "")


@pytest.mark.parametrize("mark", ["class=promo", "data-otsing-ignore", "data-pagefind-ignore=all"])
def test_ignored_text_is_not_searched_but_its_links_are_followed(mark):
    html = f"{ARTICLE}before<div {mark}><h2>Offer</h2><a href=/offer>Prospectus</a></div>after"
    document = parse(fetched(html), ParseSettings(("#none", ".promo")))
    assert "Offer" not in repr(document.content) and "Prospectus" not in document.text
    assert "before after" in document.text
    assert [(link.url, link.text) for link in document.links] == [
        ("http://a.test/offer", "Prospectus")
    ]


def test_ignoring_text_makes_no_shell_and_unmakes_none():
    script = "<script src=app.js></script>"
    ignored = parse(fetched(ARTICLE + script), ParseSettings(("body",)))
    assert (ignored.content.main_text, ignored.needs) == ("", ())
    assert parse(fetched(f"<p>Hello<div id=root></div>{script}"), ParseSettings(("p",))).needs == (
        Need.RENDER,
    )
