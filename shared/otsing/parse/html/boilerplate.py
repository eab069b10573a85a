"""The boilerplate of a page: the menus, sidebars, footers and widgets that its markup names."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import compress, filterfalse
from operator import and_
from typing import NamedTuple

from otsing.parse.html import notices
from otsing.parse.html.layout import Layout
from otsing.parse.html.visibility import HIDDEN

_ALWAYS = ":is(nav, footer):not(:has(h1, main, article))"
_BY_MEANING = f"""
    :is(nav, aside, footer, menu, search, dialog, noscript, select, textarea, svg,
        figcaption),
    button:not(:is(h2, h3, h4, h5, dt) > *, [class*=accordion]),
    header:not(:is(main, article, section, [role=main]) *), [aria-hidden=true], {HIDDEN},
    [role]:is([role=navigation], [role=banner], [role=contentinfo], [role=complementary],
        [role=search], [role=dialog], [role=alertdialog], [role=menu], [role=menubar],
        [role=toolbar])
"""
# Parts of class names and ids. Short words count only alone: "ad" is in "head" and "download".
_BY_NAME = re.compile(
    r"""menu|navbar|navigation|breadcrumb|side-?bar|footer|masthead|toolbar|pagination
      | cookie|consent|gdpr|k[uü]psis|onetrust|didomi|cc-window|privacy-?(?:notice|banner|bar)
      | popup|newsletter|subscri(?:be|ption)|signup|login|paywall|donat(?:e|ion)
      | social|sharing|related|recommend|popular|trending|teaser|promo(?!ted)|advert|sponsor|banner
      | byline|caption|credit|copyright|disclaimer|disqus
      | (?<![a-z])(?:\w*nav|nav(?:i|header|links?)|share\w*|comments?|comment(?:list|form)|respond
          |ads?|tags|meta|metadata|author|bio|modal|pager|skip|cta|rating|more|search)(?![a-z])
    """,
    re.VERBOSE,
)
# Themes call a sidebar's boxes so, and page builders every block of the page's own text.
_WIDGET = "widget"
# A state or a subject, and not what the element is: "has-sidebar", "category-social-work".
_DESCRIPTIVE = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|topic|type|format)[-_]\S*")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The id of a section or a definition is made from its subject, which may well be cookies.
_NAMED_BY_ID = ("div", "ul", "table", "td", "form")
_PART_OF_A_BOOK = re.compile("sect|chapter|appendix|refentry|table|example")
_MAX_NAME = 300
_LEAST_MAIN = 10  # characters; a `main` element with less prose is an empty placeholder


class Boilerplate(NamedTuple):
    """For each block, whether it is so."""

    any_kind: list[bool]
    notices: list[bool]


def find(layout: Layout, title: str, prose: Callable[[range], float]) -> Boilerplate:
    """`prose` counts the characters of prose in a span."""
    names = _names(layout)
    noticed = notices.about_scripts(layout) + notices.overlays(layout, title, names, prose)
    is_notice = layout.covered(noticed)
    page = range(len(layout.blocks))
    half = (prose(page) - sum(prose(range(at, at + 1)) for at in compress(page, is_notice))) / 2
    main = max(layout.inside("main, [role=main]"), key=prose, default=range(0))

    def holds_the_article(span: range) -> bool:
        """True of a wrapper with a misleading name, or an aside on a page without `main`."""
        is_beside_main = span.stop <= main.start or span.start >= main.stop
        return prose(span) > half and not (is_beside_main and prose(main) >= _LEAST_MAIN)

    widgets = [span for span, name in names.items() if _is_only_widget(name)]
    named = names.keys() - widgets
    likely = filterfalse(holds_the_article, [*layout.inside(_BY_MEANING), *named])
    spans = [*likely, *layout.inside(_ALWAYS), *noticed]
    if widgets and not _is_built_of(layout, widgets, spans, prose):
        spans += filterfalse(holds_the_article, widgets)
    return Boilerplate(layout.covered(spans), is_notice)


def _is_built_of(
    layout: Layout, widgets: list[range], boilerplate: list[range], prose: Callable[[range], float]
) -> bool:
    """Whether most of the prose outside the other boilerplate is in the widgets."""
    own = [not each for each in layout.covered(boilerplate)]
    page, in_widgets = range(len(own)), map(and_, own, layout.covered(widgets))

    def total(blocks: Iterable[bool]) -> float:
        return sum(prose(range(at, at + 1)) for at in compress(page, blocks))

    return 2 * total(in_widgets) > total(own)


@lru_cache(maxsize=4096)
def _is_only_widget(name: str) -> bool:
    return not _BY_NAME.search(name)


def _names(layout: Layout) -> dict[range, str]:
    """The spans whose class or id names them as boilerplate, each with those names."""
    found: dict[range, str] = {}
    for element, span in layout.spans.items():
        if not span:
            continue
        classes, id = element.attr("class") or "", element.attr("id")
        name = classes and _boilerplate_name(classes[:_MAX_NAME])
        if id and element.tag in _NAMED_BY_ID and not _PART_OF_A_BOOK.search(classes):
            name += _boilerplate_name(id[:_MAX_NAME])
        if name:
            found[span] = found.get(span, "")[-_MAX_NAME:] + name
    return found


def name_words(names: str) -> str:
    """Class names and ids in lower case, without those that do not say what their element is."""
    return _DESCRIPTIVE.sub("", _CAMEL_HUMP.sub("-", names).lower())


@lru_cache(maxsize=4096)
def _boilerplate_name(names: str) -> str:
    """Those of the names that are boilerplate's, in lower case, each with a space after it."""
    return "".join(map(_boilerplate_word, names.split()))


@lru_cache(maxsize=16_384)  # pages combine the same few names in many ways
def _boilerplate_word(name: str) -> str:
    word = name_words(name)
    return f"{word} " if _BY_NAME.search(word) or _WIDGET in word else ""
