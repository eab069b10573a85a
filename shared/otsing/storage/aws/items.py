"""DynamoDB items as the table and its totals both read and guard them."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Any

from otsing.model.chunking import chunks
from otsing.storage.aws.batches import finish
from otsing.storage.aws.clients import Clients

_KEYS_PER_READ = 100

Attributes = dict[str, Any]


def primary(key: str) -> Attributes:
    return {"key": {"S": key}}


def new_version() -> Attributes:
    """Random rather than counted, so that a repeated request can recognise its own write."""
    return {"N": str(secrets.randbits(62) + 1)}


def version_of(item: Attributes | None) -> int:
    return int(item["version"]["N"]) if item else 0


def guard(version: int, own: Attributes | None = None) -> dict[str, Any]:
    """The condition that an item has `version` (0: is absent), or else `own`.

    boto3 sends a request again when the answer is lost, and the first may have got through.
    """
    values = {":old": {"N": str(version)}} if version else {}
    condition = "#v = :old" if version else "attribute_not_exists(#v)"
    if own:
        values[":own"] = own
        condition += " OR #v = :own"
    arguments = {"ConditionExpression": condition, "ExpressionAttributeNames": {"#v": "version"}}
    return arguments | ({"ExpressionAttributeValues": values} if values else {})


def read(clients: Clients, table: str, keys: Iterable[str]) -> dict[str, Attributes]:
    """The items that exist, as last written."""
    found: dict[str, Attributes] = {}

    def ask(wanted: Sequence[Attributes]) -> Sequence[Attributes]:
        answer = clients.dynamodb.batch_get_item(
            RequestItems={table: {"Keys": wanted, "ConsistentRead": True}}
        )
        found.update((item["key"]["S"], item) for item in answer["Responses"].get(table, []))
        unprocessed = answer.get("UnprocessedKeys", {})
        return unprocessed[table]["Keys"] if table in unprocessed else []

    for chunk in chunks(map(primary, set(keys)), _KEYS_PER_READ):
        finish(chunk, ask, "DynamoDB")
    return found
