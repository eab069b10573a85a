"""`crawl.max_per_address`: a host needs one of its IP address's slots for each request.

While an address has no more hosts than slots, each keeps its slot, which costs no write. Once
there are more, it is `contended`, and a slot is acquired and released around every request.
"""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

from otsing.model.host_record import HostRecord
from otsing.model.row import Row, stored_as
from otsing.storage.rows import Rows


@dataclass(frozen=True)
class AddressSlots(Row):
    kind = "seats"

    # For each host that has a slot, a token that tells this use of it from a later one.
    tokens: Annotated[Mapping[str, str], stored_as("tickets")] = field(default_factory=dict)
    contended: Annotated[bool, stored_as("crowded")] = False

    def without(self, tokens: Mapping[str, str]) -> "AddressSlots":
        left = {host: token for host, token in self.tokens.items() if tokens.get(host) != token}
        return replace(self, tokens=left)


def acquire(rows: Rows, address: str, host: str, limit: int, now: float) -> str | None:
    """The token of the host's slot, if it now has one. The host must be leased."""
    token = uuid.uuid4().hex[:6]

    def acquired(old: AddressSlots | None) -> AddressSlots:
        slots = old or AddressSlots()
        others = {name: theirs for name, theirs in slots.tokens.items() if name != host}
        if len(others) >= limit:
            return AddressSlots(others, contended=True)
        if host in slots.tokens and not slots.contended:
            return slots
        return replace(slots, tokens={**others, host: token})

    slots = rows.change(AddressSlots, address, acquired) or AddressSlots()
    if host not in slots.tokens:
        # A holder with no lease is not fetching, so its slot is free. If it has been leased since
        # we read its row, it has acquired a new token, which `without` leaves in place.
        holders = rows.get_many(HostRecord, slots.tokens.keys()).values()
        idle = {each.name: slots.tokens[each.name] for each in holders if not each.is_leased(now)}
        if idle:
            freed = rows.change(
                AddressSlots, address, lambda old: acquired(old and old.without(idle))
            )
            slots = freed or slots
    return slots.tokens.get(host)


def release(rows: Rows, address: str, host: str, token: str) -> None:
    rows.change(
        AddressSlots,
        address,
        lambda old: old.without({host: token}) if old and old.contended else old,
    )
