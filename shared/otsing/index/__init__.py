"""The OpenSearch side: the connection, the index and its documents."""
