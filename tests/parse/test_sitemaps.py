import gzip
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.model import urls
from otsing.model.document import Link, Rejection
from tests.support.parsing import parsed, targets

A, B = "http://a.test/a", "http://a.test/b"
MARCH = datetime(2026, 3, 1, tzinfo=UTC).timestamp()


def urlset(*locations):
    entries = "".join(f"<url><loc>{each}</loc></url>" for each in locations)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/x">{entries}</urlset>'


def packed(body):
    return gzip.compress(body, mtime=0)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (urlset(A, B), "application/xml"),
        (urlset(A, B), "text/html"),
        ("\n  " + urlset(A, B), "text/xml"),
        (urlset(A, B).encode("utf-8-sig"), "text/plain"),
        (urlset(A, B).encode("utf-16"), None),
        (packed(urlset(A, B).encode()), "application/gzip"),
        (packed(packed(urlset(A, B).encode())), "application/xml"),
        (f"{A}\r\n\r\n{B}\r\n", "text/plain"),
        (packed(f"{A}\n{B}".encode()), "application/octet-stream"),
        (urlset(f"\n <![CDATA[{A}]]>\n", "http://[broken", "/b"), "text/xml"),
        (urlset(A, B, A + "bcdef")[:-25], "text/xml"),
        (f"<s:urlset><s:url><s:loc>{A}</s:loc><s:url><s:loc>{B}</s:loc>", "text/xml"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_sitemap_is_read_however_it_comes(body, content_type):
    document = parsed(body, content_type)
    assert (document.rejection, document.links) == (Rejection.SITEMAP, (Link(A), Link(B)))


def test_a_packed_sitemap_whose_server_had_it_unpacked_on_the_way_is_read():
    assert targets(urlset(A), "application/x-gzip", "http://a.test/map.xml.gz") == [A]


@pytest.mark.parametrize("ampersand", ["&", "&amp;", "&#38;", "<![CDATA[&]]>"])
def test_an_ampersand_leaves_the_url_intact(ampersand):
    assert targets(urlset(f"{A}?a=1{ampersand}copy=2")) == [f"{A}?a=1&copy=2"]


def test_comments_and_extensions_add_no_urls():
    xml = f"""<!-- by hand --><urlset><!-- <url><loc>{B}</loc></url> -->
        <url><image:image><image:loc>{B}</image:loc></image:image><loc>{A}</loc>
        <lastmod>2026-03-01</lastmod></url></urlset>"""
    assert parsed(xml).links == (Link(A, modified=MARCH),)


def test_an_index_leads_to_sitemaps_even_when_sent_with_nofollow():
    xml = f"<sitemapindex><sitemap><loc>{A}</loc><lastmod>soon</lastmod></sitemap></sitemapindex>"
    assert parsed(xml, x_robots_tag="none").links == (Link(A, sitemap=True),)


@pytest.mark.parametrize(
    "xml",
    [
        f"""<rss><channel><link>{B}</link><image><url>{B}</url></image>
            <item><title>R &amp; W</title>
            <description><![CDATA[<link>{B}</link>]]></description><link>{A}</link>
            <pubDate>Sun, 01 Mar 2026 02:00:00 +0200</pubDate></item></channel></rss>""",
        f"""<feed><link href="{B}"/><entry><title>R &amp; W</title><link rel="edit" href="{B}"/>
            <link href='/a'/><updated>2026-03-01T00:00:00Z</updated></entry></feed>""",
        f"""<rdf:RDF><item><title><![CDATA[R & W]]></title><guid>{A}</guid>
            <dc:date>2026-03</dc:date></item><item><guid>1234</guid></item></rdf:RDF>""",
    ],
    ids=["rss", "atom", "rdf"],
)
def test_a_feed_gives_its_entries_with_titles_and_dates(xml):
    assert parsed(xml, "application/xml").links == (Link(A, "R & W", modified=MARCH),)


def test_no_entity_is_expanded(tmp_path):
    (tmp_path / "secret").write_text("hush")
    doctype = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert targets(f"{doctype}<urlset><url><loc>{A}?&e;</loc></url></urlset>") == [f"{A}?&e;"]


def test_a_text_that_only_starts_with_a_url_is_a_page():
    assert parsed(f"{A}\nis where we moved.", "text/plain").rejection is None


@given(st.lists(st.text("ab/?&=;<>'õ%", max_size=12).map(f"{A}/".__add__), min_size=1))
def test_whatever_is_written_into_a_sitemap_is_read_back(written):
    expected = list(dict.fromkeys(map(urls.normalise, written)))
    assert targets(urlset(*map(escape, written)), "text/xml; charset=utf-8") == expected
