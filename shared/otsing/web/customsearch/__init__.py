"""Google's Custom Search JSON API, as its discovery document describes it."""
