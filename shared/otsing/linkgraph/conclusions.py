"""What site analysis has concluded about a page: applied to its content, and said in sentences."""

from collections.abc import Iterator
from dataclasses import replace

from otsing.linkgraph.site import blocks
from otsing.model.document import Content, ParsedDocument
from otsing.model.signals import MAX_CLICKS, Edition, PageKind, Signals
from otsing.model.wording import counted

_KINDS = {
    PageKind.STANDING: "It is a standing page.",
    PageKind.POST: "It is a dated post.",
    PageKind.LISTING: "It is a listing, which only repeats other pages.",
}
_MOST_NAMED = 5  # of a menu's texts for a page


def own_content(document: ParsedDocument, signals: Signals) -> Content:
    """The content with its site's template and title affixes in `other_text`, to match only."""
    content = blocks.without_template(document.content, document.links, signals.template)
    if signals.has_excerpts:
        content = blocks.without_excerpts(document.url, content, document.links)
    if signals.has_default_image:
        content = replace(content, image=None)
    title = content.title.removeprefix(signals.title_prefix).removesuffix(signals.title_suffix)
    if title in (content.title, ""):  # the page may have changed since it was analysed
        return content
    affixes = content.title.replace(title, " ", 1).strip()
    return replace(
        content,
        title=title,
        other_text=f"{content.other_text}\n{affixes}" if content.other_text else affixes,
        quotable_other=len(content.quotable_other_text),
    )


def sentences(signals: Signals | None) -> list[str]:
    """For an operator, about a page that is kept. None is a page that has no row."""
    if signals is None:
        return ["Site analysis has concluded nothing about it so far."]
    return [_KINDS[signals.page_kind], *_prominence(signals), *_relatives(signals), *_text(signals)]


def _prominence(signals: Signals) -> Iterator[str]:
    if signals.clicks is None:
        yield "No link leads to it from its site's front page."
    elif signals.clicks == 0:
        yield "It is its site's front page."
    elif signals.clicks > 1 and signals.page_kind is not PageKind.STANDING:
        yield "The front page does not link to it."
    else:
        clicks = counted(signals.clicks, "click") + " or more" * (signals.clicks == MAX_CLICKS)
        yield f"It is {clicks} from the front page."
    if signals.in_menu:
        words = [f'"{anchor.text}"' for anchor in signals.anchors if anchor.in_menu][:_MOST_NAMED]
        yield f"A menu leads to it, as {', '.join(words)}." if words else "A menu leads to it."


def _relatives(signals: Signals) -> Iterator[str]:
    if signals.edition:
        yield _edition(signals.edition)
    if signals.is_past:
        yield "It is of the past: an event that is over, or a page that only an old edition has."
    if signals.group and signals.group.place:
        yield f"It is a duplicate of {signals.group.shown}, which stands for it in results."
    elif signals.group:
        yield "It stands for its duplicates in results."


def _edition(edition: Edition) -> str:
    named = f" ({edition.label})" if edition.label else ""
    if edition.place:
        return f"It is not the current edition{named}. That is {edition.others[0][1]}."
    others = ", ".join(label or url for label, url in edition.others)
    return f"It is the current edition{named}. The others: {others}."


def _text(signals: Signals) -> Iterator[str]:
    if signals.template:
        count = counted(len(signals.template), "block")
        yield f"Its site's template accounts for {count} of its text, which make no snippet."
    if signals.has_excerpts:
        yield "It has excerpts of other pages, which weigh little."
    for affix in filter(None, (signals.title_prefix, signals.title_suffix)):
        yield f'Its site repeats "{affix.strip()}" in titles, so that is cut from its own.'
    if signals.has_default_image:
        yield "Many pages have its picture, so that is not shown as its own."
    if signals.modified_by_deploy:
        yield "Many pages share its Last-Modified, so that is not taken as its date."
