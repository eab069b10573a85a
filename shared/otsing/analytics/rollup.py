"""Counts the log's finished hours into the summaries, and deletes what has expired.

It may be killed at any point, or run twice at once: a summary depends only on its key.
"""

from itertools import islice

from otsing.analytics.counts import OPENING_SECONDS, counting
from otsing.analytics.history import History, Summary, newest_of_each_day, whole_hour
from otsing.model.clock import DAY, Deadline

# An hour is finished when its results can no longer be opened, and its last lines have arrived.
_SETTLING_SECONDS = OPENING_SECONDS + 10 * 60


def roll_up(history: History, deadline: Deadline) -> None:
    summaries = history.summaries()
    if history.keep_days and _summarise(history, summaries, deadline):
        summaries = history.summaries()
    kept = [each for each in newest_of_each_day(summaries) if each.until > history.start()]
    if not history.keep_days:
        kept = []
    for summary in set(summaries) - set(kept):
        history.bucket.delete(summary.key)
    history.log.discard(_counted_until(history, kept) if history.keep_days else float("inf"))


def _summarise(history: History, summaries: list[Summary], deadline: Deadline) -> bool:
    """Returns whether there was anything to count."""
    since = _counted_until(history, summaries)
    if whole_hour(history.now - _SETTLING_SECONDS) <= since:
        return False
    if not summaries and not list(islice(history.log.read(since), 1)):
        return False  # nobody has searched yet
    with counting(history) as counts:
        until = whole_hour(counts.load(summaries[-1:], since, deadline) - _SETTLING_SECONDS)
        if until <= since or history.summaries() != summaries:  # or another roll-up was quicker
            return False
        hours = counts.select(
            "SELECT DISTINCT hour FROM counts WHERE hour >= $since AND hour < $until",
            since=since,
            until=until,
        )
        # The last day is written even if it is empty, since its key says how far the log is read.
        days = {time // DAY * DAY for time in (*(hour for (hour,) in hours), until - 1)}
        for day in sorted(days):
            summary = Summary(day, min(day + DAY, until))
            history.bucket.put(summary.key, counts.summarise(summary))
    return True


def _counted_until(history: History, summaries: list[Summary]) -> int:
    return max([history.start(), *(each.until for each in summaries)])
