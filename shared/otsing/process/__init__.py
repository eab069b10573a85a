"""From a stored page to a stored document, new URLs, logged links and an index entry."""
