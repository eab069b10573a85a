"""Otsing: a serverless search engine for a bounded part of the web."""
