"""From an answer to Google's `Search` resource. As at Google, a key with no value is left out."""

from collections.abc import Iterable
from html import escape
from typing import Any

from otsing.model import urls
from otsing.search import highlighting
from otsing.search.answer import Answer, Result, RewriteKind
from otsing.search.syntax import tree
from otsing.search.syntax.printer import as_typed
from otsing.web import display
from otsing.web.customsearch.parameters import DEPTH, Call
from otsing.web.request import HttpRequest

Json = dict[str, Any]

KEYS = ("kind", "url", "queries", "context", "searchInformation", "spelling", "promotions", "items")

# The parameters that `queries` repeats, each under its own name.
_REPEATED = (
    *("cx", "safe", "sort", "filter", "gl", "hl", "hq", "siteSearch", "siteSearchFilter"),
    *("exactTerms", "excludeTerms", "orTerms", "dateRestrict", "fileType"),
)
_OPEN_XML = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
_FILE_FORMATS = {  # `mime` and `fileFormat`, which a web page does not have
    "pdf": ("application/pdf", "PDF/Adobe Acrobat"),
    "txt": ("text/plain", "Text"),
    "rtf": ("application/rtf", "Rich Text Format"),
    "epub": ("application/epub+zip", "EPUB"),
    "doc": ("application/msword", "Microsoft Word"),
    "xls": ("application/vnd.ms-excel", "Microsoft Excel"),
    "ppt": ("application/vnd.ms-powerpoint", "Microsoft Powerpoint"),
    "docx": (f"{_OPEN_XML}.wordprocessingml.document", "Microsoft Word"),
    "xlsx": (f"{_OPEN_XML}.spreadsheetml.sheet", "Microsoft Excel"),
    "pptx": (f"{_OPEN_XML}.presentationml.presentation", "Microsoft Powerpoint"),
    "odt": (f"{_OPEN_DOCUMENT}.text", "OpenDocument Text"),
    "ods": (f"{_OPEN_DOCUMENT}.spreadsheet", "OpenDocument Spreadsheet"),
    "odp": (f"{_OPEN_DOCUMENT}.presentation", "OpenDocument Presentation"),
}


def search(request: HttpRequest, call: Call, answer: Answer) -> Json:
    results, seconds = answer.results[call.skipped :], answer.took_ms / 1000
    corrected = [each.query for each in answer.rewrites if each.kind is RewriteKind.CORRECTED]
    required = [as_typed(x) for part in call.request.required for x in tree.wanted_terms(part)]
    marks = _Marks(request, " ".join([*required, *(corrected or [answer.query])]))
    template = "customsearch/v1?q={searchTerms}&num={count?}&start={startIndex?}&cx={cx?}"
    return _without_empty(
        kind="customsearch#search",
        url={"type": "application/json", "template": request.home + template},
        queries=_queries(request, call, answer, len(results)),
        context={
            "title": request.text("cx") if call.request.section else request.settings.site.name
        },
        searchInformation={
            "searchTime": seconds,
            "formattedSearchTime": f"{seconds:.2f}",
            "totalResults": str(answer.total),
            "formattedTotalResults": f"{answer.total:,}",
        },
        spelling=_spelling(answer.query, corrected[0] if corrected else answer.suggestion),
        promotions=[_promotion(result, marks) for result in results if result.pinned],
        items=[_item(result, marks) for result in results],
    )


class _Marks:
    """Text as HTML, with the words that were searched for in bold."""

    def __init__(self, request: HttpRequest, query: str) -> None:
        self._find = highlighting.finder(query, request.settings, request.index.analyzer())

    def html(self, text: str, known: Iterable[tuple[int, int]] = ()) -> str:
        found = highlighting.spans(self._find(text))
        marked = str(display.marked(text, sorted({*known, *found})))
        return marked.replace("<mark>", "<b>").replace("</mark>", "</b>")


def _queries(request: HttpRequest, call: Call, answer: Answer, count: int) -> Json:
    def query(start: int, count: int) -> list[Json]:
        described = _without_empty(
            title=f"{request.settings.site.name} - {request.text('q')}",
            totalResults=str(answer.total),
            searchTerms=request.text("q") or None,
            count=count,
            startIndex=start,
            language=request.text("lr") or None,
            inputEncoding="utf8",
            outputEncoding="utf8",
            **{name: request.text(name) or None for name in _REPEATED},
        )
        return [described]

    following = call.start + call.num
    has_next = answer.page < answer.pages and following - 1 + call.num <= DEPTH
    return _without_empty(
        previousPage=query(max(call.start - call.num, 1), call.num) if call.start > 1 else None,
        request=query(call.start, count),
        nextPage=query(following, call.num) if has_next else None,
    )


def _item(result: Result, marks: _Marks) -> Json:
    mime, file_format = _FILE_FORMATS.get(result.filetype or "", (None, None))
    address = display.address(result.url)
    return _without_empty(
        kind="customsearch#result",
        **_link(result, marks),
        snippet=result.snippet,
        htmlSnippet=marks.html(result.snippet, result.highlights),
        formattedUrl=address,
        htmlFormattedUrl=escape(address),
        pagemap=_without_empty(
            metatags=[result.metatags] if result.metatags else None,
            cse_image=[{"src": result.image}] if result.image else None,
        )
        or None,
        mime=mime,
        fileFormat=file_format,
    )


def _promotion(result: Result, marks: _Marks) -> Json:
    line = {"title": result.snippet, "htmlTitle": marks.html(result.snippet, result.highlights)}
    return _without_empty(**_link(result, marks), bodyLines=[line] if result.snippet else None)


def _link(result: Result, marks: _Marks) -> Json:
    return {
        "title": result.title,
        "htmlTitle": marks.html(result.title),
        "link": result.url,
        "displayLink": display.host(urls.host(result.url)),
    }


def _spelling(typed: str, corrected: str | None) -> Json | None:
    if not corrected:
        return None
    unchanged = typed.lower().split()
    words = (
        escape(word) if word.lower() in unchanged else f"<b><i>{escape(word)}</i></b>"
        for word in corrected.split()
    )
    return {"correctedQuery": corrected, "htmlCorrectedQuery": " ".join(words)}


def _without_empty(**values: object) -> Json:
    return {name: value for name, value in values.items() if value not in (None, [])}
