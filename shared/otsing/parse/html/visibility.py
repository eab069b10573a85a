"""Which of a page's text a reader can get to see, and which is only decoration."""

import re
from collections.abc import Iterable

from turbohtml import Element, Text

_NEVER_SHOWN = (
    "script, style, title, desc, metadata, iframe, noframes, noembed, audio, video, datalist, rp,"
    "annotation, annotation-xml"
)
HIDDEN = ':is([hidden], [style]:is([style*="display:none" i], [style*="display: none" i]))'
_PANEL = "[role=tabpanel], [role=region], [aria-labelledby], [hidden=until-found], dd"
_PANEL_NAME = re.compile(
    r"accord|collaps|panel|pane\b|(?<![a-z])tab(?!l)|answer|faq|toggle|fold|spoiler|expand|detail"
    r"|read-?more|more-?text"
)
# Messages that a form shows later, and other things that no control beside them opens.
_NO_PANEL_NAME = re.compile(r"error|success|fail|done|alert|message|load|honey|modal|popup|tooltip")
_BLOCKS = ("div", "section", "article", "p", "ul", "ol", "dl", "table", "tbody", "tr", "blockquote")
_CONTROL = 'button, a[href^="#"], a[href^=javascript], [onclick], [aria-expanded], [role=button]'
_MAX_CONTROL = 200  # characters
_MAX_NAME = 300

_ICON = (
    "mat-icon, :is(i, span):is([class*=material-icons], [class*=material-symbols], .google-symbols,"
    "[aria-hidden=true]:is(i, [class*=icon]))"
)
_ICON_NAME = re.compile(r"\s*[a-z\d_]+\s*")
_LINE_NUMBERS = (
    ":is(td, :is(pre, code) span):is(.linenos, .lineno, .gutter, .rouge-gutter, .ln, .lnt,"
    ".line-number, .line-numbers, .source-line-no, .hljs-ln-numbers, .blob-num),"
    "pre.src-line-numbers"
)
_NUMBERS = re.compile(r"[\d\s]{1,100000}+")
_FOR_SCREEN_READERS = ":is(span, a):is(.sr-only, .visually-hidden, .screen-reader-text, .skip-link)"
_ASIDE = re.compile(r"\s*(?:\([^()]*\)\s*|(?:opens in|skip to) .*)", re.IGNORECASE | re.DOTALL)
_ALWAYS_IGNORED = "[data-otsing-ignore], [data-pagefind-ignore]"


def remove_invisible(body: Element) -> None:
    """Also unfolds tabs and accordions, so that they count as any other text."""
    body.remove(_NEVER_SHOWN)
    for element in body.select(HIDDEN):
        if _is_folded(element):
            for name in ("hidden", "style", "aria-hidden"):
                if name in element.attrs:
                    del element.attrs[name]
        # A script may open what has an id, and a whole page is hidden only until it has loaded.
        elif not (element.attr("id") or element.select_one("main, article")):
            element.extract()


def _is_folded(element: Element) -> bool:
    names = _names(element)
    if _NO_PANEL_NAME.search(names):
        return False
    if element.matches(_PANEL) or _PANEL_NAME.search(names):
        return True
    before = next((x for x in element.previous_siblings if isinstance(x, Element)), None)
    if element.tag not in _BLOCKS or before is None:
        return False
    if _PANEL_NAME.search(_names(element.parent)):
        return True
    # A style sheet or a script can make a control of any short label, though seldom of a paragraph.
    is_label = (
        before.tag not in ("p", "form") or before.matches(_CONTROL) or before.select_one(_CONTROL)
    )
    return bool(is_label) and 0 < len(before.text.strip()) <= _MAX_CONTROL


def _names(element: object) -> str:
    if not isinstance(element, Element):
        return ""
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"[:_MAX_NAME].lower()


def remove_decoration(body: Element) -> None:
    """The names of icons, the numbers of lines of code, and asides to screen readers."""
    kinds = (
        (_ICON, _ICON_NAME, " "),
        (_LINE_NUMBERS, _NUMBERS, ""),
        (_FOR_SCREEN_READERS, _ASIDE, ""),
    )
    for selector, text, gap in kinds:
        for element in body.select(selector):
            if text.fullmatch(element.text):
                element.replace_with(Text(gap))


def remove_ignored(body: Element, selectors: Iterable[str]) -> bool:
    """Removes what the site's owner keeps out of searches, and says whether there was any."""
    wanted = [_ALWAYS_IGNORED, *selectors]
    if any(map(body.closest, wanted)):
        body.clear()
        return True
    found = dict.fromkeys(element for selector in wanted for element in body.select(selector))
    for element in found:
        element.replace_with(Text(" "))  # a browser shows it, so it parts the words beside it
    return bool(found)
