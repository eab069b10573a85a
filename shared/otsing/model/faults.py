"""Which causes mean that a URL is broken, and not just left out."""

from otsing.model.document import Rejection
from otsing.model.url_record import Cause

_BROKEN = (
    Cause.DNS,
    Cause.CONNECTION,
    Cause.TLS,
    Cause.TIMEOUT,
    Cause.BROKEN,
    Cause.BAD_REDIRECT,
    Cause.TOO_MANY_REDIRECTS,
    Rejection.ERROR_PAGE,
    Rejection.PARKED,
)


def is_broken(cause: str) -> bool:
    """Whether a visit with this outcome failed, or found no such page."""
    return cause in _BROKEN or cause.startswith(("HTTP 4", "HTTP 5"))
