"""From a query's tree to what OpenSearch matches and how it scores."""
