"""What visitors search for, what they fail to find, and which results they open.

`recorder` appends to a log, `rollup` counts the log into a summary for each day, and `reports`
reads the summaries and the end of the log. Only `recorder` is loaded by the public site.
"""
