"""The Lambda handlers. Each turns an event into domain values and calls the library."""
