"""HTML. `page` is the format, and the other modules are its parts."""
