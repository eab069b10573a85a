import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.model import urls
from otsing.model.document import Link, Rejection
from tests.support.parsing import PROSE, URL, parsed, targets

N = "http://a.test/n"


def test_every_kind_of_link_is_found_in_page_order():
    html = """<link rel=stylesheet href=/css><link rel=next href=/0><img src=/img>
        <a href=/1>a</a><map><area href=/2></map><iframe src=/3></iframe>
        <ul hidden><li><a href=/4>menu</a></ul><noscript><a href=/5>plain</a></noscript>
        <template><a href=/{{x}}></a></template><script>"<a href=/js>"</script>"""
    assert targets(html) == [f"http://a.test/{number}" for number in range(6)]


def test_frames_are_links():
    assert parsed("<frameset><frame src=/n title=Menu>").links == (Link(N, "Menu"),)


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        ("\n <b>K</b>atus  ja\tsein ", "Katus ja sein"),
        ("<h2>Roofs</h2><p>and walls</p>", "Roofs and walls"),
        ("<img src=x alt='Town hall'>", "Town hall"),
        ("<svg><style>.a{}</style></svg>Home", "Home"),
    ],
)
def test_a_link_has_its_anchor_text(inside, text):
    assert parsed(f"<a href=/n>{inside}</a>").links == (Link(N, text),)


def test_a_link_is_kept_once_for_each_wording_and_jumps_within_the_page_are_not():
    html = "<a href=/n#1>one</a> <a href=/n#2>one</a> <a href=/n>two</a> <a href=#top>up</a>"
    assert parsed(html).links == (Link(N, "one"), Link(N, "two"))


def test_only_a_broken_link_is_skipped():
    assert targets('<a href="http://[broken">x</a><a href=mailto:a@a.test>y</a><a href=/n>') == [N]


@pytest.mark.parametrize(
    ("head", "target"),
    [
        ("<base href=/one/><base href=/two/>", "http://a.test/one/x"),
        ("<base target=_top><base href=//b.test>", "http://b.test/x"),
        ("<!-- <base href=http://b.test/> -->", "http://a.test/dir/x"),
        ("<script>'<base href=http://b.test/>'</script>", "http://a.test/dir/x"),
        ("<base href='http://[broken'>", "http://a.test/dir/x"),
    ],
)
def test_links_are_relative_to_the_first_real_base(head, target):
    assert targets(f"{head}<a href=x>x</a>") == [target]


@pytest.mark.parametrize("base", ["http://a.test/", "https://a.test:8/dir/page?x=/y/"])
def test_every_link_is_resolved_as_the_url_parser_would(base):
    pieces = [*"//..aZ9~-_ :?;(\\õ\n", "..", "%2e", "index.html", "x" * 1020, urls.origin(base)]
    chance = random.Random(1)
    written = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(3000)]
    expected = filter(None, (urls.normalise(each, base) for each in written if each.strip()))
    html = "".join(f'<a href="{each}"></a>' for each in written)
    assert targets(html, url=base) == list(dict.fromkeys(expected))


def test_a_query_is_sent_in_the_encoding_of_its_page():
    html = "<meta charset=windows-1257><a href='/õ?q=õ&copy=1'>x</a>".encode("cp1257")
    assert targets(html) == ["http://a.test/%C3%B5?q=%F5&copy=1"]


@pytest.mark.parametrize(
    ("rel", "follow"), [("NoFollow", False), ("me ugc", False), ("sponsored", False), ("me", True)]
)
def test_rel_can_withhold_a_link(rel, follow):
    assert parsed(f"<a href=/n rel='{rel}'>x</a>").links == (Link(N, "x", follow=follow),)


@pytest.mark.parametrize(
    "attributes",
    [
        "rel=alternate type=application/rss+xml",
        "rel=alternate type=application/atom+xml",
        "rel=sitemap",
    ],
)
def test_a_feed_is_marked_as_one(attributes):
    assert parsed(f"<link {attributes} href=/n>").links == (Link(N, sitemap=True),)


def wishes(page):
    found = {
        "noindex": page.rejection is page.rejection is Rejection.NOINDEX,
        "nofollow": not page.links[0].follow,
        "noarchive": page.content.noarchive,
        "nosnippet": page.content.nosnippet,
    }
    return " ".join(name for name, wished in found.items() if wished)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("ROBOTS", "NOINDEX,FOLLOW", "noindex"),
        ("robots", "none", "noindex nofollow"),
        ("robots", "noarchive nosnippet", "noarchive nosnippet"),
        ("robots", "index, max-image-preview: none, max-snippet:-1", ""),
        ("robots", "max-snippet: 0", "nosnippet"),
        ("otsingbot", "nofollow", "nofollow"),
        ("googlebot", "noindex", ""),
        ("description", "noindex", ""),
    ],
)
def test_meta_robots_is_obeyed(name, content, expected):
    assert wishes(parsed(f"<meta name={name} content='{content}'><a href=/n>x</a>")) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("noindex, nofollow", "noindex nofollow"),
        ("OtsingBot: noarchive, nosnippet", "noarchive nosnippet"),
        ("googlebot: noindex, nofollow", ""),
        ("googlebot: noindex\nnoarchive", "noarchive"),
        ("googlebot: noindex, otsingbot: nofollow", "nofollow"),
        ("max-snippet: 20, noindex", "noindex"),
        ("unavailable_after: Friday, 25 Jun 2100 15:00:00 GMT, noarchive", "noarchive"),
    ],
)
def test_x_robots_tag_is_obeyed_and_outweighs_a_milder_meta(header, expected):
    html = "<meta name=robots content=all><a href=/n>x</a>"
    assert wishes(parsed(html, x_robots_tag=header)) == expected


def test_x_robots_tag_holds_for_plain_text_too():
    assert parsed("words", "text/plain", x_robots_tag="noindex").rejection is Rejection.NOINDEX


def refresh(content):
    return f'<meta http-equiv=Refresh content="{content}">'


@pytest.mark.parametrize(
    "content", ["0; URL=/n", "0;url='/n'", "0,/n", " 1.5 ; url = ../n ", "20; url=/n"]
)
def test_a_refresh_is_a_redirect_and_its_stub_is_not_indexed(content):
    for page in parsed(refresh(content) + "Moved."), parsed("Moved.", refresh=content):
        assert (page.rejection, page.redirect) == (Rejection.REFRESH, N)


def test_a_redirect_is_followed_from_a_stub_marked_noindex():
    assert parsed("<meta name=robots content=noindex>" + refresh("0;url=/n")).redirect == N


@pytest.mark.parametrize(
    ("head", "links"),
    [
        (refresh("300"), []),
        (refresh("0; url=page"), []),
        (refresh("soon; url=/n"), []),
        (refresh("0; url=javascript:go()"), []),
        (refresh("20; url=/n"), [N]),
        (refresh("9" * 5000 + "; url=/n"), [N]),
        (f"<noscript>{refresh('0; url=/n')}</noscript>", [N]),
    ],
    ids=lambda value: str(value)[:60],
)
def test_other_refreshes_leave_a_page_indexed(head, links):
    document = parsed(f"{head}<p>{PROSE * 9}")
    assert (document.rejection, [link.url for link in document.links]) == (None, links)


PARTS = ["http://", "https://", "B.test", "a.test", ":80", "/", "/", ".", "..", "x", "1", "?q", "_"]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=7).map("".join))
def test_a_link_is_resolved_as_the_url_parser_would(target):
    assert targets(f"<a href='{target}'>a</a>") == list(filter(None, [urls.normalise(target, URL)]))
