"""The stores on SQLite and files, safe for several processes and against kill -9."""
