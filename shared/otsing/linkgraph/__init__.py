"""The link graph: its log in the page store, PageRank and incoming anchor text."""
