"""What the public sees: the search pages and the JSON API. Nothing here writes."""
