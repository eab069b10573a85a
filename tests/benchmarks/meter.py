"""Counts what AWS would bill for the calls that reach moto, by its documented rules."""

import json
import math
from collections import Counter

_WRITE_UNIT = 1024
_READ_UNIT = 4096
_SQS_UNIT = 64 * 1024
_ITEM_OVERHEAD = 100  # bytes stored for each item, and for each entry of an index


class Meter:
    def __init__(self):
        self._used = Counter()
        self._items = {}
        self._objects = {}

    @property
    def table_bytes(self):
        entries = [_pick(item, "key", "lane", "place") for item in self._items.values()]
        stored = [*self._items.values(), *(entry for entry in entries if "lane" in entry)]
        return sum(_size(item) + _ITEM_OVERHEAD for item in stored)

    @property
    def bucket_bytes(self):
        return sum(self._objects.values())

    def count(self, call, response) -> Counter:
        """What the call is billed, by (what, what for), such as ("write units", "url")."""
        self._used = Counter()
        if call.service == "s3":
            self._s3(call)
        elif call.service == "sqs":
            self._used["SQS requests", "sent by functions"] += _units(len(call.body), _SQS_UNIT)
        else:
            self._dynamodb(call.operation, call.json, json.loads(response.data))
        return self._used

    def _s3(self, call):
        folder = call.path.split("/")[2] if call.operation != "LIST" else "listing"
        if call.operation == "DELETE":
            self._objects.pop(call.path, None)
        else:
            self._used["S3 GETs" if call.operation == "GET" else "S3 PUTs", folder] += 1
        if call.operation == "PUT":
            self._objects[call.path] = len(call.body)
        if call.operation in ("PUT", "DELETE") and folder == "pages":
            self._used["SQS requests", "S3 events"] += 1

    def _dynamodb(self, operation, request, answer):
        done = "__type" not in answer
        match operation:
            case "BatchGetItem":  # strongly consistent; a missing item costs a unit too
                [wanted] = request["RequestItems"].values()
                for key in wanted["Terms"]:
                    size = _size(self._items.get(key["key"]["S"], {}))
                    self._used["read units", _kind(key)] += _units(size, _READ_UNIT)
            case "Query":
                size = sum(map(_size, answer["Items"]))
                self._used["read units", "lanes"] += _units(size, _READ_UNIT) / 2
            case "PutItem":
                self._write(request["Item"], request["Item"], done)
            case "UpdateItem":
                self._write(request["Key"], answer.get("Attributes", {}), done)
            case "DeleteItem":
                self._write(request["Key"], {}, done)
            case "TransactWriteItems":
                for step in request["TransactItems"]:
                    [what] = step.values()
                    item = what.get("Item", {})
                    self._write(item or what["Key"], item, done, times=2)
            case _:
                raise ValueError(f"The meter knows no price for {operation}.")

    def _write(self, key, new, done, times=1):
        """A write is billed by the larger of the old and new item, even if its condition fails."""
        name = key["key"]["S"]
        old = self._items.get(name, {})
        units = times * _units(max(_size(old), _size(new)), _WRITE_UNIT)
        if done:
            if _pick(old, "lane", "place") != _pick(new, "lane", "place"):
                units += ("lane" in old) + ("lane" in new)  # out of the index, and into it
            self._items.pop(name, None)
            self._items |= {name: new} if new else {}
        self._used["write units", _kind(key)] += units


def _kind(key):
    return key["key"]["S"].partition(":")[0].partition("/")[0].lstrip("#")


def _pick(item, *names):
    return {name: item[name] for name in names if name in item}


def _size(item):
    return sum(
        len(name.encode())
        + (len(value["S"].encode()) if "S" in value else len(value["N"]) // 2 + 2)
        for name, value in item.items()
    )


def _units(size, unit):
    return max(1, math.ceil(size / unit))
