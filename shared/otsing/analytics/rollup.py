"""Counts the log's finished hours into the summaries, and deletes what has expired.

It may be killed at any point, or run twice at once: a summary depends only on its key.
"""

import math
from itertools import islice, pairwise

from otsing.analytics.counts import counting
from otsing.analytics.history import (
    SETTLING_SECONDS,
    History,
    Summary,
    newest_of_each_day,
    whole_hour,
)
from otsing.model.clock import DAY, Deadline

_LEAP = 2 * DAY  # a longer gap between two roll-ups may be a fast clock
_DAYS_OF_DOUBT = 7  # on which roll-ups must run after such a gap, before it makes anything expire


def roll_up(history: History, deadline: Deadline) -> None:
    if not history.keep_days:
        _delete(history, history.summaries())
        history.log.erase(math.inf)
        return
    _rewind(history)
    _summarise(history, deadline)
    summaries = history.summaries()
    expiry = _trusted_time(history, summaries) - history.keep_days * DAY
    kept = [each for each in newest_of_each_day(summaries) if each.end > expiry]
    _delete(history, [each for each in summaries if each not in kept])
    history.log.discard(history.counted_until(kept))
    history.log.erase(expiry)


def _rewind(history: History) -> None:
    """Moves what a fast clock has summarised to hour 0 of its day, which claims nothing of the log.

    Otherwise the searches made until that hour really comes would pass for counted. None counts
    twice, since a log on files has dropped what was summarised, and AWS has no fast clock.
    """
    for summary in filter(history.is_ahead, history.summaries()):
        if (data := history.bucket.get(summary.key)) is not None:
            history.bucket.put(Summary(summary.day, summary.day).key, data)
            history.bucket.delete(summary.key)


def _summarise(history: History, deadline: Deadline) -> None:
    summaries = history.summaries()
    since = history.counted_until(summaries)
    if whole_hour(history.now - SETTLING_SECONDS) <= since:
        return
    if not summaries and not list(islice(history.log.read(since), 1)):
        return  # nobody has searched yet
    with counting(history) as counts:
        latest = [each for each in summaries if each.end >= since]
        if damaged := sorted(set(latest) - set(counts.fetch(latest))):
            _delete(history, damaged)  # what the log still has of them is then counted again
            _summarise(history, deadline)
            return
        until = whole_hour(counts.load(latest, since, deadline) - SETTLING_SECONDS)
        if until <= since or history.summaries() != summaries:  # or another roll-up was quicker
            return
        hours = counts.select("SELECT DISTINCT hour FROM logged WHERE hour < $until", until=until)
        # The last day is written even if it is empty, since its key says how far the log is read.
        days = {time // DAY * DAY for time in (*(hour for (hour,) in hours), until - 1)}
        for day in sorted(days):
            summary = Summary(day, min(day + DAY, until))
            history.bucket.put(summary.key, counts.summarise(summary))


def _trusted_time(history: History, summaries: list[Summary]) -> float:
    """Now, or the last day before the clock leapt. Each day that had a roll-up has a summary."""
    days = sorted({each.day for each in summaries if each.day <= history.now})
    for before, after in pairwise([*days[-_DAYS_OF_DOUBT:], history.now]):
        if after // DAY * DAY - before > _LEAP:
            return before
    return history.now


def _delete(history: History, summaries: list[Summary]) -> None:
    for summary in summaries:
        history.bucket.delete(summary.key)
