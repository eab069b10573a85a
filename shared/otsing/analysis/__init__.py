"""Text into terms, for pages (`terms.py`) and queries (`query.py`) alike."""
