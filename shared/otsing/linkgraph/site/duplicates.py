"""Groups of true duplicates, among pages of one audience that have one heading or title."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from otsing.linkgraph.site import marks, sketches
from otsing.linkgraph.site.page import Page
from otsing.model import urls
from otsing.model.copying import replace
from otsing.model.signals import MAX_CLICKS, Group, PageKind, Signals

_NEAR = 0.9  # the similarity of near-copies
_AGREEING = 0.5  # and of texts between which a canonical link is believed
_OWN_TO_TEMPLATE = 3  # with more template than that, two texts are alike by their template
_MOST_COMPARED = 20  # groups that a page is compared with, which keeps the time linear


def name(page: Page) -> str:
    """The same for pages that may be duplicates, whatever their sites add to titles."""
    heading = page.facts.heading.casefold()
    return heading if heading and heading in page.title.casefold() else page.title.casefold()


def are_duplicates(page: Page, other: Page) -> bool:
    one, two = page.facts, other.facts
    if _differ(one.published, two.published) or _differ(one.event_ends, two.event_ends):
        return False
    if _differ(_year(page), _year(other)):
        return False
    is_declared = _names(page, other) or _names(other, page)
    is_declared |= bool(one.canonical) and one.canonical == two.canonical
    same_site = _site(page) == _site(other)
    if not _titles_agree(page, other, is_declared, same_site):
        return False
    if one.text == two.text:
        return bool(one.text) or is_declared or page.address == other.address
    # A fee may be in a box beside the main text, or in a sentence that many pages share.
    if same_site and not is_declared and _differ(one.other_figures, two.other_figures):
        return False
    if page.text.own and page.text.own_hash == other.text.own_hash:
        return one.figures == two.figures or not same_site
    if one.figures != two.figures:
        return False
    similarity = sketches.similarity(one.sketch, two.sketch)
    if is_declared:
        return similarity >= _AGREEING
    is_own = all(x.text.own >= _OWN_TO_TEMPLATE * x.text.template for x in (page, other))
    return is_own and similarity >= _NEAR


def grouped(pages: Sequence[Page], site_ranks: dict[Page, int]) -> Iterator[tuple[Page, Signals]]:
    """The pages that have duplicates, with their signals. A site's rank is its best page's."""
    named = Counter(page.facts.canonical for page in pages if page.facts.canonical != page.url)
    ordered = sorted(pages, key=lambda page: _preference(page, named[page.url], site_ranks[page]))
    for group in _groups(ordered):
        id = urls.page_id(group[0].url)[:16]
        # A mirror's editions fold with those of the original.
        series = next(filter(None, (page.signals.edition for page in group)), None)
        for place, page in enumerate(group if len(group) > 1 else ()):
            edition = page.signals.edition
            if not (edition and series and edition.series == series.series):
                edition = series
            group_of = Group(id, place and _coarse(place), group[0].url)
            yield page, replace(page.signals, group=group_of, edition=edition)


def _groups(pages: Sequence[Page]) -> list[list[Page]]:
    """Each page is compared with the first of a group, so that differences cannot add up."""
    groups: list[list[Page]] = []
    by_key: dict[Hashable, list[list[Page]]] = defaultdict(list)
    for page in pages:
        keys = _keys(page)
        near = (group for key in keys for group in by_key[key][-_MOST_COMPARED:])
        group = next((group for group in near if are_duplicates(group[0], page)), None)
        if group is None:
            groups.append(group := [])
            for key in keys:
                by_key[key].append(group)
        group.append(page)
    return groups


def _keys(page: Page) -> list[Hashable]:
    """Duplicates share one at least."""
    facts = page.facts
    return [
        ("text", facts.text, page.title),
        ("address", marks.address(facts.canonical or page.url)),
        ("own text", page.text.own_hash),
        ("figures", facts.figures),
    ]


def _preference(page: Page, named_by: int, site_rank: int) -> tuple[int | str, ...]:
    signals = page.signals
    return (
        signals.page_kind is PageKind.LISTING,
        signals.is_past,
        signals.edition.place if signals.edition else 0,
        -named_by,
        page.facts.canonical not in (None, page.url),
        not signals.edition,
        not _is_in_its_language(page),
        -signals.sites,
        -site_rank,
        not page.url.startswith("https:"),
        "?" in page.url,
        _site(page),
        not signals.in_menu,
        MAX_CLICKS + 1 if signals.clicks is None else signals.clicks,
        len(page.url),
        page.url,
    )


def _is_in_its_language(page: Page) -> bool:
    """Whether a folder or the host names its language: `/de/` may hold an untranslated copy."""
    return bool(page.facts.language) and page.facts.language in re.split(r"[/._-]", page.address)


def _coarse(place: int) -> int:
    """So that one more mirror does not move all the later ones."""
    return min(place, 3)


def _titles_agree(page: Page, other: Page, is_declared: bool, same_site: bool) -> bool:
    titles = sorted((page.title.casefold(), other.title.casefold()), key=len)
    if is_declared:  # "Print: Fees" may name "Fees", but "Fees 2019" may not
        added = titles[1].replace(titles[0], "", 1)
        return titles[0] in titles[1] and not any(map(str.isdigit, added))
    return page.facts.title == other.facts.title or (not same_site and titles[0] == titles[1])


def _names(page: Page, other: Page) -> bool:
    return bool(page.facts.canonical) and marks.address(page.facts.canonical or "") == other.address


def _year(page: Page) -> str | None:
    edition = page.signals.edition
    return edition.label if edition and marks.is_year(edition.label) else None


def _differ(one: object, other: object) -> bool:
    """Whether both are known, and differ."""
    return bool(one and other and one != other)


def _site(page: Page) -> str:
    return urls.site(urls.host(page.url))
