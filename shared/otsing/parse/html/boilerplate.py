"""The boilerplate of a page: the menus, sidebars, footers and widgets that its markup names."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse

from turbohtml import Element

from otsing.parse.html.layout import HIDDEN, Layout

_ALWAYS = ":is(nav, footer):not(:has(h1, main, article))"
_BY_MEANING = f"""
    nav, aside, footer, menu, search, dialog, noscript, button, select, textarea, svg, figcaption,
    header:not(:is(main, article, section, [role=main]) *), [aria-hidden=true], {HIDDEN},
    [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search],
    [role=dialog], [role=alertdialog], [role=menu], [role=menubar], [role=toolbar]
"""
# Parts of class names and ids. Short words count only alone: "ad" is in "head" and "download".
_BY_NAME = re.compile(
    r"""menu|navbar|navigation|breadcrumb|side-?bar|footer|masthead|toolbar|pagination
      | cookie|consent|popup|newsletter|subscri(?:be|ption)|signup|login|paywall|donat(?:e|ion)
      | social|sharing|related|recommend|popular|trending|teaser|promo(?!ted)|advert|sponsor|banner
      | byline|caption|credit|copyright|disclaimer|disqus
      | (?<![a-z])(?:\w*nav|nav(?:i|header|links?)|share\w*|comments?|comment(?:list|form)|respond
          |ads?|tags|meta|metadata|author|bio|widget|modal|pager|skip|cta|rating|more|search)(?![a-z])
    """,
    re.VERBOSE,
)
# A state or a subject, and not what the element is: "has-sidebar", "category-social-work".
_DESCRIPTIVE = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|topic|type|format)[-_]\S*")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The id of a section or a definition is made from its subject, which may well be cookies.
_NAMED_BY_ID = ("div", "ul", "table", "td", "form")
_PART_OF_A_BOOK = re.compile("sect|chapter|appendix|refentry|table|example")
_MAX_NAME = 300
_LEAST_MAIN = 10  # characters; a `main` element with less prose is an empty placeholder


def mask(layout: Layout, prose: Callable[[range], float]) -> list[bool]:
    """For each block, whether it is boilerplate. `prose` counts the characters of it in a span."""
    half = prose(range(len(layout.blocks))) / 2
    main = max(layout.inside("main, [role=main]"), key=prose, default=range(0))

    def holds_the_article(span: range) -> bool:
        """True of a wrapper with a misleading name, or an aside on a page without `main`."""
        is_beside_main = span.stop <= main.start or span.start >= main.stop
        return prose(span) > half and not (is_beside_main and prose(main) >= _LEAST_MAIN)

    named = [
        span for element, span in layout.spans.items() if span and _is_named_as_boilerplate(element)
    ]
    likely = filterfalse(holds_the_article, layout.inside(_BY_MEANING) + named)
    return layout.covered([*likely, *layout.inside(_ALWAYS)])


def _is_named_as_boilerplate(element: Element) -> bool:
    classes, id = element.attr("class") or "", element.attr("id")
    if classes and _is_boilerplate_name(classes[:_MAX_NAME]):
        return True
    if not id or element.tag not in _NAMED_BY_ID or _PART_OF_A_BOOK.search(classes):
        return False
    return _is_boilerplate_name(id[:_MAX_NAME])


@lru_cache(maxsize=4096)
def _is_boilerplate_name(names: str) -> bool:
    words = _CAMEL_HUMP.sub("-", names).lower()
    return bool(_BY_NAME.search(_DESCRIPTIVE.sub("", words)))
