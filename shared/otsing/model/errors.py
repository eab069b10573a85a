"""Failures that a person can act on."""

import sqlite3

STORE_FAILURES = (OSError, sqlite3.DatabaseError)  # as from a full disk


class OtsingError(Exception):
    """A mistake or an outage. The message is one line that names the cause and the remedy."""


class IndexDown(OtsingError):
    """OpenSearch cannot be reached or is refusing work. Trying again later is safe."""


class NewerFormat(OtsingError):
    """Stored data was written by a later release."""

    def __init__(self, what: str, found: object) -> None:
        super().__init__(f"{what} has format {found}, which is too new; upgrade Otsing.")
