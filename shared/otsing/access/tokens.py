"""Signed tokens (JWT, with Ed25519) that name audiences and expire.

Each token is signed with a key of its own, which is then thrown away. The table keeps the public
half, so there is no signing key to guard, and deleting the row revokes that one token.
"""

import base64
import math
import secrets
from collections.abc import Collection
from dataclasses import dataclass

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from otsing.model.row import IndexKey, Row
from otsing.storage.rows import Rows

_ALGORITHM = "EdDSA"
_TYPE = "otsing+jwt"  # tells ours from the tokens of a proxy in front (RFC 8725, section 3.11)
_ID_BYTES = 6


class InvalidToken(Exception):
    """One of Otsing's tokens that has expired, was revoked or altered, or is another site's."""


@dataclass(frozen=True)
class TokenKey(Row):
    """All that is kept of a token. The token cannot be made again from it."""

    kind = "token"
    PARTITION = "tokens"

    id: str
    public_key: str  # in base64
    audiences: tuple[str, ...]
    issued_at: float
    expires_at: float
    label: str = ""

    def index_key(self) -> IndexKey:
        return IndexKey(self.PARTITION, self.id)


def issue(
    rows: Rows, audiences: Collection[str], now: float, seconds: float, label: str = ""
) -> tuple[str, TokenKey]:
    private = Ed25519PrivateKey.generate()
    public = base64.b64encode(private.public_key().public_bytes_raw()).decode()
    names, expiry = tuple(sorted(set(audiences))), math.ceil(now + seconds)
    key = TokenKey(secrets.token_hex(_ID_BYTES), public, names, now, expiry, label)
    rows.put(key.id, key)
    claims = {"audiences": names, "exp": expiry}
    return jwt.encode(claims, private, _ALGORITHM, {"typ": _TYPE, "kid": key.id}), key


def verify(rows: Rows, token: str) -> TokenKey | None:
    """None for a text that is no token of Otsing's at all."""
    if (id := id_of(token)) is None:
        return None
    if not (key := rows.get(TokenKey, id)):
        raise InvalidToken
    public = Ed25519PublicKey.from_public_bytes(base64.b64decode(key.public_key))
    try:
        jwt.decode(token, public, [_ALGORITHM], options={"require": ["exp"]})
    except jwt.InvalidTokenError:
        raise InvalidToken from None
    return key


def id_of(token: str) -> str | None:
    """The id that a token claims to have."""
    try:
        header = jwt.get_unverified_header(token)
    except (jwt.InvalidTokenError, UnicodeError):
        return None
    id = str(header.get("kid", ""))
    is_ours = header.get("typ") == _TYPE and len(id) == 2 * _ID_BYTES and id.isalnum()
    return id if is_ours else None


def listed(rows: Rows) -> list[TokenKey]:
    return sorted(rows.walk(TokenKey, TokenKey.PARTITION), key=lambda key: key.issued_at)


def revoke(rows: Rows, ids: Collection[str]) -> None:
    rows.change_many(TokenKey, dict.fromkeys(ids, lambda _: None))
