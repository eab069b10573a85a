"""Which of a page's words and tokens a query's terms match, for marking them.

The index keeps a list of those that differ from their terms, so that a search has only its own
words to look up. It reads `katusele katus@et ,wi-fi wifi@en ,en et`. This form is stored.
"""

from collections.abc import Collection, Iterable
from operator import attrgetter

from otsing.analysis import terms, variants
from otsing.analysis.languages import SHIPPED
from otsing.analysis.query import QueryAnalyzer
from otsing.analysis.terms import Terms
from otsing.analysis.words import tidy, words

_VOTERS = 200  # words that tell the language of a text


def listing(found: Collection[Terms]) -> str:
    """The list for a page with these words and tokens. It ends with the languages of the terms."""
    entries = "".join(map(attrgetter("entry"), found))
    languages = set(map(attrgetter("language"), found))
    # A lesser term may be in another language than any main one.
    others = (code for code in SHIPPED if code not in languages and f"@{code} " in entries)
    return entries + " ".join(sorted(languages.union(others)))


def languages_in(listed: str) -> list[str]:
    return listed[listed.rfind(",") + 1 :].split()


def of_text(text: str, analyzer: QueryAnalyzer) -> str:
    """The same list for a text that does not come from the index."""
    found = list(dict.fromkeys(words(text)))
    code = analyzer.language_of(found[:: len(found) // _VOTERS + 1])
    own = next((reader for reader in analyzer.readers if reader.code == code), None)
    page = terms.shared_analyzer(own, False)
    return listing([*page.words.each(found), *page.tokens.each(set(variants.tokens(tidy(text))))])


def matching(wanted: Iterable[str], listed: str, tags: Collection[str] | None = None) -> set[str]:
    """What these terms match on the page whose list this is, in lower case. Not all is on it.

    `tags` are its `languages_in`, if the caller has them.
    """
    tags = tags or languages_in(listed)
    found = set()
    for term in wanted:
        base, _, tag = term.partition("@")
        if tag and tag not in tags:
            continue
        found.add(base)
        at = listed.find(f" {term} ")
        while at >= 0:
            start = listed.rfind(",", 0, at) + 1
            found.add(listed[start : listed.index(" ", start)].lower())
            at = listed.find(f" {term} ", at + 1)
    return found
