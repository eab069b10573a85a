"""Which of some editions is the current one: that which the site itself leads to."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from otsing.linkgraph.site import marks
from otsing.linkgraph.site.page import Menu, Page

Editions = Mapping[str, Sequence[Page]]  # by label: a whole folder, or the spellings of one page

# Sites in any language use these few words, and they only add to what the links say.
CURRENT_NAMES = ("current", "stable")
LATEST_NAMES = ("latest", "")  # the newest, which at times is not yet released
_UNRELEASED = re.compile(
    r"(?<![a-z])(?:alpha|beta|rc|dev|devel|draft|preview|nightly|snapshot|unstable|unreleased"
    r"|pre-?release)(?![a-z])",
    re.IGNORECASE,
)
UNRELEASED_NAMES = ("dev", "devel", "beta", "nightly", "next", "master", "main", "trunk")
_FAR = 3  # clicks; beyond it, a page's distance is its chance place in some long list


def in_order(editions: Editions, now: float) -> list[str]:
    """The labels: the current edition's, and then the others from the newest."""
    labels = sorted(editions, key=lambda label: (marks.newness(label), label), reverse=True)
    label_at = {page.address: label for label in labels for page in editions[label]}
    canonical = Counter(
        named
        for label in labels
        for page in editions[label]
        if page.facts.canonical
        and (named := label_at.get(marks.address(page.facts.canonical), label)) != label
    )
    tests: list[Callable[[str], float]] = [  # the least wins, and a tie goes to the next test
        lambda label: -canonical[label],
        lambda label: _is_unreleased(label, editions[label]),
        lambda label: label not in CURRENT_NAMES,
        lambda label: min(min(_clicks(page), _FAR) for page in editions[label]),
        lambda label: min(_clicks(page) for page in editions[label]) == math.inf,
        lambda label: all(page.best_menu < Menu.MAIN for page in editions[label]),
        lambda label: bool(marks.newness(label)),  # a name, or no label, is kept up to date
        lambda label: label not in LATEST_NAMES,
    ]
    best = _without_other_events(labels, editions, now)
    for test in tests:
        results = {label: test(label) for label in best}
        least = min(results.values())
        best = [label for label in best if results[label] == least]
    current = _clearly_most_linked(best, editions)
    return [current, *(label for label in labels if label != current)]


def _without_other_events(labels: list[str], editions: Editions, now: float) -> list[str]:
    """Of events only the next is left, or the last if all are over."""
    ends = {
        label: end
        for label in labels
        if all(page.facts.event_ends for page in editions[label])
        and (end := max(page.facts.event_ends or 0 for page in editions[label]))
    }
    coming = min(ends, key=lambda label: (ends[label] < now, abs(ends[label] - now)), default=None)
    return [label for label in labels if label == coming or label not in ends]


def _is_unreleased(label: str, pages: Sequence[Page]) -> bool:
    entry = min(pages, key=lambda page: (_clicks(page), len(page.url), page.url))
    texts = [anchor.text for anchor in entry.signals.anchors if anchor.inside]
    names = (label, entry.facts.title, entry.facts.heading, *texts)
    return label in UNRELEASED_NAMES or any(map(_UNRELEASED.search, names))


def _clearly_most_linked(labels: list[str], editions: Editions) -> str:
    """The first, unless the front page or a page beside it leads twice as often to another folder.

    Lone pages have too few links to tell by.
    """

    def links(label: str) -> int:
        pages = editions[label]
        nearest = min(map(_clicks, pages))
        if nearest >= _FAR or len({page.address for page in pages}) == 1:
            return 0
        return max(page.nearer_links for page in pages if _clicks(page) == nearest)

    most = max(labels, key=links)
    return most if links(most) >= 2 * links(labels[0]) else labels[0]


def _clicks(page: Page) -> float:
    return math.inf if page.signals.clicks is None else page.signals.clicks
