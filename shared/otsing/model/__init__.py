"""The nouns that every stage shares, and their stored forms."""
