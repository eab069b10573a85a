"""How each answer changes the time of a host's next request."""

from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz

from otsing.fetch.http import Answer, Failure
from otsing.model.clock import DAY, HOUR
from otsing.model.host_record import HostRecord
from otsing.model.settings import CrawlSettings

MAX_PAUSE = DAY  # for Retry-After and Crawl-delay
_FIRST_SLOWDOWN = 1.0
_MAX_SLOWDOWN = HOUR
_RECOVERED_SLOWDOWN = 30.0  # the most that is left after one good answer


def after(
    host: HostRecord, result: Answer | Failure, started: float, now: float, crawl: CrawlSettings
) -> HostRecord:
    answered = isinstance(result, Answer)
    asked = 0.0
    if isinstance(result, Answer) and result.asks_for_less:
        slowdown = min(max(2 * host.slowdown, _FIRST_SLOWDOWN, host.delay(crawl)), _MAX_SLOWDOWN)
        asked = retry_after(result.headers.get("retry-after", ""), now)
    elif answered:
        slowdown = min(host.slowdown / 2, _RECOVERED_SLOWDOWN) if host.slowdown > 0.2 else 0
    else:
        slowdown = host.slowdown
    took = now - started
    return replace(
        host,
        answered_at=now,
        next_at=now + max(host.delay(crawl) + slowdown, asked),
        slowdown=slowdown,
        silences=0 if answered else host.silences + 1,
        answer_seconds=max(0.001, round(0.7 * (host.answer_seconds or took) + 0.3 * took, 3)),
    )


def retry_after(header: str, now: float) -> float:
    """Seconds to wait, from a number or a date (RFC 9110 section 10.2.3)."""
    value = header.partition("\n")[0].strip()
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), MAX_PAUSE)
    try:
        date = parsedate_tz(value)
        return min(max(mktime_tz(date) - now, 0), MAX_PAUSE) if date else 0
    except (ValueError, OverflowError):
        return 0
