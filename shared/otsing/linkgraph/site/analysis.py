"""All the rules for one site's pages of one audience, in the order that they need."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from otsing.linkgraph.site import affixes, deploys, editions, kinds, marks
from otsing.linkgraph.site.page import Menu, Page
from otsing.model import urls
from otsing.model.copying import replace
from otsing.model.signals import Anchor, PageKind, Signals

_POST_CLICKS = 3
_MOST_FEATURED = 50  # pages that a front page links to outside its menus
_TITLES_OF_A_DEFAULT_IMAGE = 5


def conclude(pages: Sequence[Page], now: float) -> None:
    """Complete each page's `signals`, but for its group. The pages' hosts may differ by a mark."""
    by_site: dict[str, list[Page]] = defaultdict(list)
    for page in pages:
        by_site[urls.site(urls.host(page.url))].append(page)
    for site in by_site.values():
        _conclude_in_site(site)
    found = editions.find(pages, now)
    for site in by_site.values():
        _discount_contents(site)
    for page in pages:
        page.signals = replace(
            _steady(page.signals), edition=found.of_page.get(page), is_past=page in found.past
        )


def _conclude_in_site(pages: Sequence[Page]) -> None:
    affixes_of = affixes.find({page.facts.title: page.facts.heading for page in pages})
    deploy_times = deploys.times((page.facts.modified for page in pages), len(pages))
    default_images = _default_images(pages)
    for page, kind in kinds.of_pages(pages).items():
        menu_words = _menu_words(page) if kind is PageKind.STANDING else set()
        # The front page keeps the site's name, by which it is searched for.
        prefix, suffix = ("", "") if page.signals.clicks == 0 else affixes_of[page.facts.title]
        page.signals = replace(
            page.signals,
            page_kind=kind,
            in_menu=bool(menu_words),
            has_excerpts=page.text.quotes > 0,
            title_prefix=prefix,
            title_suffix=suffix,
            has_default_image=page.facts.image in default_images,
            modified_by_deploy=page.facts.modified in deploy_times,
        )
        anchors = sorted(_anchors(page, menu_words), key=lambda x: (-x.sites, -x.inside, x.text))
        page.signals = replace(page.signals, anchors=tuple(anchors))


def _default_images(pages: Sequence[Page]) -> set[int]:
    """Listings do not count, since they may show the picture of their first item."""
    items = (page for page in pages if page.facts.image and not page.text.quotes)
    uses = {(page.facts.image, marks.subject(page.facts.title)) for page in items}
    counts = Counter(image for image, _ in uses)
    return {image for image, titles in counts.items() if titles >= _TITLES_OF_A_DEFAULT_IMAGE}


def _menu_words(page: Page) -> set[str]:
    return {text for text, menu in page.menu.items() if menu is not Menu.LOCAL}


def _anchors(page: Page, menu_words: set[str]) -> Iterator[Anchor]:
    """A post's headline counts once, however many listings and neighbours repeat it."""
    is_standing = page.signals.page_kind is PageKind.STANDING
    headlines = [] if is_standing else list(filter(None, (page.title, page.facts.heading)))
    for anchor in page.signals.anchors:
        if not any(headline in anchor.text for headline in headlines):
            yield replace(anchor, in_menu=True) if anchor.text in menu_words else anchor
        elif anchor.sites:
            yield replace(anchor, inside=0)


def _discount_contents(pages: Sequence[Page]) -> None:
    """A front page that is a table of contents singles out none of its entries."""
    entries = [page for page in pages if page.signals.clicks == 1 and not page.signals.in_menu]
    if sum(page.signals.page_kind is PageKind.STANDING for page in entries) > _MOST_FEATURED:
        for page in entries:
            page.signals = replace(page.signals, clicks=2)


def _steady(signals: Signals) -> Signals:
    """Each new post pushes the others down their listings, which says nothing new of them."""
    if signals.page_kind is PageKind.STANDING:
        return signals
    return replace(
        signals,
        clicks=_POST_CLICKS if signals.clicks and signals.clicks > 1 else signals.clicks,
        rank=signals.rank if signals.sites else min(signals.rank, 1),
    )
