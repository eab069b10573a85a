"""What each part of a model added to a page's score, in words that an operator can act on."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from otsing.index import fields
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.search.answer import Reason
from otsing.search.collapsing import Hit
from otsing.search.ranking.query import RankedQuery, scored
from otsing.search.ranking.scoring import Scoring, Signal

_TEXTS = {
    Signal.WORDS: "The page has {}. A word counts for more the rarer it is on other pages and "
    "the more of this page it makes up.",
    Signal.TITLE: "The title has {}; a short title counts for more.",
    Signal.HEADINGS: "A heading, a paragraph's first word or the catalogue's title has {}.",
    Signal.LEAD: "The main text has {} in its first words; the earlier, the better.",
    Signal.ANCHORS: "Links to the page say {}. Each other site counts once, and so does its own.",
    Signal.URL: "The address has {}.",
    Signal.EXACT: "The page has {} as typed, not only in another form.",
    Signal.PROXIMITY: "The words stand close together: {}.",
    Signal.PASSAGE: "Words of the question meet in one passage: {}.",
    Signal.WHOLE: "The title, a heading or a link to the page is just {}.",
    Signal.COMPOUNDS: "The page has a part of the compound {}.",
    Signal.PREFIXES: "The page has words that begin as {} does.",
    Signal.SYNONYMS: "The page has {}, which the settings give as a synonym.",
    Signal.NAME: "This is the front page of a site that is named {}, by its host or its title.",
}
_UNRANKED = Reason(
    part="match", text="The page matches. The boolean model lists pages by address.", score=0
)
_FILTERED = Reason(part="match", text="The page matches, but by nothing that is scored.", score=0)
_GAINS = {
    Signal.LANGUAGE: "The page is in the language of the query or the visitor.",
    Signal.RECENCY: "The page has a date; the newer, the better.",
    Signal.DUPLICATE: "A duplicate of this page scored higher, and this page is shown for both.",
}
_FIRST_PHASE = "Only the words were scored: the page is not among the {} that they rank best."
_PINNED = Reason(part=Signal.PIN, text="The settings pin this page to the query.", score=0)


def reasons(index: PageIndex, query: RankedQuery, hits: Sequence[Hit]) -> dict[str, list[Reason]]:
    """For each hit, by URL, parts that add up to its score."""
    signals = _signals(index, query.scoring, hits)
    found = {}
    for hit in hits:
        parts = signals.get(urls.page_id(hit.url), [])
        first_score = hit.score - sum(gain.score for gain in hit.gains)
        in_full = math.isclose(first_score, sum(part.score for part in parts), rel_tol=1e-3)
        if hit.pinned and not first_score:  # it does not match
            parts = []
        elif query.first_phase and not in_full:
            text = _FIRST_PHASE.format(query.window)
            parts = [Reason(part=Signal.FIRST_PHASE, text=text, score=first_score)]
        gains = [
            Reason(part=part, text=text or _GAINS[Signal(part)], score=score)
            for part, score, text in hit.gains
        ]
        pin = [_PINNED] if hit.pinned else []
        found[hit.url] = pin + sorted(parts + gains, key=lambda reason: -reason.score)
    return found


def _signals(index: PageIndex, scoring: Scoring, hits: Sequence[Hit]) -> dict[str, list[Reason]]:
    """What OpenSearch's full score is made of, by page id."""
    ids = [urls.page_id(hit.url) for hit in hits]
    if scoring.is_unranked:
        return {id: [_UNRANKED] for id in ids}
    named = [
        replace(each, clause={"bool": {"must": each.clause, "_name": str(number)}})
        for number, each in enumerate(scoring.addends)
    ]
    body = {
        "query": scored({"ids": {"values": ids}}, replace(scoring, addends=named)),
        "size": len(ids),
        "_source": False,
        "docvalue_fields": [fields.RANK, fields.LINKING_SITES],
    }
    # Apart, as they were scored. A page that is in both indexes is shown as the page.
    searches = [] if all(hit.fetched for hit in hits) else [index.search_catalogue]
    answers = [ask(body, include_named_queries_score=True) for ask in (*searches, index.search)]
    return {x["_id"]: _reasons(x, scoring) for each in answers for x in each["hits"]["hits"]}


def _reasons(hit: dict[str, Any], scoring: Scoring) -> list[Reason]:
    parts: defaultdict[tuple[Signal, str], dict[str, float]] = defaultdict(dict)
    for number, score in sorted(
        hit.get("matched_queries", {}).items(), key=lambda each: int(each[0])
    ):
        addend = scoring.addends[int(number)]
        # Words are told one by one, and each other signal in one sentence.
        part = parts[addend.signal, addend.about if addend.signal is Signal.WORDS else ""]
        part[addend.about] = part.get(addend.about, 0) + score
    total = sum(sum(part.values()) for part in parts.values())
    signal = scoring.factor[0] if scoring.factor else None
    scale = hit["_score"] / total if signal is Signal.LENGTH and total else 1
    found = [
        Reason(
            part=each,
            text=_TEXTS[each].format(", ".join(f"“{about}”" for about in part)),
            score=scale * sum(part.values()),
        )
        for (each, _), part in parts.items()
    ]
    if signal is Signal.LINKS:
        found.append(
            Reason(part=signal, text=_links(hit["fields"]), score=max(0, hit["_score"] - total))
        )
    return found or [_FILTERED]


def _links(values: dict[str, list[int]]) -> str:
    (rank,), (sites,) = values[fields.RANK], values[fields.LINKING_SITES]
    if not rank and not sites:
        return "No known page links here; links, above all from other sites, would raise it."
    others = (
        f"at least {sites} other sites link"
        if sites > 1
        else f"{'one' if sites else 'no'} other site links"
    )
    return (
        f"Its PageRank is about {2 ** (rank / 2):,.0f} times an unlinked page's, and {others} here."
    )
