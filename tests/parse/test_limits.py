import gzip
from dataclasses import replace

import pytest

from otsing.model.document import Truncation
from otsing.parse import limits
from otsing.parse.html import markup
from otsing.parse.html import page as html
from otsing.parse.registry import ParserFault, parse
from tests.support.parsing import PROSE, fetched, parsed


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<ul><li>", "<a href=/><object>"])
def test_tags_nested_100_000_deep_lose_no_text(opening):
    page = parsed(f"<p>before</p>{opening * (100_000 // opening.count('<'))}<p>after")
    assert (page.rejection, page.content.main_text) == (None, "before\nafter")


def test_a_body_of_over_a_million_characters_is_kept_to_its_last_word():
    page = parsed(f"<p>{PROSE * 15_000} finial")
    assert page.content.main_text.endswith("finial")
    assert page.truncations == ()


@pytest.mark.parametrize("content_type", ["text/html", "text/plain"])
def test_text_past_the_limit_is_cut(content_type):
    page = parsed(PROSE * 25_000, content_type)
    assert limits.MAX_TEXT - 2 <= len(page.content.main_text) <= limits.MAX_TEXT
    assert page.truncations == (Truncation.TEXT,)


def test_a_huge_title_heading_anchor_and_description_are_cut_between_words():
    huge = "roofs " * 10_000
    page = parsed(
        f"<title>{huge}</title><meta name=description content='{huge}'><h1><a href=/>{huge}"
    )
    content = page.content
    for text, limit in [
        (content.title, limits.MAX_TITLE),
        (content.headings[0], limits.MAX_TITLE),
        (content.description, limits.MAX_DESCRIPTION),
        (page.links[0].text, limits.MAX_ANCHOR),
    ]:
        assert limit - len("roofs ") <= len(text) <= limit
        assert text.endswith("roofs")


def test_a_huge_word_is_cut_but_text_without_spaces_is_not():
    chinese, listed = "屋顶" * 500, "a," * 500
    content = parsed(f"<p>{'õ' * 60_000} {chinese} {listed}").content
    assert content.main_text.split() == ["õ" * limits.MAX_WORD, chinese, listed]


def test_links_past_the_limit_are_left_out():
    document = parsed("".join(f"<a href=/{n}></a>" for n in range(limits.MAX_LINKS + 1)))
    assert (len(document.links), document.truncations) == (limits.MAX_LINKS, (Truncation.LINKS,))


def test_tags_past_the_limit_are_left_out():
    page = parsed("kept" + "</i>" * (limits.MAX_TAGS + 20_000) + "lost")
    assert (page.content.main_text, page.truncations) == ("kept", (Truncation.TAGS,))


def test_markup_that_takes_too_long_is_cut(monkeypatch):
    monkeypatch.setattr(markup, "MAX_TREE_SECONDS", 0.01)
    page = parsed("kept" + "<span>" * 1000 + "</p>" * 200_000 + "lost")
    assert (page.content.main_text, page.truncations) == ("kept", (Truncation.TANGLE,))


def test_links_that_take_too_long_are_cut(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINK_SECONDS", 0.01)
    # A link left open is opened again in each paragraph, with all of its address.
    assert parsed(f"<p><a href={'x' * 1_000_000}>" + "<p>x" * 20_000).truncations == (
        Truncation.LINKS,
    )


def test_a_gzip_bomb_is_unpacked_only_up_to_the_limit():
    entry = b"<url><loc>http://a.test/%b</loc></url>"
    xml = b"<urlset>" + entry % b"kept" + b" " * limits.MAX_SITEMAP_BYTES + entry % b"lost"
    document = parsed(gzip.compress(xml, 1), "application/gzip")
    assert ([link.url for link in document.links], document.truncations) == (
        ["http://a.test/kept"],
        (Truncation.SIZE,),
    )


def test_a_body_that_the_robot_cut_is_read_as_far_as_it_goes():
    page = parse(replace(fetched("<p>kept<a hre"), cut=True)).for_robot("OtsingBot")
    assert (page.content.main_text, page.truncations) == ("kept", (Truncation.SIZE,))


@pytest.mark.parametrize("fault", [MemoryError, ZeroDivisionError, BlockingIOError, BaseException])
def test_a_fault_in_a_parser_is_no_verdict_on_the_page(fault, monkeypatch):
    def failing(body):
        raise fault

    monkeypatch.setattr(html, "unwrap_inline", failing)
    with pytest.raises(ParserFault, match=fault.__name__):
        parsed("<p>text")
