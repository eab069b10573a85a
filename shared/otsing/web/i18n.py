"""The site's languages: which one a visitor gets, and its texts, numbers and dates."""

import re
import tomllib
from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib.resources import files

from babel import Locale, dates, lists, numbers, units

from otsing.model.settings import WEEK, Day
from otsing.web.request import HttpRequest

LANGUAGES = {"en": "English", "et": "Eesti", "id": "Bahasa Indonesia"}  # each has a texts/ file
SWITCH = "hl"  # the name of the parameter that changes the language, and of the cookie

_COOKIE = re.compile(rf"(?:^|;)\s*{SWITCH}=(\w+)")
# One item of Accept-Language (RFC 9110, 12.5.4).
_ACCEPTED = re.compile(r"\s*([a-z]{2,3})(?:[-_][\w-]*)?\s*(?:;\s*q=([01](?:\.\d*)?)\s*)?")


def choose(request: HttpRequest) -> str:
    """The language of the site's own texts."""
    return next((code for code in _wanted(request) if code in LANGUAGES), "en")


def preferred(request: HttpRequest) -> str | None:
    """The language that the visitor would most like to read, which the site need not have."""
    return next(iter(_wanted(request)), None)


def _wanted(request: HttpRequest) -> list[str]:
    """The language just switched to, the one switched to before, and then the browser's."""
    switched = [request.text(SWITCH), *_COOKIE.findall(request.headers.get("cookie", ""))]
    accepted = _accepted(request.headers.get("accept-language", ""))
    return [code for code in switched if code in LANGUAGES] + accepted


def _accepted(header: str) -> list[str]:
    matches = filter(None, map(_ACCEPTED.fullmatch, header.lower().split(",")))
    weighted = [(float(match[2] or 1), match[1]) for match in matches]
    return [code for weight, code in sorted(weighted, key=lambda pair: -pair[0]) if weight]


class Translator:
    """`t` in the templates: `t("results.total", n=3)` is "3 results"."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._locale = Locale(code)
        source = files("otsing.web").joinpath("texts", f"{code}.toml").read_text("utf-8")
        self.texts: dict[str, str | dict[str, str]] = {
            f"{section}.{name}": text
            for section, texts in tomllib.loads(source).items()
            for name, text in texts.items()
        }

    def __call__(self, key: str, n: float = 0, **values: object) -> str:
        text = self.texts[key]
        if isinstance(text, dict):
            text = text[self._locale.plural_form(n)]
        return text.format(n=self.number(n), **values)

    def translated(self, key: str, english: str) -> str:
        """The text if this language has one, else `english`: the API's own message, say."""
        return self(key) if key in self.texts else english

    def number(self, value: float, pattern: str | None = None) -> str:
        return numbers.format_decimal(value, pattern, self._locale)

    def date(self, day: date) -> str:
        return dates.format_date(day, "medium", self._locale)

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
