"""The gate's logins and blocks as queries, for the pages that an index still has against them.

Such pages are relabelled or removed within moments, so a search seldom has to filter by any rule.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from otsing.index import fields
from otsing.model.chunking import chunks
from otsing.model.gate import Gate
from otsing.model.settings import PUBLIC, Login

Clause = dict[str, Any]

_ADDRESSES = (fields.URL, fields.DRAWN_FROM)
_TERMS_A_RULE = 2000


class Rule(NamedTuple):
    pages: Clause
    audience: str | None = None  # that may see them all the same


@lru_cache(maxsize=1)
def rules(gate: Gate) -> list[Rule]:
    return list(_rules(gate))


def _rules(gate: Gate) -> Iterator[Rule]:
    for field, blocked in (
        (fields.URL, gate.blocked_urls),
        (fields.DRAWN_FROM, [*gate.blocked_urls, *gate.blocks.sites]),
        (fields.SITE, sorted(gate.blocks.sites)),
    ):
        yield from (Rule({"terms": {field: some}}) for some in chunks(blocked, _TERMS_A_RULE))
    for field in _ADDRESSES:
        yield from (Rule({"prefix": {field: prefix}}) for prefix in gate.blocked_prefixes)
        for login in gate.logins:
            if login.audience != PUBLIC:
                inner = [x for x in gate.logins if x.url != login.url and login.covers(x.url)]
                pages = {
                    "filter": _under(field, login),
                    "must_not": [_under(field, each) for each in inner],
                }
                yield Rule({"bool": pages}, login.audience)


def _under(field: str, login: Login) -> Clause:
    """As `Login.covers`."""
    if login.url.endswith("/"):
        return {"prefix": {field: login.url}}
    further = [{"prefix": {field: login.url + sign}} for sign in "/?&"]
    return {"bool": {"should": [{"term": {field: login.url}}, *further]}}
