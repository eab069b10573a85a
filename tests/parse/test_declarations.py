"""What a page's markup says that it is, and which of its links are its menus."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.parsing import PROSE, parsed

LINK = "<a href=/fees>Fees</a>"


def json_ld(*nodes):
    return f'<script type="application/ld+json">{json.dumps({"@graph": nodes})}</script>{PROSE}'


@pytest.mark.parametrize(
    ("html", "in_menu"),
    [
        (f"<nav>{LINK}</nav>", True),
        (f"<div role=navigation>{LINK}</div>", True),
        (f"<ul class=mainMenu style=display:none><li>{LINK}</ul>", True),
        (f"<div id=topnav>{LINK}</div>", True),
        (f"<p>{LINK}", False),
        (f"<div class=unavailable>{LINK}</div>", False),
        (f"<div class=nav-wrapper><main>{LINK}</main></div>", False),
        (f"<nav><ul class=pagination><li>{LINK}</ul></nav>", False),
        (f"<nav aria-label=Breadcrumb>{LINK}</nav>", False),
        (f"<nav class=post-navigation><div class=nav-links>{LINK}</div></nav>", False),
    ],
)
def test_a_link_is_in_a_menu_if_the_markup_says_so(html, in_menu):
    assert [link.in_menu for link in parsed(html).links] == [in_menu]


def test_keywords_come_from_meta_tags_and_json_ld():
    metas = (
        "<meta name=Keywords content='tin, slate;; tin'><meta property=article:tag content=zinc>"
    )
    content = parsed(metas + json_ld({"keywords": ["green roof", None]})).content
    assert content.keywords == ("tin", "slate", "zinc", "green roof")


def test_types_are_those_of_the_page_and_not_of_its_parts():
    html = """<meta property=og:type content=Article><div itemtype=https://schema.org/Course>
        <p itemprop=provider itemtype=https://schema.org/Organization>"""
    content = parsed(
        html + json_ld({"@type": ["BlogPosting"], "author": {"@type": "Person"}})
    ).content
    assert content.types == ("blogposting", "course", "article")


FAIR = {"@type": "Event", "name": "Fair", "startDate": "2031-05-01"}


@pytest.mark.parametrize(
    ("html", "day"),
    [
        (json_ld(FAIR), 2),
        (json_ld(FAIR | {"@type": "MusicEvent", "endDate": "2031-05-04T00:00Z"}), 4),
        (json_ld(FAIR, FAIR | {"startDate": "2031-05-08"}), 9),
        ("<p itemtype=http://schema.org/Event><time itemprop=startDate datetime=2031-05-01>", 2),
        (json_ld(FAIR, FAIR | {"name": "Concert"}), None),
        (json_ld(FAIR | {"startDate": "9999-12-31"}), None),
    ],
)
def test_a_page_about_one_event_says_when_it_is_over(html, day):
    assert parsed(html).content.event_ends == (day and datetime(2031, 5, day, tzinfo=UTC))
