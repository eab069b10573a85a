"""The `design_size` benchmark's scenarios, for a few minutes each."""

from otsing.frontier.capacity import PAGES_A_SECOND
from otsing.model.host_record import BATCH_SECONDS
from tests.benchmarks.design_size import Scenario, simulate
from tests.support.simulated_stack import WAITS


def test_2000_hosts_at_60_seconds_get_what_politeness_allows():
    scenario = Scenario(2000, 60, queued=10)
    result = simulate(scenario, minutes=6, CrawlSize="large")
    assert result.holds(scenario)
    assert sum(result.minutes[1:]) > 0.9 * 5 * 2000
    assert not result.dropped


def test_2000_hosts_at_1_second_get_what_the_index_can_take_in_equal_shares():
    scenario = Scenario(2000, 1, queued=30)
    result = simulate(scenario, minutes=4, CrawlSize="large")
    assert result.holds(scenario)
    assert result.minutes[-1] > 0.9 * 16 * PAGES_A_SECOND * 60
    assert len(result.pages) == 2000
    # Hosts are served in whole batches. One that was served without a break would have 180 pages.
    batch = BATCH_SECONDS / (scenario.delay + WAITS["web"])
    assert max(result.pages.values()) - min(result.pages.values()) <= 3 * batch


def test_more_small_hosts_than_a_round_can_read_are_served_in_their_order():
    scenario = Scenario(20_000, 1, queued=3, endless=False)
    result = simulate(scenario, minutes=3, CrawlSize="large")
    assert result.holds(scenario)
    assert min(result.minutes[1:]) > 3000
    served = sorted(f"www.site{number}.test" for number in range(scenario.hosts))
    assert set(result.pages) <= set(served[: len(result.pages) + 1000])
