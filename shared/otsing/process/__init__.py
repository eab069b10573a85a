"""From a stored page to new URLs, links and a document in the index."""
