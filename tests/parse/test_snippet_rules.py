"""What a page lets a result show, and for how long."""

import pytest

from otsing.parse import limits
from tests.support.parsing import PROSE, parsed


def both_ways(value, name="robots"):
    header = value if name == "robots" else f"{name}: {value}"
    yield parsed(f"<meta name={name} content='{value}'>text").content
    yield parsed("text", "text/plain", x_robots_tag=header).content


@pytest.mark.parametrize(
    ("value", "name", "length"),
    [
        ("max-snippet:50", "robots", 50),
        ("noarchive, MAX-SNIPPET : 50", "OtsingBot", 50),
        ("max-snippet:80, max-snippet:-1, max-snippet:20", "robots", 20),
        ("max-snippet:50", "googlebot", None),
        ("max-snippet:-1", "robots", None),
        ("max-snippet:many", "robots", None),
        ("max-snippet:" + "9" * 5000, "robots", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_shortest_max_snippet_for_our_robot_counts(value, name, length):
    assert {(x.max_snippet, x.nosnippet) for x in both_ways(value, name)} == {(length, False)}


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2020-09-21", "2020-09-21T00:00:00+00:00"),
        ("2020-09-21T15:00:00Z, noarchive", "2020-09-21T15:00:00+00:00"),
        ("2020-09-21T15:00:00+03:00", "2020-09-21T12:00:00+00:00"),
        ("25 Jun 2010 15:00:00 PST", "2010-06-25T23:00:00+00:00"),
        ("Fri, 25 Jun 2100 15:00:00 GMT, nofollow", "2100-06-25T15:00:00+00:00"),
        ("Friday, 25-Jun-10 15:00:00 GMT", "2010-06-25T15:00:00+00:00"),
        ("25-Aug-2007 15:00:00 EST", "2007-08-25T20:00:00+00:00"),
        ("June 25, 2010", "2010-06-25T00:00:00+00:00"),
        ("2030-01-01, unavailable_after: 2029-01-01", "2029-01-01T00:00:00+00:00"),
        ("soon", None),
    ],
)
def test_unavailable_after_takes_the_common_forms_of_a_date(written, moment):
    value = f"unavailable_after: {written}"
    for content in (*both_ways(value), *both_ways(value, "otsingbot")):
        assert (content.unavailable_after and content.unavailable_after.isoformat()) == moment
    assert {each.unavailable_after for each in both_ways(value, "googlebot")} == {None}


@pytest.mark.parametrize(
    ("html", "left"),
    [
        ("<p>open <span data-nosnippet>secret <b>secret</b></span> too", "open too"),
        ("<p>open</p><div data-nosnippet=false><p>secret<p>secret</div><p>too", "open too"),
        ("<section data-nosnippet><div data-nosnippet>secret</div>secret</section>too", "too"),
        ("open <span data-nosnippet>secret<br>secret</span> too", "open too"),
        ("<p>open</p><div data-nosnippet>secret<p>secret, as it is never closed", "open"),
        ("<body data-nosnippet>secret", ""),
    ],
)
def test_text_under_data_nosnippet_is_found_but_not_quoted(html, left):
    content = parsed(html).content
    assert "secret" in content.main_text
    assert " ".join(quoted(content).split()) == left


def test_data_nosnippet_holds_for_headings_and_for_other_text():
    html = f"<h1>Roofs</h1><h2 id=a><span data-nosnippet>secret</span></h2><p>{PROSE}</p>"
    content = parsed(
        html + "<footer>Call <span data-nosnippet>secret</span><p>Visit</footer>"
    ).content
    assert "secret" not in repr((quoted(content), content.passages))
    assert (content.quotable_other_text, content.other_text) == ("Visit", "Visit\nCall secret")


def quoted(content):
    return " ".join(content.main_text[x.start : x.end] for x in content.passages if x.quotable)


def test_meta_tags_are_kept_within_limits_and_without_secrets():
    html = """<meta property=OG:Image content=' /a.png'><meta property=og:image content=/b.png>
        <meta name=csrf-token content=x><meta name=robots content=all>"""
    assert parsed(html).content.metatags == (("og:image", "/a.png"),)
    many = "".join(f"<meta name=n{number} content=x>" for number in range(99))
    assert len(parsed(many).content.metatags) == limits.MAX_METATAGS
    long = parsed(many.replace("=x", "='" + "word " * 999 + "'")).content.metatags
    assert 0 < sum(len(name + text) for name, text in long) <= limits.MAX_METATAG_TEXT
