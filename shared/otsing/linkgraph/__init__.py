"""Site analysis: what links and repetition say of each page."""
