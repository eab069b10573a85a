import re
from datetime import date

import pytest

from otsing.search.answer import Notice
from otsing.search.limits import Fault
from otsing.web.i18n import translator
from otsing.web.languages import LANGUAGES


@pytest.mark.parametrize(
    ("headers", "parameters", "language"),
    [
        ({}, {}, "en"),
        ({"Accept-Language": "et-EE,et;q=0.9,en;q=0.8"}, {}, "et"),
        ({"Accept-Language": "fi, en;q=0.5, ID;q=0.7"}, {}, "id"),
        ({"Accept-Language": "et;q=0, fi"}, {}, "en"),
        ({"Accept-Language": ";;q=,et;q=x"}, {}, "en"),
        ({"Accept-Language": "et", "Cookie": 'odd="{; hl=id'}, {}, "id"),
        ({"Cookie": "hl=id"}, {"hl": "et"}, "et"),
        ({"Accept-Language": "et"}, {"hl": "../en"}, "et"),
    ],
)
def test_the_language_is_the_one_switched_to_or_the_browsers(site, headers, parameters, language):
    assert f'<html lang="{language}">' in site.get("/help", headers, **parameters).text


def _blanks(texts):
    return {key: set(re.findall(r"{(\w+)}", str(text))) for key, text in texts.items()}


@pytest.mark.parametrize("code", sorted(LANGUAGES.keys() - {"en"}))
def test_every_text_is_translated_with_the_same_blanks(code):
    translated = _blanks(translator(code).texts)
    assert _blanks(translator("en").texts).items() <= translated.items()
    assert {f"errors.{fault}" for fault in Fault} <= translated.keys()
    assert {f"notices.{notice.name.lower()}" for notice in Notice} <= translated.keys()


def test_numbers_and_dates_are_written_as_the_language_writes_them():
    en, et, indonesian = map(translator, LANGUAGES)
    assert [en("results.total", n) for n in (1, 12_345)] == ["1 result", "12,345 results"]
    assert et("results.total", 12_345) == "12\N{NO-BREAK SPACE}345 tulemust"
    assert et.date(date(2026, 3, 1)) == "1. märts 2026"
    assert [indonesian.size(n) for n in (90, 5120, 2_500_000)] == ["1 kB", "5 kB", "2,5 MB"]
