"""The searches of `large_search` on a million short pages. They load in a quarter of an hour."""

from tests.benchmarks import large_index, large_search


def run(bench):
    return [] if bench.quick else large_search.run_on(bench, large_index.MILLION)
