"""Which blocks of a page are its main text.

The markup and the share of link text settle it for most pages, in a fraction of a millisecond.
trafilatura, which takes many times as long, is asked only where they leave much prose out.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate, compress
from operator import mul

from otsing.parse.html import boilerplate, fallback_extractor
from otsing.parse.html.layout import HEADINGS, Layout

_SENTENCE = 60  # characters; a shorter block is more often a label, and counts for less
_LABEL_WEIGHT = 0.2
_CORE = 0.75  # the article is in the smallest element that holds this share of the prose
_CLEAN = 0.9  # it grows to an ancestor if this share of the added text is not boilerplate
_STRAY = 0.1  # with a larger share of the prose outside the article, trafilatura decides,
_MUCH = 500  # provided that this prose has at least so many characters
_MOST_CELLS = 12

SpanSum = Callable[[range], float]


class MainTextFinder:
    def __init__(self, layout: Layout, title: str) -> None:
        self._layout = layout
        self._page = range(len(layout.blocks))
        weights = list(map(_weight, layout.blocks, layout.linked))
        self._all_prose = _span_sums(weights)
        self.boilerplate, self._notices = boilerplate.find(layout, title, self._all_prose)
        self._own = [w > 0 and not f for w, f in zip(weights, self.boilerplate, strict=True)]
        self._admit_links()
        self._prose = _span_sums(map(mul, weights, self._own))

    def own_text(self) -> list[str]:
        """The blocks that are neither boilerplate nor links."""
        return list(compress(self._layout.blocks, self._own))

    def main(self) -> list[bool]:
        """For each block, whether it is main text."""
        article = self._from_headline(self._article())
        main = [own and at in article for at, own in enumerate(self._own)]
        if self._is_doubtful(article):
            main = self._without_notices(fallback_extractor.main(self._layout, main))
        if sum(map(len, compress(self._layout.blocks, main))) < _SENTENCE:
            # A directory or a table of contents: its links are what it has to say.
            main = [not each for each in self.boilerplate]
        return main if any(main) else self._without_notices([True] * len(main))

    def _without_notices(self, chosen: list[bool]) -> list[bool]:
        return [each and not notice for each, notice in zip(chosen, self._notices, strict=True)]

    def _article(self) -> range:
        """The blocks of the element that holds the article."""
        total = self._prose(self._page)
        # With over half of the prose, an element holds the block in the middle of the prose.
        middle = bisect_left(self._page, total / 2, key=lambda at: self._prose(range(at + 1)))
        around = (span for span in self._layout.spans.values() if middle in span)
        holders = {span for span in around if self._prose(span) > _CORE * total}
        article, *ancestors = sorted(holders | {self._page}, key=len)
        sizes = list(map(len, self._layout.blocks))
        size, own = (
            _span_sums(sizes),
            _span_sums(map(mul, sizes, self._own)),
        )
        for wider in ancestors:
            if own(wider) - own(article) < _CLEAN * (size(wider) - size(article)):
                break
            article = wider
        return article

    def _from_headline(self, article: range) -> range:
        """A headline and its lead often stand above the element with the body of the article."""
        headlines = self._layout.inside("h1") or self._layout.inside("h2")[:1]
        starts = [span.start for span in headlines if not self.boilerplate[span.start]]
        nearest = max((at for at in starts if at < article.stop), default=article.start)
        return range(min(nearest, article.start), article.stop)

    def _is_doubtful(self, article: range) -> bool:
        kept, own = self._prose(article), self._prose(self._page)
        stray, in_boilerplate = own - kept, self._all_prose(self._page) - own
        return stray > max(_STRAY * own, _MUCH) or in_boilerplate > max(kept, 4 * _MUCH)

    def _admit_links(self) -> None:
        """Counts a link as prose if it is a heading above prose, or a cell in a row of prose."""
        own, count = self._own, _span_sums(self._own)
        headings = self._layout.inside(", ".join(HEADINGS))
        wanted = [span for span in headings if span.stop < len(own) and own[span.stop]]
        wanted += [row for row in self._layout.inside("tr") if _is_row_of_text(row, count)]
        for at in compress(self._page, self._layout.covered(wanted)):
            own[at] = not self.boilerplate[at]


def _is_row_of_text(row: range, own_blocks: SpanSum) -> bool:
    """Not the one row of a table that lays out a whole page, with its menu in a cell."""
    return len(row) <= min(2 * own_blocks(row), _MOST_CELLS)


def _weight(block: str, linked: int) -> float:
    unlinked = len(block) - linked
    if unlinked < linked:
        return 0
    return unlinked if unlinked >= _SENTENCE else unlinked * _LABEL_WEIGHT


def _span_sums(values: Iterable[float]) -> SpanSum:
    """The sum over any span in constant time, so that deep nesting costs nothing."""
    sums = [0, *accumulate(values)]
    return lambda span: sums[span.stop] - sums[span.start]
