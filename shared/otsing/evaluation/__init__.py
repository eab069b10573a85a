"""Judging the ranking models against queries whose right answers are known."""

DEFAULT_DEPTH = 1000  # results kept for each query, as at TREC
MAX_DEPTH = 10_000  # the most that OpenSearch gives
