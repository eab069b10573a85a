"""How far the robot got with each seed, and why a visit gave no page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from otsing.frontier import moves
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.causes import Cause
from otsing.model.document import Rejection
from otsing.model.url_record import UrlRecord
from otsing.storage.rows import Rows

_REMEDIES: dict[str, str] = {
    Cause.OUT_OF_SCOPE: "make its host a seed, or widen [scope]",
    Cause.EXCLUDED: "see scope.exclude",
    Cause.BLOCKED: "`otsing unblock` lets it back in",
}


@dataclass(frozen=True)
class Reach:
    name: str  # as the operator wrote it
    reached: bool
    problem: str = ""  # why it gave no page, which a seed that was reached may also have


def of_seeds(rows: Rows, seeds: Sequence[Seed]) -> list[Reach]:
    """One for each seed, or for all the guesses at one domain name."""
    ends = moves.destinations(rows, [seed.url for seed in seeds])
    ids = {seed.url: urls.page_id(ends.get(seed.url, seed.url)) for seed in seeds}
    records = rows.get_many(UrlRecord, ids.values())
    tries = defaultdict(list)
    for seed in seeds:
        name = seed.via or seed.url
        tries[name].append(_reach(name, records.get(ids[seed.url]), ends.get(seed.url)))
    return [max(each, key=lambda x: (x.reached, not x.problem)) for each in tries.values()]


def outcome(record: UrlRecord) -> str:
    """Why the last visit gave no page."""
    detail = record.detail or _REMEDIES.get(record.cause)
    where = f" to {record.moved_to}" if record.moved_to else ""
    return f"{record.cause}{where}" + (f" ({detail})" if detail else "")


def _reach(name: str, record: UrlRecord | None, end: str | None) -> Reach:
    way = f"it redirects to {end}: " if end else ""
    if not record:
        return Reach(name, False, f"{way}{Cause.OUT_OF_SCOPE}")
    if record.moved_to:
        return Reach(name, False, Cause.TOO_MANY_REDIRECTS)
    if not record.cause:  # a seed that still waits has not failed
        return Reach(name, True, "" if record.stored else "it has not been fetched yet")
    if record.cause == Rejection.SITEMAP:
        return Reach(name, True)
    return Reach(name, record.cause in (Cause.ROBOTS, *Rejection), way + outcome(record))
