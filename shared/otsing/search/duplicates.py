"""Which page stands for another in results, for an operator who misses one."""

from otsing.analysis import fingerprints
from otsing.analysis.words import words
from otsing.index import fields
from otsing.index.index import PageIndex
from otsing.search import collapsing, matches
from otsing.search.limits import DEPTH
from otsing.search.matches import Json


def shown_for(index: PageIndex, url: str) -> str | None:
    """The address shown instead of `url` when both match a query, if it is a duplicate."""
    index = index.unrestricted()
    answer = index.search({"query": matches.at([url]), "_source": [fields.TITLE], **matches.HIT})
    if not (found := matches.hits_in(answer)):
        return None
    title = answer["hits"]["hits"][0]["_source"].get(fields.TITLE, "")
    related: list[Json] = [
        matches.at([found[0].summary.canonical]),
        {"match_phrase": {fields.TITLE_WORDS: " ".join(words(title))}},
    ]
    if same_text := fingerprints.of_text(found[0].summary.fingerprint):
        related.append({"prefix": {fields.FINGERPRINT: same_text}})
    query = {"bool": {"should": related, "must_not": matches.at([url])}}
    found += matches.hits_in(index.search({"query": query, "size": DEPTH, **matches.BRIEF}))
    for shown, *others in collapsing.duplicate_groups(found):
        if any(hit.url == url for hit in others):
            return shown.url
    return None
