"""The users of the console.

They are objects in the bucket, since the public site may read all of the table. It may also list
the bucket's keys, so a key is random and gives no name away.
"""

import re
import secrets
import threading
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import TypeAdapter

from otsing.admin import audit, stored_records
from otsing.admin.installation import Installation
from otsing.admin.stored_records import Damaged
from otsing.model.errors import OtsingError

FORMAT = 1
MAX_USERS = 200
MAX_NAME = 64
MIN_PASSWORD, MAX_PASSWORD = 8, 1024

_PREFIX = "console/users/"
_NAME = re.compile(rf"\w[\w.@+-]{{0,{MAX_NAME - 1}}}")
_HASHER = PasswordHasher()  # Argon2id, with RFC 9106's parameters for 64 MiB
_HASHING = threading.Lock()  # so that many sign-ins at once cannot use up the memory


@dataclass(frozen=True)
class User:
    id: str  # a new one with each password, which ends the sessions of the old
    name: str
    added_at: float
    password_hash: str = field(repr=False)
    format: int = FORMAT


def listed(installation: Installation) -> list[User]:
    found = (each for each in _stored(installation) if isinstance(each, User))
    return sorted(found, key=lambda user: folded(user.name))


def faults(installation: Installation) -> list[str]:
    """A sentence for each user's file that cannot be read."""
    return [
        f"The file {each.key} is damaged, so one user cannot sign in. Add that user again;"
        f" `otsing users remove {each.key.removeprefix(_PREFIX)}` deletes the file."
        for each in _stored(installation)
        if isinstance(each, Damaged)
    ]


def get(installation: Installation, id: str) -> User | None:
    bucket = installation.connections(index=False).bucket
    user = stored_records.read(bucket, _PREFIX + id, User, FORMAT)
    return user if isinstance(user, User) else None


def add(
    installation: Installation, name: str, password: str, author: str, *, replace: bool = False
) -> User:
    """With `replace`, a user of that name gets the new password."""
    name = unicodedata.normalize("NFC", name.strip())
    if not _NAME.fullmatch(name):
        raise OtsingError(
            f"A user's name has 1 to {MAX_NAME} letters, digits and . _ @ + -, with no spaces."
        )
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise OtsingError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.")
    known = listed(installation)
    same = _named(known, name)
    if same and not replace:
        raise OtsingError(f"{same[0].name} is a user already; --replace sets a new password.")
    if len(known) - len(same) >= MAX_USERS:
        raise OtsingError(f"The console has {MAX_USERS} users already; remove one first.")
    connections = installation.connections(index=False, create=True)
    user = User(secrets.token_hex(16), name, connections.clock.now(), _HASHER.hash(_key(password)))
    connections.bucket.put(_PREFIX + user.id, TypeAdapter(User).dump_json(user))
    for old in same:
        connections.bucket.delete(_PREFIX + old.id)
    action = "Set a new password for" if same else "Added the user"
    audit.record(installation, author, f"{action} {name}")
    return user


def remove(installation: Installation, name: str, author: str) -> None:
    """`name` may also be that of a damaged file."""
    if Damaged(key := _PREFIX + name) in _stored(installation):
        installation.connections(index=False).bucket.delete(key)
        audit.record(installation, author, f"Removed the damaged file {key}")
        return
    if not (found := _named(listed(installation), name)):
        raise OtsingError(f"{name[:MAX_NAME]!r} is not a user; `otsing users list` names them.")
    for user in found:
        installation.connections(index=False).bucket.delete(_PREFIX + user.id)
    audit.record(installation, author, f"Removed the user {found[0].name}")


def authenticate(installation: Installation, name: str, password: str) -> User | None:
    """An unknown name takes as long as a wrong password, so that timing shows no names."""
    user = next(iter(_named(listed(installation), name)), None)
    with _HASHING, suppress(VerificationError):
        _HASHER.verify(user.password_hash if user else _unusable_hash(), _key(password))
        return user
    return None


def folded(name: str) -> str:
    """The form in which names are compared."""
    return unicodedata.normalize("NFKC", name.strip()).casefold()


def _stored(installation: Installation) -> list[User | Damaged | None]:
    if not installation.exists:
        return []
    bucket = installation.connections(index=False).bucket
    keys = bucket.keys(_PREFIX, limit=2 * MAX_USERS)
    return [stored_records.read(bucket, key, User, FORMAT) for key in keys]


def _named(known: list[User], name: str) -> list[User]:
    return [user for user in known if folded(user.name) == folded(name)]


def _key(password: str) -> bytes:
    """Keyboards differ in how they compose a letter such as õ."""
    return unicodedata.normalize("NFKC", password).encode()


@cache
def _unusable_hash() -> str:
    return _HASHER.hash(secrets.token_bytes())
