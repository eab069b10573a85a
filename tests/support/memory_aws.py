"""The boto3 clients' calls that Otsing makes, answered from memory, and counted as AWS bills them.

A call costs a hundredth of one to moto, which lets a simulation run at the design size.
"""

import heapq
import io
import itertools
import json
import math
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from types import SimpleNamespace

from otsing.storage import MAX_RECEIVES, PAGES_PREFIX, QUEUE_NAMES

_WRITE_UNIT = 1024
_READ_UNIT = 4096
_SQS_UNIT = 64 * 1024
_ITEM_OVERHEAD = 100  # bytes stored for each item, and for each entry of an index


class MemoryAws:
    """Stands in for `Clients`. `bill` is told of each amount, as in (1, "write units", "url")."""

    def __init__(self, now):
        self.bill = lambda amount, what, purpose: None
        self.dynamodb = _DynamoDb(self)
        self.sqs = _Sqs(self, now)
        self.s3 = _S3(self)
        self.environ = {"OTSING_TABLE": "table", "OTSING_BUCKET": "bucket"}
        for name in QUEUE_NAMES:
            self.environ[f"OTSING_{name.upper()}_QUEUE"] = name
            self.environ[f"OTSING_{name.upper()}_DEAD_QUEUE"] = f"{name} dead"

    def next_visible(self, queue):
        return self.sqs.queues[queue].next_visible()


def _errors(*names):
    return SimpleNamespace(**{name: type(name, (Exception,), {}) for name in names})


def _units(size, unit):
    return max(1, math.ceil(size / unit))


class _DynamoDb:
    exceptions = _errors(
        "ConditionalCheckFailedException",
        "TransactionCanceledException",
        "TransactionConflictException",
    )

    def __init__(self, aws):
        self._aws = aws
        self._items = {}  # flat, as {"key": "url:1", "version": 7}, which takes less memory
        self._lanes = defaultdict(list)  # of (place, key), sorted
        self.on_write = lambda key, done: None

    @property
    def stored_bytes(self):
        items = sum(_size(item) + _ITEM_OVERHEAD for item in self._items.values())
        return items + sum(
            _entry_size(lane, *entry) + _ITEM_OVERHEAD
            for lane, entries in self._lanes.items()
            for entry in entries
        )

    def load(self, key, data, index_key):
        """Write a row at once, for filling a large table."""
        lane, place = index_key
        self._list(key, self._items.get(key, {}), {"lane": lane, "place": place})
        self._items[key] = {"key": key, "version": 1, "data": data, "lane": lane, "place": place}

    def batch_get_item(self, **request):
        [(table, wanted)] = request["RequestItems"].items()
        assert 0 < len(wanted["Keys"]) <= 100
        found = []
        for key in (each["key"]["S"] for each in wanted["Keys"]):
            item = self._items.get(key, {})  # a missing item costs a unit too
            self._aws.bill(_units(_size(item), _READ_UNIT), "read units", _kind(key))
            found += [_typed(item)] if item else []
        return {"Responses": {table: found}}

    def query(self, **request):
        values = _flat(request["ExpressionAttributeValues"])
        lane, after, before = values[":lane"], values.get(":after"), values.get(":before")
        entries = self._lanes.get(lane, [])
        # BETWEEN takes both of its ends in, where > and < leave theirs out.
        first, last = (bisect_left, bisect_right)[:: 1 if after and before else -1]
        start = first(entries, after, key=_place) if after else 0
        end = last(entries, before, key=_place) if before else len(entries)
        found = entries[start : min(end, start + request["Limit"])]
        size = sum(_entry_size(lane, *entry) for entry in found)
        self._aws.bill(_units(size, _READ_UNIT) / 2, "read units", "lanes")
        return {"Items": [{"key": {"S": key}, "place": {"S": place}} for place, key in found]}

    def put_item(self, **request):
        self._write(request, _flat(request["Item"]))

    def delete_item(self, **request):
        self._write(request, {})

    def update_item(self, **request):
        """Only as the totals use it: a new version, and sums."""
        key, values = request["Key"]["key"]["S"], _flat(request["ExpressionAttributeValues"])
        item = self._items.get(key, {"key": key}) | {"version": values.pop(":own")}
        for name, amount in values.items():
            attribute = request["ExpressionAttributeNames"][name.replace(":", "#")]
            item[attribute] = item.get(attribute, 0) + amount
        self._store(key, item)
        return {"Attributes": _typed(item)}

    def transact_write_items(self, **request):
        steps = [step for each in request["TransactItems"] for step in each.values()]
        if not all(map(self._is_allowed, steps)):
            raise self.exceptions.TransactionCanceledException
        for step in steps:
            self._store(_key(step), _flat(step.get("Item", {})), times=2)

    def _is_allowed(self, request):
        wanted = _flat(request.get("ExpressionAttributeValues", {})).get(":old")
        return self._items.get(_key(request), {}).get("version") == wanted

    def _write(self, request, new):
        key = _key(request)
        if not self._is_allowed(request):  # it is billed all the same
            self._aws.bill(_units(_size(new), _WRITE_UNIT), "write units", _kind(key))
            self.on_write(key, False)
            raise self.exceptions.ConditionalCheckFailedException
        self._store(key, new)

    def _store(self, key, new, times=1):
        old = self._items.pop(key, {})
        units = times * _units(max(_size(old), _size(new)), _WRITE_UNIT)
        if (old.get("lane"), old.get("place")) != (new.get("lane"), new.get("place")):
            self._list(key, old, new)
            units += ("lane" in old) + ("lane" in new)  # out of the index, and into it
        if new:
            self._items[key] = new
        self._aws.bill(units, "write units", _kind(key))
        self.on_write(key, True)

    def _list(self, key, old, new):
        if "lane" in old:
            entries = self._lanes[old["lane"]]
            del entries[bisect_left(entries, (old["place"], key))]
        if "lane" in new:
            insort(self._lanes[new["lane"]], (new["place"], key))


def _flat(item):
    return {name: each["S"] if "S" in each else int(each["N"]) for name, each in item.items()}


def _typed(item):
    return {name: {"S": x} if isinstance(x, str) else {"N": str(x)} for name, x in item.items()}


def _key(request):
    return (request.get("Item") or request["Key"])["key"]["S"]


def _kind(key):
    return key.partition(":")[0].partition("/")[0].lstrip("#")


def _place(entry):
    return entry[0]


def _size(item):
    size = sum(map(len, item))
    for value in item.values():
        size += len(value.encode()) if type(value) is str else len(str(value)) // 2 + 2
    return size


def _entry_size(lane, place, key):
    return len("keylaneplace") + len(key) + len(lane) + len(place)


class _Queue:
    def __init__(self):
        self.messages = {}  # by id: (body, receives)
        self.hidden_until = []  # a heap of (time, id), which may list deleted messages
        self.most = 0  # messages at one time
        self.longest_wait = 0.0  # of a visible message

    def add(self, id, body, visible_at):
        self.messages[id] = (body, 0)
        heapq.heappush(self.hidden_until, (visible_at, id))
        self.most = max(self.most, len(self.messages))

    def next_visible(self):
        while self.hidden_until and self.hidden_until[0][1] not in self.messages:
            heapq.heappop(self.hidden_until)
        return self.hidden_until[0][0] if self.hidden_until else math.inf


class _Sqs:
    exceptions = _errors()

    def __init__(self, aws, now):
        self._aws, self._now = aws, now
        self._ids = map(str, itertools.count())
        self.queues = defaultdict(_Queue)

    def add(self, queue, body, delay=0):
        self.queues[queue].add(next(self._ids), body, self._now() + delay)

    def send_message_batch(self, **request):
        size = sum(len(entry["MessageBody"].encode()) for entry in request["Entries"])
        assert len(request["Entries"]) <= 10 and size <= 256 * 1024
        self._aws.bill(_units(size, _SQS_UNIT), "SQS requests", "sent by functions")
        for entry in request["Entries"]:
            self.add(request["QueueUrl"], entry["MessageBody"], entry["DelaySeconds"])
        return {}

    def receive_message(self, **request):
        queue, now, found = self.queues[request["QueueUrl"]], self._now(), []
        while len(found) < request["MaxNumberOfMessages"] and queue.next_visible() <= now:
            since, id = heapq.heappop(queue.hidden_until)
            queue.longest_wait = max(queue.longest_wait, now - since)
            body, receives = queue.messages.pop(id)
            if receives == MAX_RECEIVES:
                self.add(f"{request['QueueUrl']} dead", body)
                continue
            queue.messages[id] = (body, receives + 1)
            heapq.heappush(queue.hidden_until, (now + request["VisibilityTimeout"], id))
            count = {"ApproximateReceiveCount": receives + 1}
            found.append({"MessageId": id, "ReceiptHandle": id, "Body": body, "Attributes": count})
        return {"Messages": found}

    def delete_message_batch(self, **request):
        for entry in request["Entries"]:
            self.queues[request["QueueUrl"]].messages.pop(entry["ReceiptHandle"], None)
        return {}

    def get_queue_attributes(self, **request):
        self._aws.bill(1, "SQS requests", "sent by functions")
        queue, now = self.queues[request["QueueUrl"]], self._now()
        visible = Counter(at <= now for at, id in queue.hidden_until if id in queue.messages)
        return {
            "Attributes": {
                "ApproximateNumberOfMessages": visible[True],
                "ApproximateNumberOfMessagesNotVisible": visible[False],
            }
        }


class _S3:
    exceptions = _errors("NoSuchKey")

    def __init__(self, aws):
        self._aws, self._objects = aws, {}

    @property
    def stored_bytes(self):
        return sum(map(len, self._objects.values()))

    def put_object(self, **request):
        self._aws.bill(1, "S3 PUTs", _kind(request["Key"]))
        self._objects[request["Key"]] = request["Body"]
        self._notify(request["Key"])

    def get_object(self, **request):
        self._aws.bill(1, "S3 GETs", _kind(request["Key"]))
        if request["Key"] not in self._objects:
            raise self.exceptions.NoSuchKey
        return {"Body": io.BytesIO(self._objects[request["Key"]])}

    def delete_object(self, **request):
        if self._objects.pop(request["Key"], None) is not None:
            self._notify(request["Key"])

    def get_paginator(self, operation):
        return SimpleNamespace(paginate=self._list)

    def _list(self, **request):
        self._aws.bill(1, "S3 PUTs", "listing")
        prefix, after = request["Prefix"], request["StartAfter"]
        keys = sorted(key for key in self._objects if key.startswith(prefix) and key > after)
        wanted = keys[: request["PaginationConfig"]["MaxItems"]]
        return [{"Contents": [{"Key": key} for key in wanted]}]

    def _notify(self, key):
        if key.startswith(PAGES_PREFIX):
            self._aws.bill(1, "SQS requests", "S3 events")
            self._aws.sqs.add("pages", json.dumps({"Records": [{"s3": {"object": {"key": key}}}]}))
