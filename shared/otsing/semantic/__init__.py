"""Semantic search: pages and queries as vectors, whose similarity reranks what the words found.

`install` puts a model into the bucket. The index writer asks `embeddings` for each page's vectors,
which `embedder` makes in the background, and `reranker` compares them with a query's.
"""
