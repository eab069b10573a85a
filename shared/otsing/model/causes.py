"""Why a URL has no page, or an old one. The values are stored, and shown by `status` and `why`.

Reasons found in a page's content are `parsing.model.Rejection`; an HTTP status is "HTTP 404".
"""

from enum import StrEnum


class Cause(StrEnum):
    # The URL is not fetched.
    OUT_OF_SCOPE = "out of scope"
    EXCLUDED = "excluded by a pattern"
    BLOCKED = "blocked"
    NOT_A_PAGE = "not a page, by its ending"
    TRAP = "crawler trap"
    ROBOTS = "disallowed by robots.txt"
    PRIVATE = "private address"
    # The visit failed.
    DNS = "name not found"
    CONNECTION = "connection failed"
    TLS = "TLS failed"
    TIMEOUT = "timed out"
    BROKEN = "broken answer"
    # The server sent the robot elsewhere.
    MOVED = "redirect"
    BAD_REDIRECT = "redirect to nowhere"
    TOO_MANY_REDIRECTS = "too many redirects"


def of_status(status: int) -> str:
    return f"HTTP {status}"
