"""From a typed query to a page of results."""
