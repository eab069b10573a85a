"""Failures that a person can act on."""

import errno
import sqlite3

STORE_FAILURES = (OSError, sqlite3.DatabaseError)  # as from a full disk


def is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


class OtsingError(Exception):
    """A mistake or an outage. The message is one line that names the cause and the remedy."""


class IndexDown(OtsingError):
    """OpenSearch cannot be reached or is refusing work. Trying again later is safe."""


class ForeignIndex(IndexDown):
    """The index is another installation's, so ours may not write to it."""

    def __init__(self, name: str, command: str = "reindex") -> None:
        super().__init__(
            f"The index {name} belongs to another installation. Give this one its own prefix in"
            " OTSING_INDEX (IndexPrefix on a stack), or replace that index with"
            f" `otsing {command} --take-over`."
        )


class NewerFormat(OtsingError):
    """Stored data was written by a later release."""

    def __init__(self, what: str, found: object) -> None:
        super().__init__(f"{what} has format {found}, which is too new; upgrade Otsing.")
