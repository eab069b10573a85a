"""Which blocks of a page are its main text, and which are menus, asides and footers."""

from itertools import compress

from otsing.parsing.layout import Layout

_FURNITURE = "nav, aside, footer, noscript, [role=navigation]"


def prose(layout: Layout) -> list[str]:
    return list(compress(layout.blocks, judge(layout)))


def judge(layout: Layout) -> list[bool]:
    main = [
        2 * linked <= len(text) for text, linked in zip(layout.blocks, layout.linked, strict=True)
    ]
    for span in layout.inside(_FURNITURE):
        main[span.start : span.stop] = [False] * len(span)
    return main
