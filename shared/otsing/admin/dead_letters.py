"""Messages that kept failing: listing them, and giving them another chance."""

from collections.abc import Iterator
from dataclasses import dataclass

from otsing.admin.installation import Installation
from otsing.model.messages import Message
from otsing.storage import Queue, Queues

_STEP = 100
_HIDDEN_SECONDS = 120  # if a retry is cut short, its messages show again after this


@dataclass(frozen=True)
class DeadLetters:
    queue: str
    count: int
    bodies: list[str]  # of some of them


def listed(queues: Queues, limit: int) -> Iterator[DeadLetters]:
    """Each queue's dead letters, which stay where they are."""
    for name, queue in queues.by_name().items():
        bodies = [letter.body for letter in queue.dead_letters.receive(limit, visibility=0)]
        yield DeadLetters(name, max(queue.dead_letters.backlog().size, len(bodies)), bodies)


def retry(queues: Queues) -> int:
    """Send every dead letter back to its queue. Returns how many there were."""
    return sum(_retry(queue) for queue in queues.by_name().values())


def retry_and_drain(installation: Installation) -> int:
    """As `retry`, and returns when they have been worked on."""
    moved = retry(installation.connections(index=False).queues)
    if moved:
        installation.drain()
    return moved


def _retry(queue: Queue) -> int:
    dead, moved = queue.dead_letters, 0
    while letters := dead.receive(_STEP, _HIDDEN_SECONDS):
        queue.send([Message(letter.body) for letter in letters])
        dead.delete([letter.receipt for letter in letters])
        moved += len(letters)
    return moved
