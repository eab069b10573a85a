"""The Lambda handlers. Each turns an event into domain values and calls the library."""

import gc

# A cold start makes many objects and next to no garbage, so by default much of it goes on looking.
gc.set_threshold(250_000)
