"""Overview: is all well?"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from otsing.admin import crawl, curation, dead_letters, right_pages, sites, status, trends, users
from otsing.admin.status import Status
from otsing.admin.trends import Trends
from otsing.console.charts import Chart
from otsing.console.context import PAGE_SIZE, changed, console, go, installation
from otsing.console.display import moment
from otsing.model.errors import IndexDown
from otsing.model.wording import counted

blueprint = Blueprint("overview", __name__)

_AGES = {0: "Today", 1: "1 day", 7: "2–7", 30: "8–30", 90: "31–90"}  # by the most days of each
_NAMED_SEEDS = 3
_NAMED_QUERIES = 10


class Concern(NamedTuple):
    """Something that needs attention, and the link or button that deals with it."""

    text: str
    label: str = ""
    link: str = ""
    action: str = ""  # where a button posts to
    is_fault: bool = False  # the crawl or the search is held up


@blueprint.get("/")
def show() -> ResponseReturnValue:
    now, outage = status.of_installation(installation())
    if not (now.known or outage):
        return go("start.show")
    past = trends.trends(installation())
    days = past.searches
    failed = sum(day.no_results for day in days[-7:])
    concerns = [
        *_faults(now, outage),
        *_waits(now, past),
        *_results(),
        *_findings(now, past, failed),
    ]
    charts = [*_crawl_charts(past), _freshness(past.pages_by_age)]
    if days:
        charts.append(_searches(past))
    return render_template(
        "overview.html",
        now=now,
        past=past,
        concerns=concerns,
        charts=charts,
        searched=sum(day.searches for day in days),
        days=len(days),
    )


@blueprint.post("/pause")
def pause() -> ResponseReturnValue:
    crawl.set_paused(installation(), True)
    changed("Paused the crawl", "Batches that have begun end within a minute.")
    return go(".show")


@blueprint.post("/resume")
def resume() -> ResponseReturnValue:
    crawl.set_paused(installation(), False)
    changed("Resumed the crawl")
    console().background.crawl()
    return go(".show")


@blueprint.post("/retry")
def retry() -> ResponseReturnValue:
    moved = dead_letters.retry(installation().connections(index=False).queues)
    changed(f"Retried {counted(moved, 'failed message')}")
    console().background.settle()
    return go(".show")


def _faults(now: Status, outage: IndexDown | None) -> Iterator[Concern]:
    if outage or now.indexed is None:
        yield Concern(f"Searches fail. {outage or 'OpenSearch does not answer.'}", is_fault=True)
    if now.index_fault:
        yield Concern(f"New pages wait for the index: {now.index_fault}", is_fault=True)
    for failure in list(console().background.failures):
        yield Concern(failure, is_fault=True)
    yield from map(Concern, users.faults(installation()))
    if now.dead_letters:
        text = f"{counted(now.dead_letters, 'message')} of the crawl kept failing."
        yield Concern(text, "Try again", action=url_for(".retry"), is_fault=True)


def _waits(now: Status, past: Trends) -> Iterator[Concern]:
    if past.is_paused:
        yield Concern("The crawl is paused. Searches go on.")
    elif now.rest:
        yield Concern(f"Nothing is fetched: {now.rest}.", "Settings", url_for("settings.show"))
    elif now.due and console().background.awaits_crawl:
        text = f"{counted(now.due, 'URL')} to visit. This console crawls only once it is asked to."
        yield Concern(text, "Crawl now", action=url_for(".resume"))
    if now.reindexing:
        yield Concern("A new index is being built.")


def _results() -> Iterator[Concern]:
    fell = right_pages.falls(console().background.marked_queries())
    for move in fell[:_NAMED_QUERIES]:
        link = url_for("searches.query", q=move.query)
        yield Concern(f"The right page fell for {move}.", "See the query", link)
    if more := len(fell[_NAMED_QUERIES:]):
        text = f"It also fell for {counted(more, 'other query', 'other queries')}."
        yield Concern(text, "Searches", url_for("searches.show", _anchor="right"))
    for notice in curation.notices(installation().connections(index=False).rows):
        yield Concern(notice, "Pinned pages", url_for("pins.show"))


def _findings(now: Status, past: Trends, failed_searches: int) -> Iterator[Concern]:
    yield from map(Concern, now.notices)
    checks, _ = sites.some_seeds(installation(), PAGE_SIZE)
    for check in [each for each in checks if not each.reached][:_NAMED_SEEDS]:
        text = f"The robot cannot reach {check.name}: {check.problem}."
        yield Concern(text, "Sites", url_for("sites.show"))
    for host, days in list(now.oversized_hosts.items())[:_NAMED_SEEDS]:
        text = f"At its delay, visiting every page of {host} takes {days:,.0f} days."
        yield Concern(text, "See the site", url_for("sites.site", host=host))
    if broken := past.samples[-1].broken:
        text = f"{counted(broken, 'URL is', 'URLs are')} broken."
        yield Concern(text, "Broken links", url_for("reports.broken_links"))
    if failed_searches:
        text = f"{counted(failed_searches, 'search', 'searches')} found nothing in the last week."
        yield Concern(text, "Failed searches", url_for("searches.show", days=7))


def _crawl_charts(past: Trends) -> list[Chart]:
    times, known, stored, broken = zip(*past.samples, strict=True)
    labels = [moment(at) for at in times]
    return [
        Chart("Progress", "Time", labels, {"Pages": stored, "URLs known": known}, times),
        Chart("Faults", "Time", labels, {"Broken URLs": broken}, times),
    ]


def _freshness(pages_by_age: Mapping[int, int]) -> Chart:
    labels = [*_AGES.values(), "Older"]
    pages = [0] * len(labels)
    for age, number in pages_by_age.items():
        pages[bisect_left(list(_AGES), age)] += number
    return Chart("Freshness", "Age", labels, {"Pages, by days since the last check": pages})


def _searches(past: Trends) -> Chart:
    days = past.searches
    series = {
        "All searches": [day.searches for day in days],
        "Found nothing": [day.no_results for day in days],
    }
    return Chart("Searches", "Day", [f"{x.day.day} {x.day:%b}" for x in days], series)
