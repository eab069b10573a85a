"""Addresses and lists of seeds, as operators type and save them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.admin import targets
from otsing.model import urls
from otsing.model.errors import OtsingError

CLEAN = "https://a.ee/x\nõun.ee\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "seeds.txt").write_bytes(text.encode(encoding))
        return targets.read_seeds(path)

    return read


def test_a_bare_name_is_tried_four_ways_and_a_server_one():
    assert {seed.url for seed in targets.seeds("Name.EE")} == {
        f"{scheme}://{www}name.ee/" for scheme in ("http", "https") for www in ("", "www.")
    }
    assert [seed.url for seed in targets.seeds("localhost:8080")] == ["http://localhost:8080/"]


@pytest.mark.parametrize(
    "text",
    ["", "ftp://a.ee/", "http://", "http:/a.ee", "me@a.ee", "two words", "word", "http://[x"],
)
def test_what_is_no_address_is_refused(text):
    with pytest.raises(OtsingError, match="is not a"):
        targets.seeds(text)


@given(st.text() | st.from_regex(r"(https?://)?[\w.:\[\]/@%-]{1,20}", fullmatch=True))
def test_any_text_gives_kept_urls_or_a_clear_error(text):
    with suppress(OtsingError):
        assert all(urls.normalise(seed.url) == seed.url for seed in targets.seeds(text))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("https://a.ee/x\r\n\r\n  ÕUN.EE  \r\n", "utf-8-sig"),
        ("# ours\nhttps://a.ee/x#top  # the first\nõun.ee", "utf-16"),
        ("Sites to crawl\n\nurl;note\nhttps://a.ee/x;first one\n;\nõun.ee;second\n", "utf-8"),
        ('1,"https://a.ee/x"\n2,"õun.ee"\n', "utf-8"),
        ("https://a.ee/x, õun.ee", "utf-8"),
    ],
)
def test_a_list_as_people_save_it_equals_a_clean_one(read, text, encoding):
    assert read(text, encoding) == read(CLEAN)


def test_a_name_in_a_list_is_not_trusted_with_a_private_address(read):
    assert [seed.url for seed in read(CLEAN) if seed.named] == ["https://a.ee/x"]


def test_a_line_that_is_no_address_is_named(read):
    with pytest.raises(OtsingError, match=r"line 3: 'htp:/b\.ee' is not a URL"):
        read(CLEAN + "htp:/b.ee\n")


def test_a_url_past_the_limit_is_called_too_long():
    longest = "https://a.test/".ljust(2048, "x")
    assert targets.url(longest) == longest
    with pytest.raises(OtsingError, match="over the limit of 2,048 characters"):
        targets.url(longest + "x")
