"""Which page stands for another in results, for an operator who misses one."""

from otsing import urls
from otsing.engine import fields
from otsing.engine.index import PageIndex
from otsing.languages.words import words
from otsing.querying import folding, matches
from otsing.querying.limits import DEPTH


def shown_for(index: PageIndex, url: str) -> str | None:
    """The address shown instead of `url` when both match a query, if it is a copy of another."""
    itself = {"ids": {"values": [urls.page_id(url)]}}
    answer = index.search({"query": itself, "_source": [fields.TITLE]} | _WITH_SOURCE)
    if not (found := matches.hits_in(answer)):
        return None
    title = answer["hits"]["hits"][0]["_source"].get(fields.TITLE, "")
    related = [
        {"ids": {"values": [urls.page_id(found[0].canonical)]}},
        {"term": {fields.FINGERPRINT: found[0].fingerprint}},
        {"match_phrase": {fields.TITLE_WORDS: " ".join(words(title))}},
    ]
    query = {"bool": {"should": related, "must_not": itself}}
    found += matches.hits_in(index.search({"query": query, "size": DEPTH, **matches.BRIEF}))
    shown = folding.copies(found)[0][0].url
    return None if shown == url else shown


_WITH_SOURCE = {name: value for name, value in matches.BRIEF.items() if name != "stored_fields"}
