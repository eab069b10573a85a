"""One Flask blueprint for each screen."""
