"""A document as the JSON that OpenSearch is given, cut to the index's limits."""

from dataclasses import replace
from typing import Any, NamedTuple

from pybase64 import b64encode_as_string
from pydantic_core import to_json

from otsing.analysis import detection, forms
from otsing.analysis.dictionaries import Dictionaries
from otsing.analysis.minhash import hashes
from otsing.analysis.terms import page_analyzer
from otsing.analysis.words import tidy
from otsing.index import fields, hit_summary, languages, names, texts
from otsing.index.analysis import analyse
from otsing.index.document import Document
from otsing.model import urls
from otsing.model.document import Content, Heading, Quotable
from otsing.model.signals import Signals

MAX_TEXT = 2_000_000  # characters of visible text
MAX_BYTES = 9_000_000  # of JSON; small Amazon OpenSearch Service instances take 10 MiB a request
MAX_LINE = 300  # characters of a title or a heading
MAX_DESCRIPTION = 1000
MAX_HEADINGS = 500
_OTHER_TEXT_KEPT = 2000  # characters, for snippets; all of it is searched


class Source(NamedTuple):
    json: bytes
    markers: frozenset[str]  # see `languages.markers`


def encode(document: Document, dictionaries: Dictionaries) -> Source:
    limit = MAX_TEXT
    while True:
        source, markers = _source(_cut(document, limit), dictionaries)
        encoded = to_json(source)
        if len(encoded) <= MAX_BYTES or not limit:
            return Source(encoded, markers)
        length = min(limit, len(document.content.main_text) + len(document.content.other_text))
        limit = int(0.9 * length * MAX_BYTES / len(encoded))


def _cut(document: Document, limit: int) -> Document:
    content = document.content
    main, other = _cut_texts(content.main_text, content.other_text, limit)
    quotable = content.quotable and Quotable(*_cut_texts(*content.quotable, limit))
    if not content.main_text.strip() and content.description:
        # The description makes a better snippet than menus and notices do.
        quotable = Quotable("", tidy((content.quotable or content).other_text[:limit]))
    return replace(
        document,
        content=replace(
            content,
            title=tidy(content.title[:MAX_LINE]),
            description=tidy(content.description[:MAX_DESCRIPTION]),
            headings=tuple(tidy(each[:MAX_LINE]) for each in content.headings[:MAX_HEADINGS]),
            outline=tuple(
                each._replace(text=tidy(each.text[:MAX_LINE]))
                for each in content.outline[:MAX_HEADINGS]
                if len(each.fragment or "") <= MAX_LINE
            ),
            main_text=main,
            other_text=other,
            quotable=quotable,
        ),
    )


def _cut_texts(main: str, other: str, limit: int) -> tuple[str, str]:
    if not main.strip():
        main, other = other, ""
    main = main[: limit - min(len(other), limit // 10)]  # a footer outlives a huge text
    return tidy(main), tidy(other[: limit - len(main)])


def _for_snippets(content: Content, listing: str) -> dict[str, Any]:
    """All that a result may quote. What the page keeps out of snippets is not even stored."""
    main, other = content.quotable or (content.main_text, content.other_text)
    outline, longest = content.outline, content.max_snippet
    if content.quotable:
        lines = main.split("\n")
        outline = tuple(
            each if each.text in lines[each.line] else Heading(each.line)
            for each in outline
            if each.line < len(lines)
        )
    kept = texts.Texts(listing, other[:_OTHER_TEXT_KEPT] if main else other, main)
    return {
        fields.DESCRIPTION: content.description,
        fields.OUTLINE: outline or None,
        fields.TEXTS: texts.pack(kept),
        fields.MAX_SNIPPET: longest and min(longest, MAX_TEXT),
        fields.METATAGS: [x for x in content.metatags if not longest or len(x[1]) <= longest]
        or None,
    }


def _source(
    document: Document, dictionaries: Dictionaries
) -> tuple[dict[str, Any], frozenset[str]]:
    url, content, entry = document.url, document.content, document.entry
    signals = document.signals or Signals()
    said = content.main_text or (entry.description if entry else "")
    language = document.language or detection.language_of(
        f"{content.title}\n{said}", content.declared_language
    )
    likeness, sketch = hashes(content.title, content.main_text)
    canonical = content.canonical if content.canonical != url else None
    date = content.published or content.modified
    summary = hit_summary.HitSummary(
        url,
        likeness,
        canonical or "",
        signals.rank,
        language or "",
        names.claimed_language(url, content.alternates) or "",
        int(date.timestamp()) if date else None,
        sketch,
    )
    analyzer = page_analyzer(language, dictionaries)
    source, listing = analyse(document, analyzer)
    source |= {
        fields.URL: url,
        fields.DRAWN_FROM: document.drawn_from or None,
        fields.TITLE: content.title,
        fields.LANGUAGE: language,
        fields.FILETYPE: content.filetype,
        fields.MODIFIED: content.modified and content.modified.isoformat(),
        fields.PUBLISHED: content.published and content.published.isoformat(),
        fields.BYTES: document.size,
        fields.NOARCHIVE: content.noarchive,
        fields.NOSNIPPET: content.nosnippet,
        fields.STAMP: document.stamp,
        fields.HOST: urls.host(url),
        fields.SITE: urls.site(urls.host(url)),
        fields.ADDRESS: document.address or None,
        fields.FINGERPRINT: likeness or None,
        fields.HIT_SUMMARY: hit_summary.write(summary),
        fields.DATE: date and date.isoformat(),
        fields.EXPIRES: content.unavailable_after and content.unavailable_after.isoformat(),
        fields.VECTOR: b64encode_as_string(document.vector) if document.vector else None,
        fields.TIE_BREAKER: int(urls.page_id(url)[:12], 16),
        fields.DOMAINS: names.domains(url),
        fields.PORT: urls.port(url),
        fields.PATH: names.path(url),
        fields.NAMES: names.of_front_page(url, content.title, entry.title if entry else ""),
        fields.RANK: signals.rank,
        fields.LINKING_SITES: signals.sites,
    }
    if not content.nosnippet:
        source |= _for_snippets(content, listing)
    if entry:
        source[fields.ENTRY_TITLE] = entry.title
        source[fields.ENTRY_DESCRIPTION] = entry.description
        source[fields.CATEGORY] = entry.category
    dictionary = analyzer.own.code if analyzer.own and analyzer.own.dictionary else None
    markers = languages.markers(forms.languages_in(listing), dictionary)
    return {name: value for name, value in source.items() if value is not None}, markers
