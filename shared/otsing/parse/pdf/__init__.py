"""PDF files. This module imports nothing, since each file's reader process loads it."""
