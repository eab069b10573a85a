"""Adds to the best matches' scores by how close each page is to the query in meaning."""

import re
from base64 import b64decode
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from statistics import median

from otsing.index import fields
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.search.answer import Reason
from otsing.semantic import vectors
from otsing.semantic.encoder import Encoder, Floats

PART = "meaning"
_DEPTH = 100  # matches that are reranked
_MAX_TOKENS = 32  # of a query
_ENCODING_SECONDS = 0.5  # a search that has no vector for its query by then goes on without
_ENCODERS = 2  # queries that are encoded at once
_CODE = re.compile(r"[_\\/=<>{}\[\]$]|\w[.:(]+[\w)]|^--?\w|[a-z][A-Z]|^\d+$")


class SemanticReranker:
    """A `search.ranking.scoring.Reranker`. Threads may share it."""

    def __init__(self, model: str, encoder: Encoder) -> None:
        """`model` is the id of the encoder's model."""
        self._model = model
        self._pool = ThreadPoolExecutor(_ENCODERS)
        # Turning a page, or narrowing by a facet, asks for the same query again.
        self._encode = lru_cache(maxsize=1024)(lambda text: encoder.encode([text], _MAX_TOKENS)[0])

    def __call__(
        self, index: PageIndex, text: str, best: Sequence[tuple[str, float]]
    ) -> Mapping[str, Reason]:
        if not best or not (weight := weight_of(text)):
            return {}
        addresses = [url for url, _ in best[:_DEPTH]]
        encoding = self._pool.submit(self._encode, text)
        packed = _stored_vectors(index, addresses)
        try:
            query: Floats = encoding.result(_ENCODING_SECONDS)
        except TimeoutError:
            encoding.cancel()
            return {}
        found = {
            url: vectors.similarities(self._model, each, query) for url, each in packed.items()
        }
        known = {url: float(each.max()) for url, each in found.items() if each is not None}
        return reasons(addresses, known, weight * best[0][1])


def weight_of(text: str) -> float:
    """What a page of just the query's meaning gains, as a share of the best word score."""
    words = text.split()
    prose = sum(not _CODE.search(word) for word in words)
    return 1.0 if prose > len(words) / 2 else 0.0


def reasons(
    addresses: Sequence[str], similarities: Mapping[str, float], scale: float
) -> dict[str, Reason]:
    """A page with no vector gains as much as a typical match, so that it is not pushed down."""
    if not similarities:
        return {}
    typical = median(similarities.values())
    return {
        url: Reason(
            part=PART,
            text=f"Its meaning is {similarities[url]:.0%} like the query's, by the language model."
            if url in similarities
            else "It has no vector yet, so it counts as a typical match in meaning.",
            score=scale * max(similarities.get(url, typical), 0),
        )
        for url in addresses
    }


def _stored_vectors(index: PageIndex, addresses: Sequence[str]) -> dict[str, bytes]:
    by_id = {urls.page_id(url): url for url in addresses}
    body = {
        "query": {"ids": {"values": list(by_id)}},
        "size": len(by_id),
        "_source": False,
        "docvalue_fields": [fields.VECTOR],
    }
    return {
        by_id[hit["_id"]]: b64decode(value + "==")  # OpenSearch leaves the padding off
        for hit in index.search(body)["hits"].get("hits", ())
        for value in hit.get("fields", {}).get(fields.VECTOR, ())
    }
