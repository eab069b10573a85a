"""What a request presents, to be shown private pages. Nothing here is verified yet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address

from otsing.model.settings import SiteSettings
from otsing.web.events import Event

COOKIE = "otsing_token"
AUTHORISER_KEY = "audiences"  # in the context that an API Gateway authoriser returns

_BEARER = re.compile(r"\s*bearer\s+(\S+)\s*", re.IGNORECASE)
_COOKIE = re.compile(rf"(?:^|;)\s*{COOKIE}=([\w.-]+)")


@dataclass(frozen=True)
class Credentials:
    bearer: str = ""
    cookie: str = ""
    vouched: frozenset[str] = frozenset()  # audiences named by a trusted proxy or the authoriser

    @classmethod
    def of(cls, event: Event, headers: Mapping[str, str], site: SiteSettings) -> "Credentials":
        context = event.get("requestContext") or {}
        named = [(context.get("authorizer") or {}).get(AUTHORISER_KEY)]
        if site.audience_header and _is_trusted(context.get("identity") or {}, site):
            named.append(headers.get(site.audience_header.lower()))
        bearer = _BEARER.fullmatch(headers.get("authorization", ""))
        cookie = _COOKIE.search(headers.get("cookie", ""))
        names = (name.strip().lower() for each in named if each for name in str(each).split(","))
        return cls(
            bearer[1] if bearer else "", cookie[1] if cookie else "", frozenset(filter(None, names))
        )

    def __bool__(self) -> bool:
        return bool(self.bearer or self.cookie or self.vouched)


def _is_trusted(identity: Event, site: SiteSettings) -> bool:
    """By the address of the connection itself. X-Forwarded-For is anyone's to write."""
    try:
        peer = ip_address(identity.get("sourceIp") or "")
    except ValueError:
        return False
    peer = getattr(peer, "ipv4_mapped", None) or peer
    return any(peer in network for network in site.trusted_proxies)
