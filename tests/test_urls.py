import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.model import urls

BASE = "http://a.test/dir/page.html?x=1"
TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("HTTP://A.TEST:80", "http://a.test/"),
        ("https://a.test:443/x/../y", "https://a.test/y"),
        ("http://a.test.:8080/", "http://a.test:8080/"),
        ("http://õun.test/", "http://xn--un-bka.test/"),
        ("http://[0:0::1]:81/", "http://[::1]:81/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://user:secret@a.test/@me", "http://a.test/@me"),
        (" \tot\nher.html ", "http://a.test/dir/other.html"),
        ("..\\töö kord", "http://a.test/t%C3%B6%C3%B6%20kord"),
        ("//b.test", "http://b.test/"),
        ("?y=2#part", "http://a.test/dir/page.html?y=2"),
        ("#part", BASE),
        ("/x#" + "a" * 100_000, "http://a.test/x"),
        ("/a//b?z=1&a=%7e", "http://a.test/a//b?z=1&a=%7e"),
    ],
    ids=lambda text: text[:30],
)
def test_a_link_is_kept_in_its_whatwg_form(written, kept):
    assert urls.normalise(written, BASE) == kept


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("/p?utm_source=x&id=5&UTM_Medium=y", "/p?id=5"),
        ("/p?fbclid=abc", "/p"),
        ("/p?id=5&amp;utm_source=x", "/p?id=5"),
        ("/p?PHPSESSID=abc&b=1&a=2", "/p?b=1&a=2"),
        ("/p?sessionid=abc123", "/p"),
        (f"/viewtopic.php?t=7&sid={TOKEN}", "/viewtopic.php?t=7"),
        (f"/showthread.php?s={TOKEN}&t=7", "/showthread.php?t=7"),
        ("/p.jsp;jsessionid=1A2B.node1?a=1", "/p.jsp?a=1"),
        ("/a/..;jsessionid=1", "/"),
        ("/(S(lit3py55t21z5v55vlm25s55))/order.aspx", "/order.aspx"),
    ],
)
def test_session_ids_and_tracking_parameters_go(written, kept):
    assert urls.normalise(written, BASE) == "http://a.test" + kept


@pytest.mark.parametrize(
    "path",
    ["/?sid=5", "/?s=roof", "/?session=spring", "/?session_id=2026", "/?pk_id=1", "/Roof_(a)/b;c"],
)
def test_what_only_looks_like_a_session_stays(path):
    assert urls.normalise(path, BASE) == "http://a.test" + path


@pytest.mark.parametrize(
    "written",
    ["http://[broken", "mailto:a@a.test", "javascript:go()", "file:///etc", "http://./", "/\ud800"],
    ids=ascii,
)
def test_what_is_no_web_url_is_none(written):
    assert urls.normalise(written, BASE) is None


def test_the_length_limit_is_on_the_kept_form():
    longest = "http://a.test/".ljust(urls.MAX_LENGTH, "x")
    assert urls.normalise(longest + "?utm_source=" + "y" * 500) == longest
    assert urls.normalise(longest + "x") is None


def test_a_kept_url_comes_apart():
    url = "https://www.a.test:8443/x"
    assert (urls.origin(url), urls.port(url)) == ("https://www.a.test:8443", 8443)
    assert urls.site(urls.host_name(urls.host(url))) == "a.test"


PIECES = ["http://", "/", "..", ".", "?", "&", "#", "@", ":", "%", " ", "õ", "a", "[::1]", "\\"]


@given(st.lists(st.sampled_from([*PIECES, ";jsessionid=1", "utm_x=1", "(S(a))"])).map("".join))
def test_a_kept_url_is_its_own_kept_form(written):
    if kept := urls.normalise(written, BASE):
        assert urls.normalise(kept) == kept
        assert kept.isascii() and "#" not in kept and "@" not in urls.host(kept)


def test_a_host_longer_than_dns_allows_is_no_address():
    name = ".".join(["a" * 49] * 5) + ".abc"
    assert (len(name), urls.normalise(f"http://{name}/")) == (253, f"http://{name}/")
    assert urls.normalise(f"http://a{name}/") is None
