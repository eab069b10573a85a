import random
from itertools import pairwise

import duckdb
import pytest

from otsing.catalogue.collation import sort_key

LETTERS = {
    "cs": "á č ch ď é ě í ň ó ř š ť ú ů ý ž",
    "da": "æ ø å aa ö ü é",
    "de": "ä ö ü ß",
    "es": "á é í ñ ó ú ü",
    "et": "š ž õ ä ö ü",
    "fi": "å ä ö ü š ž",
    "fr": "à ç é è ê ë î ô œ û",
    "hr": "č ć dž đ lj nj š ž",
    "lt": "ą č ę ė į š ų ū ž",
    "lv": "č ģ ķ ļ ņ š ž",
    "nb": "æ ø å aa ö ü",
    "pl": "ą ć ę ł ń ó ś ź ż",
    "ro": "ă â î ș ț",
    "sk": "á ä č ch ď é í ĺ ľ ň ó ô ŕ š ť ú ý ž",
    "sl": "č ć š ž",
    "sv": "å ä ö ü é",
    "tr": "ç ğ ı I İ ö ş ü",
}


@pytest.mark.parametrize("language", LETTERS)
def test_the_order_of_letters_is_icus(language):
    chance, letters = random.Random(1), [*"abcdefghijklmnopqrstuvwxyz", *LETTERS[language].split()]
    words = {"".join(chance.choices(letters, k=3)) for _ in range(2000)}
    words = {word for word in words if "aå" not in word.lower()}  # ICU sees an "aa" in it
    query = f"FROM unnest($words) AS words(word) ORDER BY icu_sort_key(word, '{language}')"
    by_icu = [word for (word,) in duckdb.connect().execute(query, {"words": [*words]}).fetchall()]
    keys = [(sort_key(word, language)[0], word) for word in by_icu]
    assert [(a[1], b[1]) for a, b in pairwise(keys) if a[0] > b[0]] == []


@pytest.mark.parametrize("language", ["cs", None])
def test_numbers_go_by_their_value(language):
    names = [
        "3D",
        "20 Club",
        "School",
        "School 2",
        "School 2b",
        "School 09",
        "School 10",
        "Schools",
    ]
    assert sorted(set(names), key=lambda name: sort_key(name, language)) == names
