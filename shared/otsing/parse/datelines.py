"""Dates as people write them, and the words beside a date that say what it is the date of."""

import re
from enum import Enum, auto

# How each month's name begins, in the larger languages of Europe, Indonesian and Turkish.
_MONTHS = (
    "jan jaan ene gen ian tammi stycz led saus ocak янв січ",
    "feb fév fev veebr helmi lut úno vasar şub фев лют",
    "mar mär már maar mrt maalis břez kov мар берез",
    "apr ápr avr abr huhti kwie dub baland nis апр квіт",
    "may mai maj máj mei mag touko květ geguž мая май трав",
    "jun jún jūn juun juin giu iun kesä czerw června biržel haz июн черв",
    "jul júl jūl juul juil lug iul heinä lip červenc liep tem июл лип",
    "aug aoû ago agu elo sierp srp rugpj ağu авг серп",
    "sep set szep syys wrze září rugsėj eyl сен верес",
    "oct okt ott out loka paźd říj spal eki окт жовт",
    "nov noi marras listop lapkri kas ноя листоп",
    "dec déc dez dic des det joulu grud pros gruod ara дек груд",
)
_MONTH_BY_START = {x: number for number, row in enumerate(_MONTHS, 1) for x in row.split()}
_LONGEST_START = max(map(len, _MONTH_BY_START))
_YEAR, _NAME = r"(?P<year>(?:19|20)\d\d)(?!\d)", r"(?P<month>[^\W\d]{3,12})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_FORMS = [
    re.compile(rf"(?<![\w.]){form}", re.IGNORECASE)
    for form in (
        rf"{_DAY} (?:de |of )?{_NAME},? (?:de )?{_YEAR}",
        rf"{_NAME} {_DAY},? {_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<day>1[3-9]|[23]\d)/(?P<month>\d\d?)/{_YEAR}",  # with slashes, only where the
        rf"(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{_YEAR}",  # day cannot be the month
        rf"{_YEAR}(?:[-./年년] ?)(?P<month>\d\d?)(?:[-./月월] ?)(?P<day>\d\d?)(?!\d)",
    )
]
_HAS_A_YEAR = re.compile(r"(?:19|20)\d\d")

_CHANGED = re.compile(
    r"updat|modif|edited|revis|review|changed|aktualis|geändert|\bstand\b|mis à jour|actualiz"
    r"|atualiz|aggiorn|bijgewerkt|uppdater|oppdater|opdater|päivit|uuenda|muude|обновл|измен"
    r"|diperbarui|更新"
)
_PUBLISHED = re.compile(
    r"publi|posted|written|created|released|veröffentlicht|erschienen|pubblic|geplaatst|julkais"
    r"|avalda|postita|опублик|diterbit|diposting|公開|投稿|掲載|发布|發布"
    r"|^\W*(?:date|datum|fecha|data|kuupäev|дата|tanggal)\W*$"
)
_OF_SOMETHING_ELSE = re.compile(
    r"generated|built|build|copyright|©|today|deadline|\bdue\b|clos(?:es|ing)|start|begin|\bends?\b"
    r"|until|expir|born|last published"
)
# What may stand before a date that has no label: nothing, a weekday, or a byline.
_UNLABELLED = re.compile(r"\W*|[^\W\d]+\.?, *|(?:by|von|par|por) .*|.*[|•·—–] *")


class Kind(Enum):
    PUBLISHED = auto()
    CHANGED = auto()
    UNLABELLED = auto()
    UNKNOWN = auto()  # there are words before it, but none that we know
    OTHER = auto()  # of a build, a deadline or an event


def kind_after(words: str) -> Kind:
    """What a date is the date of, by the words before it on its line."""
    label = words.lower()
    if _OF_SOMETHING_ELSE.search(label):
        return Kind.OTHER
    # The nearer label counts: "Published by Ann, updated".
    ends = {
        kind: max((found.end() for found in pattern.finditer(label)), default=0)
        for kind, pattern in ((Kind.PUBLISHED, _PUBLISHED), (Kind.CHANGED, _CHANGED))
    }
    if any(ends.values()):
        return max(ends, key=ends.__getitem__)
    return Kind.UNLABELLED if _UNLABELLED.fullmatch(label) else Kind.UNKNOWN


def first_in(line: str) -> tuple[str, Kind] | None:
    """The first full date in a line, in ISO 8601, and what it is the date of."""
    if not _HAS_A_YEAR.search(line):
        return None
    matches = (found for form in _FORMS for found in form.finditer(line))
    for found in sorted(matches, key=re.Match.start):
        if month := _month(found["month"].lower()):
            return f"{found['year']}-{month}-{found['day']}", kind_after(line[: found.start()])
    return None


def _month(name: str) -> int | None:
    if name.isdecimal():
        return int(name)
    starts = (name[:size] for size in range(_LONGEST_START, 2, -1))
    return next(filter(None, map(_MONTH_BY_START.get, starts)), None)
