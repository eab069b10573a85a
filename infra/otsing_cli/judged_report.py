"""What `otsing eval FILE` prints."""

from collections.abc import Iterator

from otsing.admin.right_pages import Judged
from otsing.evaluation.places import LISTED, MRR_DEPTH, Lists, mrr
from otsing.model.wording import counted
from otsing_cli.terminal import plain


def as_json(judged: Judged, earlier: Lists | None) -> dict[str, object]:
    places = judged.places_in(judged.lists)
    moves = judged.moves_since(earlier or {})
    return {
        "queries": len(places),
        "first": sum(place == 1 for place in places.values()),
        "mrr": mrr(places.values()),
        "places": places,
        "rose": [move._asdict() for move in reversed(moves) if not move.is_fall],
        "fell": [move._asdict() for move in moves if move.is_fall],
        "notices": judged.notices,
    }


def lines(judged: Judged, earlier: Lists | None) -> Iterator[str]:
    places = judged.places_in(judged.lists)
    if behind := [query for query, place in places.items() if place != 1]:
        width = min(max(map(len, ["Query", *behind])), 40)
        yield f"Place  {'Query':{width}}  What comes first"
        for query in sorted(behind, key=lambda query: places[query] or LISTED + 1):
            first = next(iter(judged.lists[query]), "nothing")
            yield plain(f"{places[query] or f'>{LISTED}':>5}  {query:{width}}  {first}")
        yield ""
    yield (
        f"The right page is first for {len(places) - len(behind):,} of {len(places):,} queries."
        f" MRR@{MRR_DEPTH}: {mrr(places.values()):.3f}."
    )
    if earlier is not None:
        yield ""
        yield from _comparison(judged, earlier)


def _comparison(judged: Judged, earlier: Lists) -> Iterator[str]:
    before, now = judged.places_in(earlier), judged.places_in(judged.lists)
    moves = judged.moves_since(earlier)
    fell = sum(move.is_fall for move in moves)
    yield (
        f"Since the saved run, {len(moves) - fell:,} rose and {fell:,} fell. MRR@{MRR_DEPTH} went"
        f" from {mrr(before.values()):.3f} to {mrr([now[query] for query in before]):.3f}."
    )
    for move in moves:
        yield plain(f"  {'Fell' if move.is_fall else 'Rose'}: {move}")
    if new := len(now) - len(before):
        yield f"That leaves out {counted(new, 'line')} whose query the saved run does not have."
