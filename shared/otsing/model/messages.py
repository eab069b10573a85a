"""What travels on the queues. A message only says where to look: the stores hold the truth."""

from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from otsing.storage import Queue

PAGES_PER_MESSAGE = 25


class Message(NamedTuple):
    body: str
    delay: float = 0.0


class _Body(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1] = 1

    def message(self, delay: float = 0.0) -> Message:
        return Message(self.model_dump_json(), delay)


class Run(_Body):
    """On the frontier queue: a short run of one host's URLs."""

    host: str
    id: str
    urls: tuple[str, ...]


class Harvest(_Body):
    """Take these pages' links again and publish them, as their S3 events would."""

    do: Literal["harvest"] = "harvest"
    pages: tuple[str, ...]


class Publish(_Body):
    """Write these pages' documents from current state, since their signals or entry changed."""

    do: Literal["publish"] = "publish"
    pages: tuple[str, ...]


class _Pass(_Body):
    """Work on a long list, which goes on in another message."""

    after: str = ""  # the place that it has reached

    def continued(self, after: str) -> Self:
        return self.model_copy(update={"after": after})


class Sweep(_Pass):
    """Wake a host, and hold its URLs to the current settings and blocks."""

    do: Literal["sweep"] = "sweep"
    host: str | None = None  # None: every host
    urls: bool = True  # False only wakes the host, as when a budget has grown
    again_before: float = 0  # URLs last visited before this time become due
    only_failed: bool = False  # ... but only those whose last visit failed
    harvest: bool = False  # take the stored pages' links again, since the scope has changed


class Rebuild(_Pass):
    """Write the stored pages whose ids begin with `starting` into the index being built."""

    do: Literal["rebuild"] = "rebuild"
    index: str
    starting: str


Chore = Annotated[Harvest | Publish | Sweep | Rebuild, Field(discriminator="do")]


def read_chore(body: str) -> Chore:
    return _CHORE.validate_json(body)


def send_pages(
    queue: Queue, kind: type[Harvest] | type[Publish], ids: Iterable[str], delay: float = 0.0
) -> None:
    pages = tuple(ids)
    starts = range(0, len(pages), PAGES_PER_MESSAGE)
    queue.send([kind(pages=pages[at : at + PAGES_PER_MESSAGE]).message(delay) for at in starts])


_CHORE: TypeAdapter[Chore] = TypeAdapter(Chore, config=ConfigDict(defer_build=True))
