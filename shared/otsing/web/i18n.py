"""The site's texts, numbers and dates in each of its languages."""

import re
import tomllib
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files

from babel import Locale, dates, lists, numbers, units

from otsing.model.settings import WEEK, Day, FieldType

_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d))?")

Texts = dict[str, str | dict[str, str]]  # a table has a text for each plural form


@cache
def texts(code: str) -> Texts:
    """One language's, by keys such as "results.total"."""
    source = files("otsing.web").joinpath("texts", f"{code}.toml").read_text("utf-8")
    sections = tomllib.loads(source).items()
    return {f"{section}.{name}": text for section, own in sections for name, text in own.items()}


class Translator:
    """`t` in the templates: `t("results.total", n=3)` is "3 results"."""

    def __init__(self, code: str) -> None:
        self.code, self.texts = code, texts(code)
        self._locale = Locale(code)

    def __call__(self, key: str, n: float = 0, **values: object) -> str:
        text = self.texts[key]
        if isinstance(text, dict):
            text = text[self._locale.plural_form(n)]
        return text.format(n=self.number(n), **values) if "{" in text else text

    def translated(self, key: str, english: str) -> str:
        """The text if this language has one, else `english`: the API's own message, say."""
        return self(key) if key in self.texts else english

    def number(self, value: float, pattern: str | None = None) -> str:
        return _number(value, pattern, self.code)

    def date(self, day: date) -> str:
        return _date(day.year, day.month, day.day, self.code)

    def field_value(self, value: float | str, kind: FieldType) -> str:
        """A number under 10,000 may be a year, so it has no separator. A time is the page's own."""
        if not isinstance(value, str):
            return self.number(value, "0.###" if abs(value) < 10_000 else None)
        if kind == "date" and (day := _DAY.match(value)):
            return f"{self.date(date.fromisoformat(day[1]))} {day[2] or ''}".strip()
        return value

    def size(self, count: int) -> str:
        if count < 999_500:
            return f"{self.number(max(1, round(count / 1000)))} kB"
        return f"{self.number(count / 1e6, '0.0')} MB"

    def duration(self, amount: float, unit: str) -> str:
        return units.format_unit(amount, f"duration-{unit}", locale=self._locale)

    def days(self, days: Iterable[Day]) -> str:
        names = dates.get_day_names(locale=self._locale)
        places = sorted({WEEK.index(day) for day in days})
        return lists.format_list([names[place] for place in places], locale=self._locale)

    def language(self, code: str) -> str:
        return str(self._locale.languages.get(code, code))


translator = cache(Translator)


# Babel takes 10 µs for each, and a page of results has a hundred.
@lru_cache(maxsize=4096)
def _number(value: float, pattern: str | None, code: str) -> str:
    return numbers.format_decimal(value, pattern, code)


@lru_cache(maxsize=4096)
def _date(year: int, month: int, day: int, code: str) -> str:
    return dates.format_date(date(year, month, day), "medium", code)
