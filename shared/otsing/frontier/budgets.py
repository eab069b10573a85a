"""The limits that end a crawl of an endless site, whether or not it gives pages."""

import math
from collections import Counter
from collections.abc import Iterable

from otsing.frontier import hosts
from otsing.model import urls
from otsing.model.host_record import HostRecord
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import Cause
from otsing.storage.rows import Rows


def first_visits_left(host: HostRecord, crawl: CrawlSettings) -> dict[str, float]:
    """How many more of the host's new URLs each setting allows, by the setting's name."""
    return {
        "crawl.max_pages_per_host": (crawl.max_pages_per_host or math.inf) - host.pages,
        "crawl.max_fetches_per_host": (crawl.fetch_budget or math.inf) - host.fetched,
    }


def spent(host: HostRecord, crawl: CrawlSettings) -> str | None:
    """The name of the setting that keeps the host's new URLs from being fetched, if one does."""
    return next((name for name, left in first_visits_left(host, crawl).items() if left <= 0), None)


def refusals(rows: Rows, crawl: CrawlSettings, unknown: Iterable[str]) -> dict[str, Cause]:
    """Which of these URLs may get no row, and why. The earlier ones are given the room."""
    by_host: dict[str, list[str]] = {}
    for url in unknown:
        by_host.setdefault(urls.host(url), []).append(url)
    known = rows.get_many(HostRecord, by_host.keys())
    too_many = _past_domain_budget(rows, crawl, [name for name in by_host if name not in known])
    refused: dict[str, Cause] = {}
    for name, asked in by_host.items():
        if name in too_many:
            refused |= dict.fromkeys(asked, Cause.HOST_BUDGET)
        elif crawl.max_urls_per_host:
            room = crawl.max_urls_per_host - (known[name].urls if name in known else 0)
            refused |= dict.fromkeys(asked[max(room, 0) :], Cause.URL_BUDGET)
    return refused


def _past_domain_budget(rows: Rows, crawl: CrawlSettings, new_hosts: list[str]) -> set[str]:
    limit, refused = crawl.max_hosts_per_domain, set()
    taken: Counter[str] = Counter()
    for name in new_hosts if limit else ():
        if (domain := hosts.domain_of(name)) not in taken:
            taken[domain] = hosts.count_in_domain(rows, domain, up_to=limit)
        taken[domain] += 1
        if taken[domain] > limit:
            refused.add(name)
    return refused
