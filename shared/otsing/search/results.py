"""What is shown of each hit on one page of results."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from otsing.analysis.query import QueryAnalyzer
from otsing.index import fields, texts
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.model.document import Heading
from otsing.search import snippets
from otsing.search.answer import HeadingLink, Listing, Reason, Result
from otsing.search.collapsing import Hit
from otsing.search.highlighting import Marker, Pattern
from otsing.search.matches import Json
from otsing.search.snippets import Snippet
from otsing.search.syntax.tree import Term, Word

_MAX_CHOOSING = 10  # terms; a snippet has no room for more
_IN_FRAGMENT = "!$&'()*+,;=:@/?"  # what RFC 3986 allows there, beside unreserved characters


class Sought(NamedTuple):
    """What the snippets of one search look for."""

    marked: Pattern
    choosing: Pattern  # the passage: all terms but the function words

    @classmethod
    def of(cls, terms: Sequence[Term], analyzer: QueryAnalyzer) -> "Sought":
        content = analyzer.content_words([term.text for term in terms])
        kept = [x for x in terms if not isinstance(x, Word) or x.text in content]
        marked = Pattern(terms, analyzer)
        kept = list(dict.fromkeys(kept or terms))[:_MAX_CHOOSING]
        return cls(marked, Pattern(kept, analyzer) if len(kept) < len(set(terms)) else marked)


def sources(index: PageIndex, hits: Sequence[Hit]) -> dict[str, Json]:
    """The stored fields of the hits, by URL. A page that has just been removed is missing."""
    found = index.sources(
        pages=[urls.page_id(hit.url) for hit in hits if hit.fetched],
        entries=[urls.page_id(hit.url) for hit in hits if not hit.fetched],
    )
    return {source[fields.URL]: source for source in found}


def result(
    hit: Hit,
    source: Json,
    sought: Sought,
    more_from_site: str | None,
    missing: list[str],
    explanation: list[Reason] | None,
) -> Result:
    (snippet, heading), listing = _snippet(source, sought), _listing(source)
    if longest := source.get(fields.MAX_SNIPPET):
        snippet = snippets.shortened(snippet, longest)
    has_copy = hit.fetched and not source.get(fields.NOARCHIVE)
    return Result(
        url=hit.url,
        site=hit.site,
        title=source.get(fields.TITLE) or (listing and listing.title) or hit.url,
        score=hit.score,
        snippet=snippet.text,
        highlights=list(snippet.highlights),
        language=source.get(fields.LANGUAGE) or None,
        modified=source.get(fields.MODIFIED),
        published=source.get(fields.PUBLISHED),
        heading=_link(hit.url, heading),
        bytes=source.get(fields.BYTES) if hit.fetched else None,
        cached=f"cache?url={quote_plus(hit.url)}" if has_copy else None,
        catalogue=listing,
        more_from_site=more_from_site,
        pinned=bool(hit.pinned),
        missing=missing,
        explanation=explanation,
        metatags=dict(source.get(fields.METATAGS, ())),
        filetype=source.get(fields.FILETYPE) if hit.fetched else None,
    )


def _snippet(source: Json, sought: Sought) -> tuple[Snippet, Heading | None]:
    """The snippet, and the heading of the part of the page that it is from."""
    if source.get(fields.NOSNIPPET):
        return Snippet(), None
    forms, other, text = texts.of(source)
    title = source.get(fields.TITLE, "")
    marker = Marker(sought.marked, forms)
    chooser = marker if sought.choosing is sought.marked else Marker(sought.choosing, forms)
    in_title = {mark.term for mark in chooser.marks(title)}

    skipped = snippets.title_end(text, title)  # the result has just shown the title
    body, outline = text[skipped:], [Heading(*entry) for entry in source.get(fields.OUTLINE, ())]
    offsets = [at - skipped for at in _offsets(text, outline)]
    headings = [at for at in offsets if at >= 0]
    if passage := snippets.best_passage(body, chooser, headings, in_title):
        above = outline[: bisect_right(offsets, passage.last - 1)]
        return snippets.cut(body, passage, marker, headings), above[-1] if above else None

    description = source.get(fields.DESCRIPTION) or source.get(fields.ENTRY_DESCRIPTION, "")
    description = description[snippets.title_end(description, title) :]
    # Menus and footers make a poor snippet, unless nothing else shows why the page matched.
    for fallback in [description] if in_title else [description, text[:skipped], other]:
        if passage := snippets.best_passage(fallback, chooser):
            return snippets.cut(fallback, passage, marker), None
    return snippets.cut(body or description, None, marker), None


def _offsets(text: str, outline: Sequence[Heading]) -> list[int]:
    """Where the line of each entry starts. The index may have cut the text before the last ones."""
    if not outline:
        return []
    lengths = [0, *accumulate(map(len, text.split("\n", outline[-1].line)))]
    return [lengths[each.line] + each.line for each in outline if each.line < len(lengths) - 1]


def _link(url: str, heading: Heading | None) -> HeadingLink | None:
    if not heading or not heading.fragment:
        return None
    return HeadingLink(text=heading.text, url=f"{url}#{quote(heading.fragment, _IN_FRAGMENT)}")


def _listing(source: Json) -> Listing | None:
    if fields.CATEGORY not in source:
        return None
    return Listing(
        title=source.get(fields.ENTRY_TITLE, ""),
        description=source.get(fields.ENTRY_DESCRIPTION, ""),
        category=source[fields.CATEGORY],
    )
