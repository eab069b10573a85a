"""Pages that are drawn by scripts, opened in a Chromium that has no network but Otsing."""
