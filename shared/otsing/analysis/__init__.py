"""Words, their languages and their inflected forms."""
