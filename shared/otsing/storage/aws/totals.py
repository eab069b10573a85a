"""Running totals on DynamoDB, at one write unit for any handful of counters.

Counters are added to one of several stripes, so that no partition is hot. A stripe that is about
to outgrow one write unit is merged into the base item, where names that sum to zero vanish.
"""

import json
import random
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from otsing.model.chunking import chunks
from otsing.storage.aws import items
from otsing.storage.aws.batches import finish
from otsing.storage.aws.clients import Clients
from otsing.storage.aws.items import Attributes

_BASE = "#totals"
_STRIPES = [f"{_BASE}/{number}" for number in range(16)]
_COUNTER = "+"  # begins the attributes of a stripe that are counters
_MERGE_AT_BYTES = 850
_NUMBER_BYTES = 4
_NAMES_PER_WRITE = 100  # an update expression is 4 KB at most


class Totals:
    def __init__(self, clients: Clients, table: str) -> None:
        self._clients = clients
        self._table = table
        self._lock = threading.Lock()
        self._held: Counter[str] = Counter()
        self._buffers = 0

    def add(self, counters: Mapping[str, int]) -> None:
        with self._lock:
            self._held.update(counters)
            if not self._buffers:
                self._flush()

    @contextmanager
    def buffered(self) -> Iterator[None]:
        with self._lock:
            self._buffers += 1
        try:
            yield
        finally:
            with self._lock:
                self._buffers -= 1
                self._flush()

    def read(self) -> dict[str, int]:
        with self._lock:
            after = self._base()
            while True:  # a merge between two reads would hide a stripe, or show it twice
                before = after
                stripes = items.read(self._clients, self._table, _STRIPES)
                if (after := self._base()) == before:
                    return _sum(_in_base(after), *map(_in_stripe, stripes.values()), self._held)

    def _flush(self) -> None:
        """What cannot be written now stays held, and goes with the next flush."""
        for names in chunks(_sum(self._held), _NAMES_PER_WRITE):
            finish(names, self._add_to_stripe, "DynamoDB")
        self._held.clear()

    def _add_to_stripe(self, names: Sequence[str]) -> Sequence[str]:
        dynamodb = self._clients.dynamodb
        attributes = {f"#n{at}": _COUNTER + name for at, name in enumerate(names)}
        amounts = {f":n{at}": {"N": f"{self._held[name]:d}"} for at, name in enumerate(names)}
        additions = ", ".join(f"#n{at} :n{at}" for at in range(len(names)))
        stripe: Attributes = {}
        try:
            stripe = dynamodb.update_item(
                TableName=self._table,
                Key=items.primary(random.choice(_STRIPES)),
                UpdateExpression=f"SET #v = :own ADD {additions}",
                ConditionExpression="attribute_not_exists(#v) OR #v <> :own",
                ExpressionAttributeNames={"#v": "version", **attributes},
                ExpressionAttributeValues={":own": items.new_version(), **amounts},
                ReturnValues="ALL_NEW",
            )["Attributes"]
        except dynamodb.exceptions.TransactionConflictException:
            return names  # that stripe is being merged
        except dynamodb.exceptions.ConditionalCheckFailedException:
            pass  # boto3 repeated a request that had got through
        for name in names:
            del self._held[name]
        if sum(len(name.encode()) + _NUMBER_BYTES for name in stripe) > _MERGE_AT_BYTES:
            with suppress(dynamodb.exceptions.TransactionCanceledException):  # the next one will
                self._merge(stripe)
        return []

    def _merge(self, stripe: Attributes) -> None:
        base = self._base()
        data = json.dumps(_sum(_in_base(base), _in_stripe(stripe)), separators=(",", ":"))
        merged = items.primary(_BASE) | {"version": items.new_version(), "data": {"S": data}}
        put = {"Item": merged, **items.guard(items.version_of(base))}
        delete = {"Key": {"key": stripe["key"]}, **items.guard(items.version_of(stripe))}
        steps: list[Attributes] = [
            {"Put": {"TableName": self._table, **put}},
            {"Delete": {"TableName": self._table, **delete}},
        ]
        self._clients.dynamodb.transact_write_items(TransactItems=steps)  # type: ignore[arg-type]

    def _base(self) -> Attributes | None:
        return items.read(self._clients, self._table, [_BASE]).get(_BASE)


def _in_base(base: Attributes | None) -> dict[str, int]:
    return dict(json.loads(base["data"]["S"])) if base else {}


def _in_stripe(stripe: Attributes) -> dict[str, int]:
    return {
        name.removeprefix(_COUNTER): int(value["N"])
        for name, value in stripe.items()
        if name.startswith(_COUNTER)
    }


def _sum(*parts: Mapping[str, int]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for part in parts:
        total.update(part)
    return {name: amount for name, amount in total.items() if amount}
