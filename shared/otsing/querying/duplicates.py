"""Which page stands for another in results, for an operator who misses one."""

from otsing.engine import fields
from otsing.engine.index import PageIndex
from otsing.languages.words import words
from otsing.querying import fingerprints, folding, matches
from otsing.querying.limits import DEPTH
from otsing.querying.matches import Json


def shown_for(index: PageIndex, url: str) -> str | None:
    """The address shown instead of `url` when both match a query, if it is a copy of another."""
    answer = index.search({"query": matches.at([url]), "_source": [fields.TITLE], **matches.HIT})
    if not (found := matches.hits_in(answer)):
        return None
    title = answer["hits"]["hits"][0]["_source"].get(fields.TITLE, "")
    related: list[Json] = [
        matches.at([found[0].canonical]),
        {"match_phrase": {fields.TITLE_WORDS: " ".join(words(title))}},
    ]
    if same_text := fingerprints.of_text(found[0].fingerprint):
        related.append({"prefix": {fields.FINGERPRINT: same_text}})
    query = {"bool": {"should": related, "must_not": matches.at([url])}}
    found += matches.hits_in(index.search({"query": query, "size": DEPTH, **matches.BRIEF}))
    shown = folding.copies(found)[0][0].url
    return None if shown == url else shown
