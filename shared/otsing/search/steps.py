"""Work that needs OpenSearch, written without I/O.

A step is a generator: it yields the searches that it needs next, and is sent their answers. Steps
that run `together` share each request, so a search takes as many requests as its longest chain.
"""

from collections.abc import Generator, Mapping
from itertools import islice
from typing import Any, TypeVar

from otsing.index.reader import Json

T = TypeVar("T")
Key = TypeVar("Key")

Search = tuple[str, Json]  # `IndexView.pages` or `.catalogue`, and a body
Steps = Generator[list[Search], list[Json], T]


def ask(searches: Mapping[Key, Search]) -> Steps[dict[Key, Json]]:
    """The answers under the same keys. With no searches, it takes no request."""
    answers = (yield list(searches.values())) if searches else []
    return dict(zip(searches, answers, strict=True))


def together(*all_steps: Steps[Any]) -> Steps[list[Any]]:
    """What each of them returns."""
    outcomes: list[Any] = [None] * len(all_steps)
    sending: dict[int, Any] = dict.fromkeys(range(len(all_steps)))
    while True:
        waiting = {}
        for number, answers in sending.items():
            try:
                waiting[number] = all_steps[number].send(answers)
            except StopIteration as finished:
                outcomes[number] = finished.value
        if not waiting:
            return outcomes
        answered = iter((yield [search for each in waiting.values() for search in each]))
        sending = {number: list(islice(answered, len(each))) for number, each in waiting.items()}
