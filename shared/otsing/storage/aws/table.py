"""The table on DynamoDB: one item a key, and one sparse, keys-only secondary index.

The index is stored as "lanes", with the partition in "lane" and the sort key in "place".
"""

import threading
from collections import Counter, OrderedDict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

from otsing.storage import MAX_ITEM_BYTES, IndexEntry, Item, Write
from otsing.storage.aws import items
from otsing.storage.aws.clients import Clients
from otsing.storage.aws.totals import Totals

INDEX_NAME = "lanes"
_WRITERS = 16  # BatchWriteItem takes no conditions, so writes go singly, side by side
_RECALLED_ITEMS = 4000
_RECALLED_BYTES = 4096  # of one item


class DynamoTable:
    def __init__(self, clients: Clients, name: str) -> None:
        self._clients = clients
        self._name = name
        self._totals = Totals(clients, name)
        self._read: OrderedDict[str, Item | None] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, keys: Collection[str]) -> dict[str, Item]:
        found = items.read(self._clients, self._name, keys)
        read = {key: Item(item["data"]["S"], items.version_of(item)) for key, item in found.items()}
        with self._lock:
            for key in keys:
                self._read.pop(key, None)
                if key not in read or len(read[key].data) <= _RECALLED_BYTES:
                    self._read[key] = read.get(key)
            while len(self._read) > _RECALLED_ITEMS:
                self._read.popitem(last=False)
        return read

    def recall(self, keys: Collection[str]) -> dict[str, Item | None]:
        with self._lock:
            return {key: self._read.pop(key) for key in keys if key in self._read}

    def put(self, writes: Sequence[Write]) -> set[str]:
        if len(writes) == 1:  # as most are, and a thread costs more than it saves
            [write] = writes
            if not self._apply(write):
                return {write.key}
            self._totals.add(write.counters)
            return set()
        with ThreadPoolExecutor(_WRITERS) as pool:
            outcomes = [(write, pool.submit(self._apply, write)) for write in writes]
        counters: Counter[str] = Counter()
        for write, outcome in outcomes:
            if not outcome.exception() and outcome.result():  # counts even if another has raised
                counters.update(write.counters)
        self._totals.add(counters)
        return {write.key for write, outcome in outcomes if not outcome.result()}

    def query(
        self, partition: str, *, after: str = "", before: str | None = None, limit: int
    ) -> list[IndexEntry]:
        if before is not None and before <= after:
            return []
        query = _query_arguments(partition, after, before)
        ends = 2 if after and before else 0  # BETWEEN takes both of its ends in
        listed: list[IndexEntry] = []
        while len(listed) < limit:
            answer = self._clients.dynamodb.query(
                TableName=self._name, Limit=limit - len(listed) + ends, **query
            )
            found: list[items.Attributes] = answer["Items"]
            page = (IndexEntry(item["key"]["S"], item["place"]["S"]) for item in found)
            listed += (each for each in page if each.sort_key not in (after, before))
            if "LastEvaluatedKey" not in answer:
                break
            query["ExclusiveStartKey"] = answer["LastEvaluatedKey"]
        return listed[:limit]

    def totals(self) -> dict[str, int]:
        return self._totals.read()

    def buffered_counters(self) -> AbstractContextManager[None]:
        return self._totals.buffered()

    def _apply(self, write: Write) -> bool:
        dynamodb = self._clients.dynamodb
        item = items.primary(write.key)
        self.recall([write.key])  # it is out of date, whether or not this write succeeds
        try:
            if write.data is None:
                dynamodb.delete_item(TableName=self._name, Key=item, **items.guard(write.version))
                return True
            if len(write.data.encode()) > MAX_ITEM_BYTES:
                raise ValueError(f"The item {write.key} is larger than {MAX_ITEM_BYTES} bytes.")
            item |= {"version": items.new_version(), "data": {"S": write.data}}
            if write.index_key:
                item |= {
                    "lane": {"S": write.index_key.partition},
                    "place": {"S": write.index_key.sort_key},
                }
            guard = items.guard(write.version, own=item["version"])
            dynamodb.put_item(TableName=self._name, Item=item, **guard)
        except dynamodb.exceptions.ConditionalCheckFailedException:
            return False
        return True


def _query_arguments(partition: str, after: str, before: str | None) -> dict[str, Any]:
    """A key condition may hold only one comparison of the sort key, and no empty string."""
    values = {":lane": partition, ":after": after, ":before": before}
    if after and before:
        bounds = " AND #place BETWEEN :after AND :before"
    else:
        bounds = " AND #place > :after" if after else " AND #place < :before" if before else ""
    return {
        "IndexName": INDEX_NAME,
        "KeyConditionExpression": "#lane = :lane" + bounds,
        "ExpressionAttributeNames": {"#lane": "lane"} | ({"#place": "place"} if bounds else {}),
        "ExpressionAttributeValues": {name: {"S": text} for name, text in values.items() if text},
    }
