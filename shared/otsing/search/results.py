"""What is shown of each hit on one page of results."""

from bisect import bisect_right
from collections.abc import Sequence
from urllib.parse import quote

from otsing.index import display
from otsing.index.display import Display
from otsing.index.view import IndexView
from otsing.model.record import link_of
from otsing.search import snippets
from otsing.search.answer import HeadingLink, Listing, Reason, Result
from otsing.search.criteria import Criteria
from otsing.search.highlighting import Marker
from otsing.search.hits import Hit
from otsing.search.needles import Needles
from otsing.search.snippet_places import Locator
from otsing.search.snippets import Snippet
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Word

_MAX_CHOOSING = 10  # terms; a snippet has no room for more
_IN_FRAGMENT = "!$&'()*+,;=:@/?"  # what RFC 3986 allows there, beside unreserved characters
# `quote_plus` for a kept URL, which is ASCII with no space, in a tenth of the time.
_AS_PARAMETER = {code: quote(chr(code), safe="") for code in range(128)}


class Presenter:
    """It makes the results of one search."""

    def __init__(self, criteria: Criteria, view: IndexView, hits: Sequence[Hit]) -> None:
        """`criteria` has the synonyms as alternatives."""
        terms = list(dict.fromkeys(tree.wanted_terms(criteria.node)))
        content = {*criteria.content_words, *(each.word.text for each in criteria.synonyms)}
        choosing = [x for x in terms if not isinstance(x, Word) or x.text in content] or terms
        terms.sort(key=lambda term: term not in choosing)  # function words do not choose the text
        self._view = view
        self._shown = {hit.url: display.unpack(hit.display) for hit in hits if hit.display}
        listings = [each.texts.forms.decode() for each in self._shown.values()]
        self._needles = Needles(Marker(terms, criteria.analyzer, listings))
        self._locator = Locator(self._needles, min(len(choosing), _MAX_CHOOSING))

    def result(
        self,
        hit: Hit,
        more_from_site: str | None,
        missing: list[str],
        explanation: list[Reason] | None,
    ) -> Result:
        shown = self._shown[hit.url]
        details, pin = shown.details, hit.pin
        if pin and pin.text:
            snippet, heading = snippets.whole(pin.text, self._needles), None
        else:
            snippet, heading = self._snippet(hit.url, shown)
            if details.max_snippet:
                snippet = snippets.shortened(snippet, details.max_snippet)
        entry = details.entry
        has_copy = hit.fetched and details.has_copy
        # pydantic makes the dates and the inner models far more quickly than Python would.
        return Result.model_validate(
            {
                "url": link_of(hit.url),
                "site": hit.summary.site,
                "title": (pin and pin.title) or details.title or (entry and entry[0]) or hit.url,
                "score": hit.score,
                "snippet": snippet.text,
                "highlights": snippet.highlights,
                "language": hit.summary.language or None,
                "modified": details.modified,
                "published": details.published,
                "date": details.date,
                "heading": heading,
                "editions": [
                    {"label": label, "url": url}
                    for label, url in details.editions
                    if self._view.admits(url)
                ],
                "fields": details.fields or {},
                "image": details.image,
                "type": details.type,
                "bytes": details.size if hit.fetched else None,
                "cached": f"cache?url={hit.url.translate(_AS_PARAMETER)}" if has_copy else None,
                "catalogue": entry and dict(zip(Listing.model_fields, entry, strict=True)),
                "more_from_site": more_from_site,
                "pinned": pin is not None,
                "missing": missing,
                "explanation": explanation,
                "stored_metatags": shown.texts.metatags,
                "filetype": details.filetype if hit.fetched else None,
            }
        )

    def _snippet(self, url: str, shown: Display) -> tuple[Snippet, HeadingLink | None]:
        """The snippet, and the link to the part of the page that it is from."""
        (details, offsets, texts), needles, locator = shown, self._needles, self._locator
        body = texts.main[offsets.body :]  # the result has just shown the title
        in_title, headings = locator.terms_in(details.title), offsets.headings
        if place := locator.best(body, in_title, headings, texts.headings, offsets.has_questions):
            number = bisect_right(offsets.links, place.last - 1) - 1
            link = _link(url, texts.links, number) if number >= 0 else None
            return snippets.cut(body, place, needles, headings), link
        # Menus and footers make a poor snippet, unless nothing else shows why the page matched.
        others = () if in_title else (texts.main[: offsets.body], texts.other)
        for fallback in (texts.description, *others):
            if fallback and (place := locator.best(fallback)):
                return snippets.cut(fallback, place, needles), None
        return snippets.cut(body or texts.description, None, needles), None


def _link(url: str, links: bytes, number: int) -> HeadingLink | None:
    fragment, _, text = links.split(b"\n", number + 1)[number].decode().partition("\t")
    return (
        HeadingLink(text=text, url=f"{url}#{quote(fragment, _IN_FRAGMENT)}") if fragment else None
    )
