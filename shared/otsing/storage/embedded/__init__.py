"""The stores on SQLite and files, safe for several processes and against a kill or a power cut."""
