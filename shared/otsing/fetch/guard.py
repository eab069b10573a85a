"""The private-address rule. It runs after DNS, and the connection is pinned to what it passed."""

from collections.abc import Collection, Sequence

from otsing.fetch.http import Failure
from otsing.frontier import addresses
from otsing.frontier.addresses import Route
from otsing.model import urls
from otsing.model.causes import Cause
from otsing.model.settings import ScopeSettings


def vetted(
    url: str,
    route: Route,
    found: Sequence[str],
    scope: ScopeSettings,
    trusted_ports: Collection[int],
) -> list[str] | Failure:
    """Those of the addresses `found` for the route that the robot may connect to."""
    if not found:
        return Failure(Cause.DNS, f"DNS has no address for {route.name}")
    if route.named or urls.port(url) in trusted_ports:
        return list(found)
    allowed = [
        address
        for address in found
        if addresses.is_public(address) or addresses.is_within(address, scope.allow_private)
    ]
    return allowed or Failure(
        Cause.PRIVATE, f"{found[0]} is private; name the site as a seed, or in scope.allow_private"
    )
