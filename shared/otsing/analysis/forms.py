"""Which of a page's words a query's word matches, for marking them.

The index keeps a list of each page's words that differ from their keys, so that a search has
only its own words to look up. It reads `katusele katus@et ,tuba ...`.
"""

from collections.abc import Mapping

from otsing.analysis import detection, terms, vocabulary
from otsing.analysis.terms import Terms
from otsing.analysis.words import words


def listing(keyed: Mapping[str, Terms]) -> str:
    """The list for a page with these folded words. It ends with the languages of their keys."""
    entries = []
    tags = set()
    for word, (main, lesser) in keyed.items():
        base, _, tag = main.partition("@")
        tags.add(tag)
        if lesser or base != word:
            entries.append(f"{word} {main} {' '.join(lesser)} ," if lesser else f"{word} {main} ,")
    return "".join(entries) + " ".join(sorted(tags))


def of_text(text: str) -> str:
    """The same list for a text that does not come from the index."""
    found = words(text)
    return listing(vocabulary.of(detection.by_dictionary(found)).of(found))


def matching(query_word: str, listed: str) -> set[str]:
    """The folded words that match, on the page whose list this is. Not all need be on it."""
    tags = listed[listed.rfind(",") + 1 :].split()
    found = set()
    for word in words(query_word):
        found.add(word)
        for key in terms.of_query(word):
            base, _, tag = key.partition("@")
            if tag in tags:
                found.add(base)
            at = listed.find(f" {key} ") if tag else -1
            while at >= 0:
                start = listed.rfind(",", 0, at) + 1
                found.add(listed[start : listed.index(" ", start)])
                at = listed.find(f" {key} ", at + 1)
    return found
