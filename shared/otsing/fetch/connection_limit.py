"""`crawl.max_per_address`: a host needs one of its IP address's slots for each request.

Each slot is a row of its own. A host keeps its slot, which costs no write, until another host finds
none free and marks it `contended`. From then on it is acquired and released around every request.
The dispatcher sends an address no more than its slots can serve, so few hosts wait for one.
"""

import random
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple
from zlib import crc32

from otsing.model.clock import Clock
from otsing.model.host_record import HostRecord
from otsing.model.row import Row, stored_as
from otsing.storage.rows import Rows

_MAX_TRIED = 16  # of an address's slots, by one host
_RECHECK_SECONDS = 3  # after which a host looks whether the slot that it keeps is contended
_FIRST_BACKOFF, _MAX_BACKOFF = 0.1, 4  # seconds, after losing a race for a slot


@dataclass(frozen=True)
class AddressSlot(Row):
    kind = "seats"

    # The host that has it, with a token that tells this use from a later one. Rows from before
    # each slot had its own list several hosts.
    tokens: Annotated[Mapping[str, str], stored_as("tickets")] = field(default_factory=dict)
    contended: Annotated[bool, stored_as("crowded")] = False


class _Held(NamedTuple):
    id: str
    slot: AddressSlot
    checked_at: float


class ConnectionLimit:
    """The slots of one host, for the length of one lease."""

    def __init__(self, rows: Rows, host: str, limit: int, clock: Clock) -> None:
        self._rows, self._host, self._limit, self._now = rows, host, limit, clock.now
        self._held: dict[str, _Held] = {}  # by address
        self._refused: Mapping[str, AddressSlot] = {}  # the slots, if the last try got none
        self._backoff, self._retry_at = _FIRST_BACKOFF, 0.0

    def acquire(self, address: str) -> bool:
        """Whether the host now has a slot."""
        held = self._held.get(address)
        if held and self._now() < held.checked_at + _RECHECK_SECONDS:
            return True
        if self._now() < self._retry_at:
            return False
        self._held.pop(address, None)
        ids, slots = self._ids(address), {}
        if not self._refused:
            slots = self._read([held.id] if held else ids[:1])
        if not any(map(self._is_ours, slots.values())):
            slots = self._read(ids)
        ours = [(id, slot) for id, slot in slots.items() if self._is_ours(slot)]
        free = [(id, slot) for id, slot in slots.items() if not slot.tokens]
        if found := ours or free or self._abandoned(slots):
            self._take(address, *found[0])
        self._refused = {} if address in self._held else slots
        return address in self._held

    def release(self, address: str) -> None:
        id, slot, _ = self._held[address]
        if slot.contended:
            del self._held[address]
            free = AddressSlot(contended=True)
            self._rows.change(AddressSlot, id, lambda old: free if old == slot else old)

    def _ids(self, address: str) -> list[str]:
        """Each host starts at a slot of its own choice, so that they seldom meet."""
        first, count = crc32(self._host.encode()), min(self._limit, _MAX_TRIED)
        numbers = ((first + step) % self._limit for step in range(count))
        return [f"{address} {number}" if number else address for number in numbers]

    def _read(self, ids: list[str]) -> dict[str, AddressSlot]:
        found = self._rows.get_many(AddressSlot, ids)
        return {id: found.get(id, AddressSlot()) for id in ids}

    def _is_ours(self, slot: AddressSlot) -> bool:
        return slot.tokens.keys() == {self._host}

    def _take(self, address: str, id: str, seen: AddressSlot) -> None:
        """Unless the slot has changed since it was `seen`."""
        found = ours = seen
        if seen.contended or not self._is_ours(seen):
            ours = replace(seen, tokens={self._host: uuid.uuid4().hex[:6]})
            found = (
                self._rows.change(
                    AddressSlot, id, lambda old: ours if (old or AddressSlot()) == seen else old
                )
                or AddressSlot()
            )
        if found == ours:
            self._held[address] = _Held(id, ours, self._now())
        else:
            self._retry_at = self._now() + random.uniform(0, self._backoff)
            self._backoff = min(2 * self._backoff, _MAX_BACKOFF)

    def _abandoned(self, slots: Mapping[str, AddressSlot]) -> list[tuple[str, AddressSlot]]:
        """The slots whose holders have no lease, and so are not fetching.

        They are marked first. A holder that is leased after we have read its row then sees the
        mark, and writes a new token, which makes `_take` fail.
        """

        def marked(old: AddressSlot | None) -> AddressSlot:
            return replace(old or AddressSlot(), contended=True)

        unmarked = [id for id, slot in slots.items() if not slot.contended]
        changed = self._rows.change_many(AddressSlot, dict.fromkeys(unmarked, marked))
        # A contended slot that has changed hands since the last try is in use.
        slots = {
            id: changed.get(id) or slot
            for id, slot in slots.items()
            if id in changed or slot == self._refused.get(id)
        }
        others = {name for slot in slots.values() for name in slot.tokens} - {self._host}
        now = self._now()
        holders = self._rows.get_many(HostRecord, others).values()
        leased = {holder.name for holder in holders if holder.is_leased(now)}
        return [(id, slot) for id, slot in slots.items() if leased.isdisjoint(slot.tokens)]
