"""Notices about cookies and scripts, which are never what a page has to say, however long."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, compress

from otsing.parse.html.layout import Layout

_OVERLAY_NAME = re.compile(
    r"cookie|consent|gdpr|k[uü]psis|onetrust|didomi|cc-(?:window|banner)"
    r"|privacy-?(?:notice|banner|bar)|modal|popup|newsletter"
)
_OVERLAY = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]"
_CONTENT = "main, [role=main], article"
_COOKIE_WORDS = ("cookie", "küpsis", "куки", "kuki", "eväste")
_USES_COOKIES = re.compile(
    r"\b(?:we|(?:web ?)?site|partners)\b[^.]{0,40}\b(?:uses?|store|set|place)\b[^.]{0,40}cookie"
    r"|(?:kasuta(?:b|me)|использу(?:ет|ем)|menggunakan|verwende[nt]|nutz(?:en|t)|utilis(?:e|ons)"
    r"|utiliza(?:mos)?|usamos|käyt(?:ämme|tää))\b[^.]{0,60}(?:cookie|küpsis|куки|kuki|eväste)"
    r"|\b(?:accept|agree|consent)\b[^.]{0,60}cookie"
)
_OF_CONSENT = re.compile(
    "|".join(_COOKIE_WORDS) + "|consent|privacy|partners|advertis|nõus|privaats|соглас|setuju"
)
_NEEDS_SCRIPTS = re.compile(
    r"(?=.*(?:java ?s[ck]ript|\bjs\b))(?=.*(?:enabl|disabl|requir|need|turn|support|without|activ"
    r"|luba|lülit|vaja|nõua|включ|отключ|требу|необходим|aktif|aktivier|benötig))",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\W*(?:(?:loading|please wait|one moment|laadi[bn]|laadimine|laen|palun oota|загрузка"
    r"|подождите|memuat|lädt|wird geladen|chargement|cargando)\b[\w ,]{0,25}\W*|\{\{.*\}\}\W*)",
    re.IGNORECASE,
)
_MAX_SCRIPT_NOTICE = 400  # characters
_LEAST_ARTICLE = 4  # in weighted prose: a short sentence
_MAX_FOOTER = 200  # in weighted prose too
_MAX_MENTIONS = 5
_MAX_OWN = 20  # articles and headlines that are looked at
_END = 40  # blocks at each end of a page
_MAX_NOTICE_BLOCKS = 400


def about_scripts(layout: Layout) -> list[range]:
    """The blocks of `noscript` that only ask for JavaScript. Some sites put whole pages there."""
    return [
        span
        for span in layout.inside("noscript")
        if len(span) <= _MAX_NOTICE_BLOCKS and asks_for_scripts(layout.text(span))
    ]


def asks_for_scripts(text: str) -> bool:
    return len(text) <= _MAX_SCRIPT_NOTICE and bool(_NEEDS_SCRIPTS.match(text))


def is_placeholder(block: str) -> bool:
    """Of text that stands in for what a script will bring: "Loading…", or `{{ title }}`."""
    return len(block) <= _MAX_SCRIPT_NOTICE and bool(_PLACEHOLDER.fullmatch(block))


def overlays(
    layout: Layout, title: str, named: dict[range, str], prose: Callable[[range], float]
) -> list[range]:
    """Cookie notices and dialogs that lie over an article. `named` has spans' classes and ids."""
    found = [span for span, name in named.items() if _OVERLAY_NAME.search(name)]
    found += layout.inside(_OVERLAY)
    mentions = _cookie_mentions(layout)
    if not found and not mentions:
        return []
    is_overlay, headlines = layout.covered(found), layout.inside("h1")
    subjects = [title, *(layout.text(x) for x in headlines[:1] if not is_overlay[x.start])]
    if _OF_CONSENT.search(" ".join(subjects).lower()):
        return []  # the site's policy on cookies
    own = layout.inside(_CONTENT)[:_MAX_OWN]
    own += [x for x in headlines[:_MAX_OWN] if not _OF_CONSENT.search(layout.text(x).lower())]
    in_own = layout.covered(own)
    first, last = min((x.start for x in own), default=0), len(layout.blocks)
    unnamed = _around(layout, [at for at in mentions if not in_own[at]], in_own, prose)
    # With much text after it, and the headline before it, it is a part of the article.
    found += [x for x in unnamed if x.start <= first or prose(range(x.stop, last)) < _MAX_FOOTER]
    found = [x for x in found if not any(x.start <= y.start and y.stop <= x.stop for y in own)]
    taken = layout.covered(found + layout.inside("nav, footer"))
    rest = accumulate(prose(range(at, at + 1)) for at, each in enumerate(taken) if not each)
    return found if any(so_far >= _LEAST_ARTICLE for so_far in rest) else []


def _cookie_mentions(layout: Layout) -> list[int]:
    """The blocks that say that the site uses cookies. A notice is at one end of its page."""
    count = len(layout.blocks)
    ends = [*range(min(count, _END)), *range(max(count - _END, _END), count)]
    ends = [at for at in ends if len(layout.blocks[at]) >= len("We use cookies")]
    texts = [layout.blocks[at][:2000].lower() for at in ends]
    joined = "\n".join(texts)
    words = [word for word in _COOKIE_WORDS if word in joined]
    says_so = (any(word in x for word in words) and _USES_COOKIES.search(x) for x in texts)
    return list(compress(ends, says_so))[:_MAX_MENTIONS] if words else []


def _around(
    layout: Layout, mentions: list[int], in_own: list[bool], prose: Callable[[range], float]
) -> Iterator[range]:
    """For each mention, the widest element around it that is mostly about consent."""
    page = range(len(layout.blocks))
    for mention in mentions:
        notice = range(mention, mention + 1)
        for span in sorted({x for x in layout.spans.values() if mention in x} - {page}, key=len):
            if len(span) > _MAX_NOTICE_BLOCKS or any(in_own[span.start : span.stop]):
                break
            about = (at for at in span if _OF_CONSENT.search(layout.blocks[at].lower()))
            if 2 * sum(prose(range(at, at + 1)) for at in about) < prose(span):
                break
            notice = span
        yield notice
