"""Finds the pins and synonyms that would have no effect, and says why."""

from collections.abc import Collection

from otsing.admin.why import outcome
from otsing.frontier import redirects, spellings
from otsing.model import urls
from otsing.model.catalogue import PageEntry
from otsing.model.errors import OtsingError
from otsing.model.patterns import matches_any
from otsing.model.settings import Pin, Settings
from otsing.model.url_record import UrlRecord
from otsing.search.curation import takes_synonyms
from otsing.storage import blocks, control
from otsing.storage.rows import Rows

_NAMED = 5


def idle_pins(rows: Rows, settings: Settings, pins: Collection[Pin]) -> dict[Pin, str]:
    """The reason, for each of these pins that no visitor would see."""
    named = {pin.url for pin in pins}
    stored = spellings.stored_pages(rows, named)
    ends = {url: url for url in named} | redirects.destinations(rows, named) | stored
    ids = {url: urls.page_id(end) for url, end in ends.items()}
    records, entries = (
        rows.get_many(UrlRecord, ids.values()),
        rows.get_many(PageEntry, ids.values()),
    )
    blocked = blocks.blocked(rows, {*named, *ends.values()})

    def problem(pin: Pin) -> str:
        end, record = ends[pin.url], records.get(ids[pin.url])
        if pin.url in blocked or end in blocked:
            return "it is blocked"
        if pin.title:
            return ""
        if matches_any(settings.scope.follow_only, end):
            return "scope.follow_only keeps it out of the results"
        if pin.url in stored or ids[pin.url] in entries:
            return ""
        way = f"it redirects to {end}, and " if end != pin.url else ""
        if not record:
            return f"{way}the robot does not know that page"
        if record.cause:
            return f"{way}the robot got no page there ({outcome(record)})"
        return f"{way}the robot has not fetched it yet"

    return {pin: reason for pin in pins if (reason := problem(pin))}


def refuse_idle_pins(rows: Rows, old: Settings, new: Settings) -> None:
    """For the console. A file may name pages before their first crawl, so it only gets notices."""
    added = set(new.search.pins) - set(old.search.pins)
    for pin, reason in idle_pins(rows, new, added).items():
        raise OtsingError(_told(pin, reason, "would show"))


def check_synonym(query: str, synonym: str) -> None:
    if query.casefold() == synonym.casefold():
        raise OtsingError("A synonym is another word for the same thing; type the pages' word.")
    if not takes_synonyms(query):
        raise OtsingError(
            "Synonyms are for plain words. A query with quotes, a filter or an operator is"
            " searched for as it was typed; pin a page to its words instead."
        )


def check_pinned_query(query: str) -> None:
    if not takes_synonyms(query.replace('"', " ")):
        raise OtsingError(
            f"A pin goes by a query's plain words, and “{query[:100]}” has something else, such as"
            " a filter or an operator; leave that out."
        )


def notices(rows: Rows) -> list[str]:
    settings = control.read(rows).saved
    idle = [
        _told(*each, "shows") for each in idle_pins(rows, settings, settings.search.pins).items()
    ]
    more = [f"Other pins that show nothing: {len(idle) - _NAMED:,}."] if idle[_NAMED:] else []
    return idle[:_NAMED] + more


def _told(pin: Pin, reason: str, verb: str) -> str:
    advice = "" if reason == "it is blocked" else " A pin with its own title needs no crawled page."
    return f"The pin of {pin.url} for “{pin.queries[0]}” {verb} nothing: {reason}.{advice}"
