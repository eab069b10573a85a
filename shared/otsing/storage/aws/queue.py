"""A queue on SQS. Its redrive policy, set by the template, makes the dead letters."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from otsing.model.errors import OtsingError
from otsing.model.messages import Message
from otsing.storage import MAX_DELAY, Backlog, Delivery
from otsing.storage.aws.batches import finish
from otsing.storage.aws.clients import Clients

_BATCH = 10
_BATCH_BYTES = 256 * 1024
_PEEK_SECONDS = 60

_Entry = dict[str, Any]


class SqsQueue:
    def __init__(self, clients: Clients, url: str, dead_url: str = "", *, wait: int = 0) -> None:
        self._clients = clients
        self._url = url
        self._dead_url = dead_url
        self._wait = wait

    @property
    def dead_letters(self) -> "SqsQueue":
        # Only a long poll asks all of SQS's servers, and so finds the last few messages.
        return SqsQueue(self._clients, self._dead_url, wait=1)

    def send(self, messages: Sequence[Message]) -> None:
        entries = (
            {"MessageBody": body, "DelaySeconds": math.ceil(min(max(delay, 0), MAX_DELAY))}
            for body, delay in messages
        )
        self._in_batches(self._clients.sqs.send_message_batch, entries)

    def receive(self, limit: int, visibility: float) -> list[Delivery]:
        # With no visibility time-out each call could bring the same ten, so hide them meanwhile.
        hidden_for = math.ceil(visibility) or _PEEK_SECONDS
        deliveries: list[Delivery] = []
        while (room := limit - len(deliveries)) and (more := self._receive(room, hidden_for)):
            deliveries += more
        if not visibility:
            entries = ({"ReceiptHandle": d.receipt, "VisibilityTimeout": 0} for d in deliveries)
            self._in_batches(self._clients.sqs.change_message_visibility_batch, entries)
        return deliveries

    def delete(self, receipts: Sequence[str]) -> None:
        entries = ({"ReceiptHandle": receipt} for receipt in receipts)
        self._in_batches(self._clients.sqs.delete_message_batch, entries)

    def backlog(self) -> Backlog:
        counts = self._clients.sqs.get_queue_attributes(
            QueueUrl=self._url,
            AttributeNames=[
                "ApproximateNumberOfMessages",
                "ApproximateNumberOfMessagesDelayed",
                "ApproximateNumberOfMessagesNotVisible",
            ],
        )["Attributes"]
        return Backlog(
            sum(map(int, counts.values())), ready=int(counts["ApproximateNumberOfMessages"])
        )

    def _receive(self, limit: int, visibility: int) -> list[Delivery]:
        answer = self._clients.sqs.receive_message(
            QueueUrl=self._url,
            MaxNumberOfMessages=min(limit, _BATCH),
            VisibilityTimeout=visibility,
            WaitTimeSeconds=self._wait,
            MessageSystemAttributeNames=["ApproximateReceiveCount"],
        )
        return [
            Delivery(
                message["MessageId"],
                message["ReceiptHandle"],
                message["Body"],
                int(message["Attributes"]["ApproximateReceiveCount"]),
            )
            for message in answer.get("Messages", [])
        ]

    def _in_batches(self, operation: Callable[..., Any], entries: Iterable[_Entry]) -> None:
        for batch in _batches(entries):
            finish(batch, partial(self._call, operation), "SQS")

    def _call(self, operation: Callable[..., Any], entries: Sequence[_Entry]) -> list[_Entry]:
        """Returns the entries that are worth another try."""
        numbered = [{"Id": str(at), **entry} for at, entry in enumerate(entries)]
        again = []
        for failure in operation(QueueUrl=self._url, Entries=numbered).get("Failed", []):
            entry = entries[int(failure["Id"])]
            if not failure["SenderFault"]:
                again.append(entry)
            elif "MessageBody" in entry:  # a stale receipt, by contrast, only means a repeat
                raise OtsingError(f"SQS refused a message for {self._url}: {failure['Code']}.")
        return again


def _batches(entries: Iterable[_Entry]) -> Iterator[list[_Entry]]:
    batch: list[_Entry] = []
    total = 0
    for entry in entries:
        size = len(entry.get("MessageBody", "").encode())
        if batch and (len(batch) == _BATCH or total + size > _BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(entry)
        total += size
    if batch:
        yield batch
