"""The prefix or suffix that a site repeats in its titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from otsing.linkgraph.site import marks

_SEPARATOR = re.compile(r" (?:[-|–—·•»«›>/~]|::?) |[｜|]|(?<=\S): ")
_FEWEST = 3  # titles that have an affix, if they are half of the site's
_FEWEST_IN_A_SECTION = 5
_MOST_SEPARATORS = 8

Splits = Callable[[str], Iterator[tuple[str, str]]]
"""From a title to each affix that it may have, the shortest first, with the rest of the title."""


def find(headings: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Each of a site's titles with its prefix and suffix, given each with its page's heading."""
    suffixes = _repeated(headings, _suffixes)
    rests = {title: title.removesuffix(suffixes[title]) for title in headings}
    prefixes = _repeated({rests[title]: headings[title] for title in headings}, _prefixes)
    return {title: (prefixes[rests[title]], suffixes[title]) for title in headings}


def _repeated(headings: dict[str, str], splits: Splits) -> dict[str, str]:
    """Editions of a title count once, as do those of an affix."""
    titles: dict[str, dict[str, bool]] = defaultdict(dict)  # by affix, by the rest of each title
    for title, heading in headings.items():
        for affix, rest in splits(title):
            is_heading = bool(heading) and marks.subject(heading) in marks.subject(rest)
            titles[marks.subject(affix)][marks.subject(rest)] = is_heading
    whole = len(set(map(marks.subject, headings)))
    affixes_of = Counter(rest for rests in titles.values() for rest in rests)

    def is_repeated(affix: str, rests: dict[str, bool]) -> bool:
        if len(rests) >= max(_FEWEST, whole / 2):
            return True
        # A section's name is left out of its pages' headings. The word or two that tell
        # "Law - BA" from "Law - MA" may be too, and stay.
        return (
            len(rests) >= _FEWEST_IN_A_SECTION
            and _most(rests.values())
            and (len(affix.split()) > 2 or _most(affixes_of[rest] == 1 for rest in rests))
        )

    repeated = {affix for affix, rests in titles.items() if affix and is_repeated(affix, rests)}

    def longest(title: str) -> str:
        found = (affix for affix, _ in splits(title) if marks.subject(affix) in repeated)
        return max(found, key=len, default="")

    return {title: longest(title) for title in headings}


def _suffixes(title: str) -> Iterator[tuple[str, str]]:
    for separator in list(_SEPARATOR.finditer(title))[: -_MOST_SEPARATORS - 1 : -1]:
        if separator.start() and separator[0] != ": ":
            yield title[separator.start() :], title[: separator.start()]


def _prefixes(title: str) -> Iterator[tuple[str, str]]:
    for separator in list(_SEPARATOR.finditer(title))[:_MOST_SEPARATORS]:
        if separator.end() < len(title):
            yield title[: separator.end()], title[separator.end() :]


def _most(answers: Iterable[bool]) -> bool:
    counts = Counter(answers)
    return counts[True] > counts[False]
