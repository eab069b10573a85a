"""Polite requests, and what their answers mean for a URL."""
