"""The server list, from the index's aggregations. A cursor keeps deep pages quick too."""

import re
import unicodedata
from contextlib import suppress
from ipaddress import ip_address

from pydantic import BaseModel, Field

from otsing.index import fields
from otsing.index.reader import Json
from otsing.index.view import IndexView

MAX_ADDRESSES = 5  # named for one host
_EXACT_UP_TO = 1000  # OpenSearch estimates distinct counts; so few are right to the last digit
_COUNTED = {"hosts": fields.HOST, "addresses": fields.ADDRESS}
_MAX_NAMES = 50_000  # OpenSearch takes 65,536 terms in a query
_HOST_LENGTH = 260  # with a port


class ServerListParameters(BaseModel):
    q: str = Field(
        default="", max_length=_HOST_LENGTH, description="Part of a name, or a whole IP address."
    )
    size: int = Field(default=100, ge=1, le=1000, description="Servers on a page.")
    after: str = Field(default="", max_length=_HOST_LENGTH, description="An answer's `next`.")
    before: str = Field(default="", max_length=_HOST_LENGTH, description="An answer's `previous`.")


class Server(BaseModel):
    host: str = Field(description="In ASCII, with its port unless that is the usual one.")
    pages: int
    addresses: list[str] = Field(description=f"The {MAX_ADDRESSES} that served most of its pages.")


class Servers(BaseModel):
    hosts: int = Field(description="Distinct names that match.")
    addresses: int = Field(description="Distinct IP addresses of those.")
    estimated: bool = Field(description="Whether the two counts are too large to be exact.")
    indexed: int = Field(description="Pages from those servers.")
    previous: str | None = Field(description="Give it as `before` to turn back.")
    next: str | None = Field(description="Give it as `after` to go on.")
    servers: list[Server] = Field(description="In the order of their names.")


def listed(index: IndexView, parameters: ServerListParameters) -> Servers:
    backwards = bool(parameters.before)
    cursor = parameters.before or parameters.after
    query = _matching(index, parameters.q)
    # Two searches, since the totals are the same on every page and OpenSearch caches them.
    totals, page = index.msearch(
        [
            (index.pages, _totals(query)),
            (index.pages, _page(query, parameters.size + 1, cursor, backwards)),
        ]
    )
    buckets = _aggregated(page, "servers").get("buckets", [])
    more = len(buckets) > parameters.size
    servers = sorted(map(_server, buckets[: parameters.size]), key=lambda server: server.host)
    has_previous, has_next = (more, True) if backwards else (bool(cursor), more)
    hosts, addresses = (_aggregated(totals, name).get("value", 0) for name in _COUNTED)
    return Servers(
        hosts=hosts,
        addresses=addresses,
        estimated=max(hosts, addresses) > _EXACT_UP_TO,
        indexed=totals["hits"]["total"]["value"],
        previous=servers[0].host if servers and has_previous else None,
        next=servers[-1].host if servers and has_next else None,
        servers=servers,
    )


def _matching(index: IndexView, text: str) -> Json:
    text = unicodedata.normalize("NFC", text.strip().lower())
    with suppress(ValueError):
        at_address = {"term": {fields.ADDRESS: str(ip_address(text))}}
        # A server is counted whole, as its link finds it, wherever its other pages came from.
        return {"terms": {fields.HOST: _hosts(index, at_address)}}
    name = text.split("://")[-1].partition("/")[0]  # as when a whole URL is pasted
    if not name:
        return {"match_all": {}}
    literal = re.sub(r"[*?\\]", r"\\\g<0>", name)
    from otsing.web import display  # a search's cold start does without it

    # In Punycode, a part of a name is no part of its encoding.
    international = _hosts(index, {"wildcard": {fields.HOST: "*xn--*"}})
    as_shown = [host for host in international if name in display.host(host)]
    either = [{"wildcard": {fields.HOST: f"*{literal}*"}}, {"terms": {fields.HOST: as_shown}}]
    return {"bool": {"should": either}}


def _hosts(index: IndexView, query: Json) -> list[str]:
    hosts = {"terms": {"field": fields.HOST, "size": _MAX_NAMES}}
    answer = index.search({"size": 0, "query": query, "aggs": {"hosts": hosts}})
    return [bucket["key"] for bucket in _aggregated(answer, "hosts").get("buckets", [])]


def _totals(query: Json) -> Json:
    counts = {
        name: {"cardinality": {"field": field, "precision_threshold": 40_000}}
        for name, field in _COUNTED.items()
    }
    return {"size": 0, "track_total_hits": True, "query": query, "aggs": counts}


def _page(query: Json, size: int, cursor: str, backwards: bool) -> Json:
    by_host = {"terms": {"field": fields.HOST, "order": "desc" if backwards else "asc"}}
    composite: Json = {"size": size, "sources": [{"host": by_host}]}
    if cursor:
        composite["after"] = {"host": cursor}
    addresses = {"terms": {"field": fields.ADDRESS, "size": MAX_ADDRESSES, "execution_hint": "map"}}
    servers = {"composite": composite, "aggs": {"addresses": addresses}}
    return {"size": 0, "track_total_hits": False, "query": query, "aggs": {"servers": servers}}


def _aggregated(answer: Json, name: str) -> Json:
    """Nothing while there is no index yet."""
    return dict(answer.get("aggregations", {}).get(name, {}))


def _server(bucket: Json) -> Server:
    addresses = [each["key"] for each in bucket["addresses"]["buckets"] if each["key"]]
    return Server(host=bucket["key"]["host"], pages=bucket["doc_count"], addresses=addresses)
