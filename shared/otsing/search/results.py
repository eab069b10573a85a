"""What is shown of each hit on one page of results."""

from collections.abc import Sequence
from urllib.parse import urlencode

from otsing.index import fields, texts
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.search import snippets
from otsing.search.answer import Listing, Reason, Result
from otsing.search.collapsing import Hit
from otsing.search.highlighting import Marker
from otsing.search.matches import Json
from otsing.search.snippets import Snippet
from otsing.search.syntax.tree import Term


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
    terms: Sequence[Term],
    more_from_site: str | None,
    explanation: list[Reason] | None,
) -> Result:
    snippet, listing = _snippet(source, terms), _listing(source)
    copied = hit.fetched and not source.get(fields.NOARCHIVE)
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
        bytes=source.get(fields.BYTES) if hit.fetched else None,
        cached=f"cache?{urlencode({'url': hit.url})}" if copied else None,
        catalogue=listing,
        more_from_site=more_from_site,
        explanation=explanation,
    )


def _snippet(source: Json, terms: Sequence[Term]) -> Snippet:
    if source.get(fields.NOSNIPPET):
        return Snippet()
    forms, other, text = texts.of(source)
    marker = Marker(terms, forms)
    description = source.get(fields.DESCRIPTION) or source.get(fields.ENTRY_DESCRIPTION, "")
    title = source.get(fields.TITLE, "")
    body = text.removeprefix(f"{title}\n")  # the result has just shown that line
    marked = snippets.around_marks(body, marker) or snippets.around_marks(description, marker)
    # Menus and footers make a poor snippet, unless nothing else shows why the page matched.
    if not marked and not marker.marks(title):
        marked = snippets.around_marks(other, marker)
    elif not marked and body != text:
        marked = snippets.around_marks(text, marker)
    return marked or snippets.opening(body or description)


def _listing(source: Json) -> Listing | None:
    if fields.CATEGORY not in source:
        return None
    return Listing(
        title=source.get(fields.ENTRY_TITLE, ""),
        description=source.get(fields.ENTRY_DESCRIPTION, ""),
        category=source[fields.CATEGORY],
    )
