"""Refuses a new value that would be accepted and then do nothing.

The settings' model does not, since it must go on reading whatever an installation has stored.
"""

import re

from otsing.model.errors import OtsingError
from otsing.model.settings import Settings

_ORIGIN = re.compile(r"\*|null|[a-z][a-z0-9+.-]*://[^\s/*,]+")


def check(old: Settings, new: Settings) -> None:
    for origin in new.site.cors_origins:
        if origin not in old.site.cors_origins:
            _check_origin(origin)
    for name, selector in sorted(_selectors(new) - _selectors(old)):
        _check_selector(name, selector)


def _selectors(settings: Settings) -> set[tuple[str, str]]:
    """Each with the name of its setting."""
    return {("content.ignore", selector) for selector in settings.content.ignore} | {
        (f"fields.{name}.from", source.removeprefix("css:"))
        for name, field in settings.fields.items()
        for source in field.sources
        if source.startswith("css:")
    }


def _check_origin(origin: str) -> None:
    if not _ORIGIN.fullmatch(origin):
        host = re.search(r"\w[\w.:-]*", origin.rpartition("://")[2])
        raise OtsingError(
            f"site.cors_origins cannot have {origin[:100]!r}: a browser names one site at a time,"
            f" as its address bar has it, such as https://{host[0] if host else 'example.ee'}"
        )


def _check_selector(name: str, selector: str) -> None:
    import turbohtml  # slow to load, and most commands parse no page

    try:
        turbohtml.parse("").select(selector)
    except ValueError:
        raise OtsingError(
            f"{name} cannot have {selector[:100]!r}: it is not a CSS selector, such as"
            " .promo or #cookies."
        ) from None
