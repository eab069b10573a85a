"""Suggestions for a query that is being typed: the completions of a partial search for it."""

from otsing.search import searcher
from otsing.search.limits import BadQuery, Fault
from otsing.search.request import Match, Request
from otsing.search.snapshot import Snapshot


def suggest(
    snapshot: Snapshot,
    text: str,
    *,
    audiences: frozenset[str] = frozenset(),
    section: str | None = None,
) -> list[str]:
    """Whole queries, the likeliest first. Unfinished syntax gets none."""
    request = Request(
        q=text.rstrip("*"), match=Match.AUTO, per_site=0, partial=True, section=section or None
    )
    try:
        answer = searcher.search(snapshot, request, audiences=audiences)
    except BadQuery as error:
        if error.code is Fault.BAD_PARAMETER:
            raise
        return []
    return answer.completions
