"""The last step of the `web` model: what is added to the best hits after OpenSearch's score."""

from collections.abc import Sequence

from otsing.index.index import PageIndex
from otsing.search.collapsing import Gain, Hit
from otsing.search.ranking.scoring import Reranker, Signal

_RERANKED = 200
_LANGUAGE_WEIGHT = 0.05  # of the score, for the most wanted language; half of it for the next
_RECENCY_WEIGHT = 0.05  # of the score, for the newest page
_HALF_LIFE = 5 * 365 * 86_400  # seconds


def prefer_languages(hits: Sequence[Hit], languages: Sequence[str]) -> None:
    """Raises pages in `languages`, of which the first is wanted most."""
    weights = {code: _LANGUAGE_WEIGHT / place for place, code in enumerate(languages, 1)}
    for hit in hits:
        if weight := weights.get(hit.language):
            hit.add(Gain(Signal.LANGUAGE, weight * hit.score / (1 + hit.is_untranslated)))


def prefer_recent(hits: Sequence[Hit], today: float) -> None:
    """Raises dated pages by their age. `today` is in seconds; a later date counts as today."""
    for hit in hits:
        if hit.summary.date is not None:
            share = 0.5 ** (max(today - hit.summary.date, 0) / _HALF_LIFE)
            hit.add(Gain(Signal.RECENCY, _RECENCY_WEIGHT * share * hit.score))


def rerank(index: PageIndex, text: str, hits: Sequence[Hit], reranker: Reranker) -> None:
    """Adds what `reranker` gives the best of `hits`, which are in order."""
    best = hits[:_RERANKED]
    gains = reranker(index, text, [(hit.url, hit.score) for hit in best]) if best else {}
    for hit in best:
        if reason := gains.get(hit.url):
            hit.add(Gain(reason.part, reason.score, reason.text))
