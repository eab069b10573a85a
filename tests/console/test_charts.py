"""The history of the crawl's totals, and its drawing."""

from itertools import pairwise

import pytest

from otsing.console.charts import Chart
from otsing.model.clock import DAY, HOUR
from otsing.process import history
from otsing.process.history import CrawlHistory, Sample


def after(samples):
    kept = CrawlHistory()
    for sample in samples:
        kept = history.with_sample(kept, sample)
    return kept.samples


def test_only_faults_count_as_broken():
    totals = {
        "known": 9,
        "stored": 4,
        "cause:HTTP 404": 2,
        "cause:timed out": 1,
        "cause:noindex": 2,
    }
    assert Sample.of(totals, 5.5) == (5, 9, 4, 3)


def test_a_crawl_at_rest_is_sampled_daily():
    assert len(after(Sample(at, 5, 5, 0) for at in range(0, 3 * DAY + 1, HOUR))) == 4


def test_a_long_history_keeps_its_size_its_start_and_the_detail_of_its_last_hours():
    samples = after(Sample(at, at, 0, 0) for at in range(0, 60 * DAY, HOUR))
    gaps = [later.at - earlier.at for earlier, later in pairwise(samples)]
    assert (len(samples), samples[0].at) == (history.MAX_SAMPLES, 0)
    assert gaps[-6:] == [HOUR] * 6 and max(gaps) < 10 * DAY


@pytest.mark.parametrize(("most", "top"), [(0, 2), (3, 4), (10, 10), (11, 20), (61_000, 80_000)])
def test_the_axis_ends_on_a_round_number(most, top):
    assert Chart("", "", ["a"], {"x": [most]}).top == top


def test_points_lie_by_their_times_and_a_single_one_is_a_level_line():
    assert Chart("", "", "abc", {"x": [0, 5, 10]}, [0, 1, 4]).points("x").split() == [
        "0.00,100.00",
        "25.00,50.00",
        "100.00,0.00",
    ]
    assert Chart("", "", "a", {"x": [1]}, [7]).points("x") == "0.00,50.00 100.00,50.00"
