"""What a page's place in its site is worth, whatever the query.

It is worked out when the page is written, so that a search reads one number and a few terms.
"""

import math
import re
from enum import StrEnum
from hashlib import blake2b
from typing import NamedTuple, Self

from otsing.index import names
from otsing.model.document import Content
from otsing.model.record import is_record
from otsing.model.signals import PageKind, Signals

_POST = 0.6  # the factor of a dated post, for a short query
_POST_IF_LONG = 0.85
_LISTING = 0.4
_PAST = 0.4
_IN_MENU = 1.3
_A_CLICK = 0.95
_UNREACHED = 4  # the clicks that a page counts for if no links lead to it from the front page
_PROMINENT_CLICKS = 1
_A_LINKING_SITE = 0.05  # by the logarithm of their number
_PAGERANK = 0.0125  # a site can raise its own, so other sites count for more
_NUMBER = re.compile(r"\d+")


class Trait(StrEnum):
    """The terms of `fields.TRAITS`. A page has just one of the first four."""

    FIRST = "first"  # no other page stands for it
    SECOND_COPY = "second copy"  # of true duplicates, it shows if the first cannot
    SECOND_EDITION = "second edition"
    FURTHER = "further"  # of either kind
    PROMINENT = "prominent"
    POST = "post"


# By `places`. An edition that says just what the current one does is its copy as well.
_SECONDS = {
    (0, 0): Trait.FIRST,
    (0, 1): Trait.SECOND_COPY,
    (1, 0): Trait.SECOND_EDITION,
    (1, 1): Trait.SECOND_EDITION,
}


class Standing(NamedTuple):
    rank: int = 0
    linking_sites: int = 0
    clicks: int | None = None
    in_menu: bool = False
    kind: str = PageKind.STANDING
    is_past: bool = False

    @classmethod
    def of(cls, signals: Signals) -> Self:
        return cls(
            signals.rank,
            signals.sites,
            signals.clicks,
            signals.in_menu,
            signals.page_kind,
            signals.is_past,
        )

    @property
    def for_links(self) -> float:
        by_sites = _A_LINKING_SITE * math.log1p(self.linking_sites)
        return 1 + by_sites + _PAGERANK * math.log1p(self.rank)

    @property
    def for_prominence(self) -> float:
        """It is 1 for a page that no analysis has seen yet."""
        clicks = _UNREACHED if self.clicks is None else min(self.clicks, _UNREACHED)
        clicks = max(clicks, 1)  # the front page mentions much, and is about none of it
        return (_IN_MENU if self.in_menu else 1) * _A_CLICK ** (clicks - _UNREACHED)

    def for_kind(self, *, is_long: bool) -> float:
        if self.kind == PageKind.POST:
            return for_post(is_long=is_long)
        return _LISTING if self.kind == PageKind.LISTING else 1

    @property
    def for_time(self) -> float:
        return _PAST if self.is_past else 1

    def prior(self, *, is_long: bool) -> float:
        return self.for_links * self.for_prominence * self.for_kind(is_long=is_long) * self.for_time


def for_post(*, is_long: bool) -> float:
    return _POST_IF_LONG if is_long else _POST


def traits(signals: Signals, claimed_language: str) -> list[str]:
    found: list[str] = [_place_trait(signals)]
    is_near = signals.clicks is not None and signals.clicks <= _PROMINENT_CLICKS
    if signals.page_kind is PageKind.POST:
        found.append(Trait.POST)
    elif signals.page_kind is PageKind.STANDING and (signals.in_menu or is_near):
        found.append(Trait.PROMINENT)
    group = signals.group
    if group and claimed_language not in ("", names.claimed_language(group.shown, ())):
        found.append(copy_in(claimed_language))
    return found


def _place_trait(signals: Signals) -> Trait:
    return _SECONDS.get(places(signals), Trait.FURTHER)


def copy_in(language: str) -> str:
    """The trait of a duplicate that is offered in another language than the group's first page."""
    return f"copy in {language}"


def places(signals: Signals) -> tuple[int, int]:
    """Among its editions, and among its duplicates. The page that stands for the others has 0."""
    edition, group = signals.edition, signals.group
    return edition.place if edition else 0, group.place if group else 0


def fold_keys(url: str, content: Content, signals: Signals, audience: str) -> tuple[int, int]:
    """`fields.GROUP` and `fields.SERIES`. Exact copies share them before any analysis."""
    texts = (audience, content.title, content.main_text, content.other_text)
    may_be_copy = content.main_text and not is_record(url)  # records may differ in a field alone
    same = signals.group.id if signals.group else "\0".join(texts) if may_be_copy else url
    group = _number(same)
    return group, _number(signals.edition.series) if signals.edition else group


def _number(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=6).digest())


def edition_name(text: str) -> str:
    """A label, or a word of a query, by its numbers: v1.7 is "1 7". It is "" if it has none."""
    return " ".join(_NUMBER.findall(text))


def edition_names(signals: Signals) -> list[str]:
    """2027-28 is also named by 2027 and by 2027/2028."""
    if not signals.edition or not (name := edition_name(signals.edition.label)):
        return []
    first, *rest = name.split()
    if len(first) == 4 and len(rest) == 1 and (int(first) + 1) % 100 == int(rest[0]) % 100:
        following = str(int(first) + 1)
        return [first, f"{first} {following}", f"{first} {following[2:]}"]
    return [name]
