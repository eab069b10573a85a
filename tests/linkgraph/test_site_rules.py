"""The rules that need no whole site."""

import random
from itertools import pairwise

import pytest

from otsing.linkgraph.site import affixes, blocks, deploys, marks, posts, sketches
from otsing.linkgraph.site.posts import Dated
from otsing.model.document import Content, Link
from otsing.model.page import Page
from otsing.parse.registry import parse
from tests.linkgraph.sites import NOW, html, prose


@pytest.mark.parametrize(
    ("text", "labels", "rest"),
    [
        ("fees-2027-28", ["2027-28"], "fees"),
        ("Tasud 2024/25", ["2024/25"], "Tasud"),
        ("2026-careers-fair", ["2026"], "careers-fair"),
        ("catalog/202526/law", ["202526"], "catalog//law"),
        ("2027年度 入試", ["2027"], "年度 入試"),
        ("cs101-fa26", ["fa26"], "cs101"),
        ("Spring 2026 timetable", ["Spring 2026"], "timetable"),
        ("docs/2.x/shell", ["2.x"], "docs//shell"),
        ("manual-v3-1", ["v3-1"], "manual"),
        ("tool-2.0.0-rc1", ["2.0.0-rc1"], "tool"),
        ("api?version=2", ["2"], "api?version="),
        ("minutes-2026-05-12", [], "minutes-2026-05-12"),
        ("12.05.2026", [], "12.05.2026"),
        ("20260512", [], "20260512"),
        ("Room 101, RFC 2616, sofa26, ipv6", [], "Room 101, RFC 2616, sofa26, ipv6"),
    ],
)
def test_marks(text, labels, rest):
    assert ([mark.label for mark in marks.find(text)], marks.without(text)) == (labels, rest)


@pytest.mark.parametrize(
    "labels",
    [["1.9", "1.10", "2.1", "2.x", "v3"], ["2025", "2025-26", "sp26", "Fall 2026", "2027"]],
)
def test_labels_from_the_oldest(labels):
    assert all(marks.newness(old) < marks.newness(new) for old, new in pairwise(labels))


def test_any_text_has_marks_that_can_be_sorted_and_taken_out():
    chance = random.Random(1)
    pieces = [
        "20",
        "26",
        "v",
        ".",
        "-",
        "/",
        "x",
        " ",
        "fa",
        "ſp",
        "WI",
        "٢",
        "rc",
        "1",
        "?v=",
        "İ",
    ]
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=8))
        found = marks.find(text)
        assert all(marks.newness(x.label) and text[x.start : x.end] == x.label for x in found)
        assert len(marks.without(text)) <= len(text) - sum(len(x.label) for x in found)


def test_the_spellings_of_a_url_have_one_address():
    spellings = ["http://a.test/x", "https://www.a.test/x/", "http://a.test/x/index.html"]
    assert set(map(marks.address, [*spellings, "http://a.test/x.html"])) == {"a.test/x"}


NAMES = ["Law", "Art", "Music", "Maths", "Physics", "History"]
OTHERS = [f"Page {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]


@pytest.mark.parametrize(
    ("patterns", "others", "expected"),
    [
        (["{} | Uni"], [], ("", " | Uni")),
        (["Uni: {}"], [], ("Uni: ", "")),
        (["{}｜大学"], [], ("", "｜大学")),
        (["{} – Courses – Uni"], [f"{x} – Uni" for x in OTHERS], ("", " – Courses – Uni")),
        (["{} - Manual 1.0", "{} - Manual 2.0"], [], ("", " - Manual 1.0")),
        (["{} - BA", "{} - MA"], OTHERS, ("", "")),
        (["{} | 2026"], [], ("", "")),
        (["{}-based learning"], [], ("", "")),
    ],
)
def test_affixes(patterns, others, expected):
    headings = {pattern.format(name): name for pattern in patterns for name in NAMES}
    assert affixes.find(headings | dict.fromkeys(others, ""))[patterns[0].format("Law")] == expected


def test_the_editions_of_one_title_make_no_affix():
    titles = [f"Fees {year} - what you pay" for year in range(2020, 2027)]
    assert set(affixes.find(dict.fromkeys(titles, "Fees")).values()) == {("", "")}


@pytest.mark.parametrize(
    ("changes", "pages", "shared"),
    [
        ([1, 1, 1, 9000], 4, {1}),
        ([1, 1, 1, 9000], 100, set()),
        (range(1, 13), 1000, set(range(1, 13))),
        (range(1000, 50_000, 1000), 49, set()),
    ],
)
def test_deploys(changes, pages, shared):
    assert deploys.times(changes, pages) == shared


PUBLISHED = '<meta property="article:published_time" content="2026-05-03T10:00:00Z">'
POSTING = '<script type="application/ld+json">{"@type": "BlogPosting"}</script>'


@pytest.mark.parametrize(
    ("path", "head", "line", "expected"),
    [
        ("a", PUBLISHED, "", Dated.NOT),
        ("a", PUBLISHED, "Last updated 3 May 2026", Dated.NOT),
        ("a", PUBLISHED, "2026年5月3日", Dated.SHOWN),
        ("a", PUBLISHED, "3 мая 2026 г.", Dated.SHOWN),
        ("a", PUBLISHED, "03.05.26", Dated.SHOWN),
        ("a", "", "3 May 2026", Dated.SHOWN),
        ("a", PUBLISHED + POSTING, "two days ago", Dated.DECLARED),
        ("2026/05/a", "", "", Dated.IN_ADDRESS),
        ("2026/05/", "", "", Dated.NOT),
        ("2026/a", "", "", Dated.NOT),
    ],
)
def test_posts(path, head, line, expected):
    markup = html("Title", f"{line}</p><p>{prose(1)}", head=head).encode()
    page = Page(f"http://a.test/{path}", markup, {"content-type": "text/html;charset=utf-8"}, NOW)
    assert posts.of_page(page.url, parse(page).content) is expected


@pytest.mark.parametrize("words", [100, 20_000])
def test_similarity_is_about_the_share_of_text_in_common(words):
    def similarity(shared):
        common = prose(0, round(words * shared))
        texts = (f"{common} {prose(seed, round(words * (1 - shared)))}" for seed in (1, 2))
        return sketches.similarity(*map(sketches.sketch, texts))

    for shared in (0, 0.5, 0.95, 1):
        assert similarity(shared) == pytest.approx(shared / (2 - shared), abs=0.15)


def test_a_page_of_very_many_lines_has_few_blocks_that_cover_it_all():
    lines = [f"This is line number {number}." for number in range(50_000)]
    found = blocks.of_page("http://a.test/", Content(main_text="\n".join(lines)), [], "")
    assert len(found) < 1000
    assert sum(block.size for block in found) >= sum(map(len, lines))


def test_a_block_that_a_page_has_beside_its_footers_is_its_own():
    address = "College Road 1, Northfield, telephone 555 0143"
    content = Content(main_text=f"Contact\n{address}", other_text=f"Home\nA note\n{address}")
    menu = [Link("http://a.test/", "Home", in_menu=True)]
    [*_, block] = blocks.of_page("http://a.test/contact", content, menu, "Contact")
    own = blocks.without_template(content, menu, [block.hash])
    assert (own.main_text, own.quotable_other_text) == (content.main_text, "A note")
    assert sorted(own.other_text.split("\n")) == sorted(content.other_text.split("\n"))
