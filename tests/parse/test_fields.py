"""A site's own fields, and a page's type and picture."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.model.parse_settings import FieldDefinition, ParseSettings
from otsing.parse import field_values
from otsing.parse.limits import MAX_FIELD_VALUES
from otsing.parse.registry import parse
from otsing.storage.documents import decode, encode
from tests.support.parsing import PROSE, fetched


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def document(html, *sources, type="keyword"):
    fields = (FieldDefinition("x", sources, type),)
    return parse(fetched(f"{html}<p>{PROSE}"), ParseSettings(fields=fields))


def values(*arguments, **options):
    return dict(document(*arguments, **options).content.fields).get("x", ())


COURSE = json_ld(
    {
        "@graph": [
            {"@type": "CollegeOrUniversity", "url": "http://a.test", "name": "U", "telephone": "1"},
            {"@type": "WebPage", "name": "Roofing | U", "author": {"@id": "#ann"}},
            {"@type": "Person", "@id": "#ann", "name": "Ann", "image": "/ann.jpg"},
            {"@type": "ImageObject", "@id": "#picture", "url": "/roof.jpg"},
            {
                "@type": ["Course"],
                "name": "Tin &amp; slate",
                "url": "http://roofing.test/",
                "image": {"@id": "#picture"},
                "offers": [
                    {"price": 9790, "availability": "https://schema.org/InStock"},
                    {"price": "£13,290"},
                ],
                "hasCourseInstance": {"location": [{"name": "City"}, "Online", "Online"]},
            },
        ]
    }
)
PAGE = f"""<script type="application/ld+json">{{"broken": </script>{COURSE}
    <meta name=Level content=" Postgraduate "><meta name=keywords content="tin, slate">
    <b class=mode>Full-time</b><b class=mode>Part-time</b><time datetime=2031-05-01>May</time>"""


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ("meta:absent meta:LEVEL jsonld:name", ("Postgraduate",)),
        ("meta:keywords", ("tin", "slate")),
        ("jsonld:name", ("Tin & slate",)),
        ("jsonld:telephone", ()),
        ("jsonld:CollegeOrUniversity.telephone", ("1",)),
        ("jsonld:author", ("Ann",)),
        ("jsonld:offers.availability", ("InStock",)),
        ("jsonld:hasCourseInstance.location", ("City", "Online")),
        ("css:.mode", ("Full-time", "Part-time")),
        ("css:time", ("2031-05-01",)),
    ],
)
def test_the_first_source_with_a_value_gives_a_field_its_values(sources, expected):
    assert values(PAGE, *sources.split()) == expected


def test_a_page_has_the_type_and_the_picture_of_its_subject():
    content = document(PAGE).content
    assert (content.type, content.image) == ("Course", "http://a.test/roof.jpg")
    assert (
        document(json_ld([{"@type": "Organization"}, {"@type": "Event"}])).content.type == "Event"
    )
    assert document("<meta property=og:image content=/i/site-logo.png>").content.image is None
    assert document("<meta property=og:image content=javascript:x>").content.image is None


def test_each_listed_property_leads_to_its_value():
    properties = dict(document(PAGE).properties)
    assert {"offers.price", "author.name"} <= properties.keys()
    assert all(values(PAGE, f"jsonld:{path}")[0] == text for path, text in properties.items())


def test_a_value_that_cannot_be_read_is_noted_unless_a_later_source_has_one():
    html = f"<meta name=fee content='On request'>{COURSE}"
    assert document(html, "meta:fee", type="number").unread_fields == (("x", "On request"),)
    read = document(html, "meta:fee", "jsonld:offers.price", type="number")
    assert (read.content.fields, read.unread_fields) == ((("x", (9790, 13290)),), ())


def test_values_keep_their_types_when_stored_and_have_a_limit():
    html = "".join(f"<i>{number}</i> " for number in range(99))
    for type in ("keyword", "number"):
        parsed = document(html, "css:i", type=type)
        assert len(parsed.content.fields[0][1]) == MAX_FIELD_VALUES
        assert decode(encode(parsed)) == parsed


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("£13,290 a year", "en", 13290),
        ("13\u00a0290,00 €", "fr", 13290),
        ("13.290 €", "de", 13290),
        ("1.234,5", None, 1234.5),
        ("CHF 1'234.50", "de", 1234.5),
        ("₹1,00,000", "hi", 100000),
        ("1,250", "en", 1250),
        ("1,250", "de", 1.25),
        ("4.125", None, 4.125),
        ("0", None, 0),
        ("−3.5 °C", "en", -3.5),
        ("۱۴۰۳", "fa", 1403),
        ("13.290", "de", None),
        ("£9,250 (2025/26)", "en", None),
        ("10-20", "en", None),
        ("£13k", "en", None),
        ("1.5 million", "en", None),
        ("1.2.3", "en", None),
        ("Free", "en", None),
    ],
)
def test_a_number_is_read_as_sites_write_it_and_never_guessed(text, language, number):
    assert field_values.read(text, "number", language) == number


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2031-05-01", "2031-05-01"),
        ("2031-05-01T18:30+02:00", "2031-05-01T18:30:00+02:00"),
        ("Thu, 01 May 2031 18:30:00 GMT", "2031-05-01T18:30:00+00:00"),
        ("Thursday 1st May 2031, 6pm", "2031-05-01"),
        ("1.5.2031", "2031-05-01"),
        ("25/05/2031", "2031-05-25"),
        ("01/05/2031", None),
        ("May 2031", None),
        ("1–3 May 2031", None),
        ("2031-02-30", None),
    ],
)
def test_a_date_is_read_only_if_its_day_is_certain(text, date):
    assert field_values.read(text, "date") == date


def test_samples_suggest_a_type():
    samples = (["9790", "£1,200"], ["2031-05-01"], ["BIO101"], ["01632"], [])
    assert list(map(field_values.type_of, samples)) == ["number", "date", *["keyword"] * 3]


@given(st.text("0123456789.,' -£kT:+/", max_size=25), st.sampled_from(["en", "de"]))
def test_any_text_is_a_value_or_none(text, language):
    assert isinstance(field_values.read(text, "number", language), float | None)
    assert isinstance(field_values.read(text, "date", language), str | None)


KEYS = st.sampled_from(["@type", "@id", "@graph", "name", "image", "url", "author", "startDate"])
JSON = st.recursive(
    st.sampled_from([None, True, 1e400, 2.5, "", "Event", "#a", "\ud800", "2031-05-01"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(JSON)
def test_any_json_gives_a_document_that_can_be_stored(value):
    parsed = document(json_ld(value), "jsonld:author.name", "jsonld:name")
    assert decode(encode(parsed)) == parsed
