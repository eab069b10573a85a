"""Numbers that are written in groups: 978-1-234-56789-7, (202) 555-0143, 1,500,000.

Each group is a word of its own. The whole is also found by its digits alone, however it is grouped.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain

from otsing.analysis.memo import Memo

MIN_DIGITS = 4  # of an amount
MIN_CODE_DIGITS = 6  # of any other number: 2.14 is not 214, and 10-20 is not 1020
_MAX_DIGITS = 24
_MAX_GROUPS = 8  # with more it is a row of a table
_MAX_PREFIXES = 2  # groups that a caller may leave off: +44 (0)20 7946 0958

_RUN = re.compile(r"\d(?<!\d\d)\d*+(?:(?:[-‐‑–./,'’]| ?\(|\)[ -]?| [-–/] | )\d++)++")
_DIGITS = re.compile(r"\d+")
# In thousands, or in India's lakhs. After a single point, three digits are more often a fraction.
_AMOUNT = re.compile(
    r"(?<![\d.,])[1-9]\d{0,2}"
    r"(?:([,'’ .])\d{3}(?:\1\d{3})+|(?:,\d\d)*,\d{3}|['’ ]\d{3}|\.\d\d0)(?!\d)"
)
# A list, a fraction or a version, whose groups make no one number.
_NO_CODE = re.compile(r",|^[^.]*\.[^.]*$|\.\d(?!\d)")


def in_ascii(text: str) -> str:
    """With the digits of every script as 0 to 9."""
    return _DIGITS.sub(_ascii_digits, text) if not text.isascii() else text


def _ascii_digits(found: re.Match[str]) -> str:
    return "".join(str(unicodedata.decimal(digit)) for digit in found[0])


def grouped(text: str) -> Iterator[str]:
    """The digits of each of a text's numbers in groups."""
    readings = chain.from_iterable(_READINGS.each(_RUN.findall(text)))
    return (digits for digits, _, _ in readings)


def places(text: str) -> Iterator[tuple[int, int, str]]:
    """The same, each after its start and its end."""
    for run in _RUN.finditer(text):
        for digits, start, end in _READINGS[run[0]]:
            yield run.start() + start, run.start() + end, digits


def joined(groups: Sequence[str]) -> list[str]:
    """The number that a query's neighbouring groups of digits may be, if they may be one."""
    digits = "".join(groups)
    is_code = MIN_CODE_DIGITS <= len(digits) <= _MAX_DIGITS
    return [digits] if len(groups) > 1 and (is_code or _AMOUNT.fullmatch(",".join(groups))) else []


def _readings(written: str) -> tuple[tuple[str, int, int], ...]:
    run = in_ascii(written)
    spans = [amount.span() for amount in _AMOUNT.finditer(run) if len(amount[0]) <= _MAX_DIGITS]
    groups = [group.span() for group in _DIGITS.finditer(run)]
    if len(groups) <= _MAX_GROUPS and not _NO_CODE.search(run):
        # What follows a space may be another number: 555-0143 24 hours.
        lasts = (-1, -2) if run[groups[-1][0] - 1] == " " else (-1,)
        for last in lasts:
            for start, _ in groups[:last][: _MAX_PREFIXES + 1]:
                end = groups[last][1]
                if MIN_CODE_DIGITS <= sum(map(str.isdigit, run[start:end])) <= _MAX_DIGITS:
                    spans.append((start, end))
    return tuple(
        ("".join(_DIGITS.findall(run, start, end)), start, end) for start, end in sorted(set(spans))
    )


_READINGS = Memo(_readings, 20_000, keep=lambda run: len(run) <= 2 * _MAX_DIGITS)
