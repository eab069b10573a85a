"""What each part of a model added to a page's score, in words that an operator can act on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from otsing.index import fields
from otsing.index.index import PageIndex
from otsing.search.answer import Reason
from otsing.search.ranking.query import scored, scoring_of
from otsing.search.ranking.scoring import Scoring, Signal
from otsing.search.request import Match, Model
from otsing.search.syntax.tree import Node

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
    Signal.WHOLE: "The title, a heading or a link to the page is just {}.",
    Signal.COMPOUNDS: "The page has a part of the compound {}.",
    Signal.PREFIXES: "The page has words that begin as {} does.",
    Signal.NAME: "This is the front page of a site that is named {}, by its host or its title.",
}
_UNRANKED = Reason(
    part="match", text="The page matches. The boolean model lists pages by address.", score=0
)
_FILTERED = Reason(part="match", text="The page matches, but by nothing that is scored.", score=0)


def reasons(
    index: PageIndex, tree: Node, model: Model, match: Match, ids: Sequence[str], **params: Any
) -> dict[str, list[Reason]]:
    """For each page that the query found, parts that add up to its score."""
    if model is Model.BOOLEAN:
        return {id: [_UNRANKED] for id in ids}
    scoring = scoring_of(tree, model)
    named = [
        replace(each, clause={"bool": {"must": each.clause, "_name": str(number)}})
        for number, each in enumerate(scoring.addends)
    ]
    body = {
        "query": scored({"ids": {"values": list(ids)}}, replace(scoring, addends=named)),
        "size": 2 * len(ids),
        "_source": False,
        "docvalue_fields": [fields.RANK, fields.LINKING_SITES],
    }
    answer = index.search_both(body, include_named_queries_score=True, **params)
    # A page that is in both indexes is shown as the page.
    hits = sorted(answer["hits"]["hits"], key=lambda hit: hit["_index"].startswith(index.pages))
    return {hit["_id"]: _reasons(hit, scoring) for hit in hits}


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
    return sorted(found, key=lambda reason: -reason.score) or [_FILTERED]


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
