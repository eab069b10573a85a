"""Issuing and revoking the tokens that let visitors find private pages."""

from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from otsing.access import tokens
from otsing.access.tokens import TokenKey
from otsing.admin.installation import Installation
from otsing.model.clock import DAY
from otsing.model.errors import OtsingError
from otsing.model.setting_types import Audience
from otsing.model.settings import PUBLIC
from otsing.storage import control

__all__ = ["TokenKey"]

MAX_SECONDS = 3650 * DAY
MAX_AUDIENCES = 20  # so that a token fits in a cookie
MAX_LABEL = 200  # characters


def issue(
    installation: Installation, audiences: Sequence[str], seconds: float, label: str = ""
) -> tuple[str, TokenKey]:
    """The token, which is shown this once, and what is kept of it. Expired ones are forgotten."""
    names = {_audience(name) for name in audiences}
    if not 0 < len(names) <= MAX_AUDIENCES:
        raise OtsingError(f"A token names 1 to {MAX_AUDIENCES} audiences.")
    if not 0 < seconds <= MAX_SECONDS:
        raise OtsingError("A token lasts from a second to ten years.")
    if len(label) > MAX_LABEL or not label.isprintable():
        raise OtsingError(f"A token's label is one line of at most {MAX_LABEL} characters.")
    connections = installation.connections(index=False, create=True)
    rows, now = connections.rows, connections.clock.now()
    tokens.revoke(rows, [key.id for key in tokens.listed(rows) if key.expires_at <= now])
    return tokens.issue(rows, names, now, seconds, label)


def unknown_audiences(installation: Installation, key: TokenKey) -> list[str]:
    """Those that no login names, and which may therefore be misspelt."""
    in_force = control.read(installation.connections(index=False).rows).settings
    logins = (*in_force.logins, *(installation.from_file or in_force).logins)
    return sorted(set(key.audiences) - {login.audience for login in logins})


def listed(installation: Installation) -> list[TokenKey]:
    """Those that are good now, the oldest first."""
    connections = installation.connections(index=False)
    now = connections.clock.now()
    return [key for key in tokens.listed(connections.rows) if key.expires_at > now]


def revoke(installation: Installation, named: Sequence[str]) -> list[TokenKey]:
    """Each name is a token, a token's id, or an audience, all of whose tokens then go."""
    known = listed(installation)
    revoked: dict[str, TokenKey] = {}
    for name in named:
        wanted = tokens.id_of(name) or name.strip().lower()
        found = {key.id: key for key in known if wanted in (key.id, *key.audiences)}
        if not found:
            raise OtsingError(f"No token is for {wanted[:64]!r}; `otsing token --list` lists them.")
        revoked |= found
    tokens.revoke(installation.connections(index=False).rows, revoked)
    return list(revoked.values())


def _audience(typed: str) -> str:
    try:
        name = TypeAdapter(Audience).validate_python(typed)
    except ValidationError:
        raise OtsingError(f"{typed[:64]!r} is not an audience's name, such as staff.") from None
    if name == PUBLIC:
        raise OtsingError("Public pages need no token; name a login's audience, such as staff.")
    return name
