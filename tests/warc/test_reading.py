import base64
import gzip
import hashlib
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.model.page import MAX_BYTES, Page
from otsing.warc.intake import Absence
from otsing.warc.records import BadArchive
from otsing.warc.visits import Skip
from tests.warc.archives import HTML, record, response, visits_in

URL = "http://katus.test/"
AT = 1772359200.0
THREE = [response(f"{URL}{n}") for n in range(3)]
PACKINGS = {
    "plain": b"".join,
    "gzip by record": lambda parts: b"".join(gzip.compress(part, mtime=0) for part in parts),
    "gzip as a whole": lambda parts: gzip.compress(b"".join(parts), mtime=0),
}


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "crawl.warc").write_bytes(data)
        return visits_in(tmp_path / "crawl.warc")

    return read


def chunked(body):
    parts = [body[:9], body[9:], b""]
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in parts)


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_file_may_be_gzipped_or_not(read, packing):
    assert [page.url for page in read(PACKINGS[packing](THREE))] == [f"{URL}{n}" for n in range(3)]


def test_a_response_becomes_a_page_with_its_date_address_and_kept_headers(read):
    headers = ['ETag: "a"', "Set-Cookie: a=b", "X-Robots-Tag: noarchive", "x-robots-tag: nofollow"]
    data = response("<HTTP://Katus.test?utm_source=x>", headers=headers, IP_Address="192.0.2.1")
    kept = {"etag": '"a"', "x-robots-tag": "noarchive\nnofollow", "content-type": "text/html"}
    assert list(read(data)) == [Page(URL, HTML, kept, AT, "192.0.2.1")]


def test_an_arc_file_is_read_too(read):
    about = b"1 0 Alexa\nURL IP-address Archive-date Content-type Archive-length\n"
    block = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML
    data = b"filedesc://a.arc 0.0.0.0 20050101000000 text/plain %d\n%s\n" % (len(about), about)
    data += b"http://katus.test/ 192.0.2.1 20260301100000 text/html %d\n%s\n" % (len(block), block)
    assert list(read(data))[1:] == [Page(URL, HTML, {"content-type": "text/html"}, AT, "192.0.2.1")]


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (["Transfer-Encoding: Chunked"], chunked(HTML)),
        (["Content-Encoding: gzip"], gzip.compress(HTML)),
        (["Content-Encoding: deflate"], zlib.compress(HTML)),
        (["Content-Encoding: br"], brotli.compress(HTML)),
        (["Content-Encoding: gzip, br"], brotli.compress(gzip.compress(HTML))),
        (["Transfer-Encoding: chunked", "Content-Encoding: gzip"], chunked(gzip.compress(HTML))),
        (["Transfer-Encoding: chunked", "Content-Encoding: gzip"], HTML),
    ],
    ids=lambda value: " and ".join(value) if isinstance(value, list) else "",
)
def test_a_body_is_unpacked(read, headers, body):
    [page] = read(response(URL, body, headers=headers))
    assert (page.body, page.cut) == (HTML, False)


@pytest.mark.parametrize("packed", [False, True])
def test_a_body_past_the_limit_is_cut_there_and_the_next_is_read(read, packed):
    body = b"a" * (2 * MAX_BYTES)
    headers = ["Content-Encoding: gzip"] * packed
    huge = response(URL, gzip.compress(body, 1) if packed else body, headers=headers)
    first, second = read(huge + response(URL))
    assert (len(first.body), first.cut, second.body) == (MAX_BYTES, True, HTML)


@pytest.mark.parametrize(
    ("data", "meaning"),
    [
        (response(URL, b"", "301 Moved", ["Location: /uus"]), Absence(URL, AT, 301, f"{URL}uus")),
        (response(URL, status="404 Not Found"), Absence(URL, AT, 404)),
        (response(URL, b"", "302 Found"), Skip.ERROR),
        (response(URL, status="503 Busy"), Skip.ERROR),
        (response(URL, status="206 Partial Content"), Skip.ERROR),
        (response(URL, b"GIF89a", headers=["Content-Type: image/gif"]), Skip.NOT_TEXT),
        (response(URL, b"\x1f\x8b..." * 9, headers=["Content-Encoding: gzip"]), Skip.UNDECODABLE),
        (response(URL, date="yesterday"), Skip.MALFORMED),
        (response("http://[broken"), Skip.MALFORMED),
        (record("response", URL, b""), Skip.ERROR),
        (record("resource", URL, HTML), Page(URL, HTML, {"content-type": "text/html"}, AT)),
        (record("request", URL, b"GET / HTTP/1.1\r\n\r\n"), None),
        (response(f"{URL}robots.txt"), None),
        (response(f"{URL}logo.png", status="404 Not Found"), Skip.NOT_TEXT),
        (record("metadata", URL, b"via: x\r\n"), None),
        (record("response", "dns:katus.test", b"192.0.2.1"), None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value)[:30],
)
def test_what_each_kind_of_record_means(read, data, meaning):
    assert list(read(data)) == [meaning]


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_file_cut_anywhere_gives_only_whole_pages_and_says_that_it_is_cut(read, packing):
    data = PACKINGS[packing](THREE)
    ends = [len(PACKINGS[packing](THREE[:n])) for n in (1, 2, 3)]
    for length in range(150, len(data)):
        if any(end - 4 <= length <= end + 1 for end in ends):
            continue  # no part of any record is missing
        pages = []
        with pytest.raises(BadArchive, match=r"crawl\.warc is cut short at record \d"):
            pages.extend(read(data[:length]))
        assert all(page.body == HTML for page in pages)
        if packing != "gzip as a whole":
            assert len(pages) >= sum(end <= length for end in ends)


@pytest.mark.parametrize(
    "second",
    [
        THREE[1].replace(b"Plekk", b"Plekk ja kivi"),
        THREE[1].replace(b"Content-Length", b"Content-Width"),
        b"WARC/1.0\r\n" + b"Name: value\r\n" * 100_000,
        b"rubbish\r\n",
    ],
    ids=["wrong length", "no length", "endless header", "no record"],
)
def test_damage_is_named_with_its_record(read, second):
    pages = []
    with pytest.raises(BadArchive, match="is damaged at record 2"):
        pages.extend(read(THREE[0] + second + THREE[2]))
    assert len(pages) == 1


def test_a_record_with_a_bad_checksum_is_not_given_out(read):
    stored = gzip.compress(THREE[0], compresslevel=0)
    with pytest.raises(BadArchive, match="is damaged at record 1"):
        next(read(stored.replace(b"Plekk", b"Plokk")))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a WARC file"),
        (b"url,title,description,category\n", "not a WARC file"),
        (gzip.compress(HTML), "not a WARC file"),
        (b"PK\x03\x04....", "a zip or WACZ file; unzip it"),
        (b"\x28\xb5\x2f\xfd....", "packed with zstd"),
    ],
)
def test_another_kind_of_file_is_named_for_what_it_is(read, data, message):
    with pytest.raises(BadArchive, match=message):
        list(read(data))


@given(packing=st.sampled_from(list(PACKINGS)), at=st.integers(0, 600), new=st.binary(max_size=6))
def test_no_damage_raises_anything_but_the_one_line(read, packing, at, new):
    data = PACKINGS[packing](THREE)
    try:
        assert len(list(read(data[:at] + new + data[at + 3 :]))) <= 3
    except BadArchive as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("spelt", [base64.b32encode, base64.b16encode, base64.b64encode])
def test_a_changed_byte_in_a_plain_file_costs_only_its_record(read, spelt):
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML
    digest = f"sha1:{spelt(hashlib.sha1(block).digest()).decode()}"
    whole = record("response", URL, block, Block_Digest=digest)
    changed, kept = read(whole.replace(b"kaua", b"kaue") + whole)
    assert (changed, kept.body) == (Skip.ALTERED, HTML)
