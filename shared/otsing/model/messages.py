"""What travels on the queues. A message only says where to look: the stores hold the truth.

Field names and the values of `do` are stored, since a message can outlast an upgrade.
"""

from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from otsing.model.chunking import chunks

PAGES_PER_MESSAGE = 25


class Message(NamedTuple):
    body: str
    delay: float = 0.0


class _Body(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True
    )

    format: Literal[1] = 1

    def message(self, delay: float = 0.0) -> Message:
        return Message(self.model_dump_json(), delay)


class FetchBatch(_Body):
    """A few URLs of one host, to be fetched one after another.

    A message of the frontier queue has one on each line, and they are fetched side by side.
    """

    host: str
    id: str  # of the host row's `ScheduledBatch`
    urls: tuple[str, ...]

    @classmethod
    def joined(cls, batches: Iterable[Self], delay: float = 0.0) -> Message:
        return Message("\n".join(batch.model_dump_json() for batch in batches), delay)

    @staticmethod
    def lines(body: str) -> list[str]:
        return body.split("\n")


class _PagesTask(_Body):
    pages: tuple[str, ...]  # their ids

    @classmethod
    def messages(
        cls, ids: Iterable[str], delay: float = 0.0, size: int = PAGES_PER_MESSAGE
    ) -> list[Message]:
        return [cls(pages=tuple(pages)).message(delay) for pages in chunks(ids, size)]


class ProcessPages(_PagesTask):
    """Do for these pages what their S3 events would: parse, follow links and index."""

    do: Literal["harvest"] = "harvest"


class IndexPages(_PagesTask):
    """Write these pages to the index again, since their signals, entries or vectors changed."""

    do: Literal["publish"] = "publish"


class AddLemmas(_PagesTask):
    """Build a language's dictionary if need be, and write these pages, which lack it, again."""

    do: Literal["lemmas"] = "lemmas"
    language: str


class FollowLinks(_PagesTask):
    """Admit these pages' links and redirects again, from their stored documents."""

    do: Literal["follow"] = "follow"
    hosts: tuple[str, ...] = ()  # only those that lead to these; empty: all


class _Scan(_Body):
    """Work on a long list. Each message does a part, and sends another for the rest."""

    after: str = ""  # the place in the list that has been reached

    def continued(self, after: str) -> Self:
        return self.model_copy(update={"after": after})


class Backfill(_Scan):
    """Apply the current settings, blocks and parser to a host's URLs, and wake the host."""

    do: Literal["sweep"] = "sweep"
    host: str | None = None  # None: every host
    urls: bool = True  # False only wakes the host, as when a budget has grown
    again_before: float = 0  # URLs last visited before this time become due
    only_failed: bool = False  # ... but only those whose last visit failed
    withdrawn: bool = False  # URLs that a noindex or robots.txt has turned away become due
    reparse: bool = False  # parse the stored pages whose documents are missing or outdated
    reindex: bool = False  # write the stored pages to the index again, if they would differ
    relog: bool = False  # write every visited URL to the link log again
    refer: bool = False  # have the private pages pass their audiences on again
    follow: bool = False  # follow the stored pages' links again, since more may be admitted now
    linked_hosts: tuple[str, ...] = ()  # ... but only those to these hosts, if any are named
    # As `follow`, and fetch the pages again whose links are stored nowhere.
    rediscover: bool = Field(
        default=False, validation_alias="harvest", serialization_alias="harvest"
    )


class Rebuild(_Scan):
    """Write the stored pages whose ids begin with `starting` into the index being built."""

    do: Literal["rebuild"] = "rebuild"
    index: str
    starting: str


class TraceLinks(_Scan):
    """Take a new epoch of `frontier.referrals` to every URL that public pages lead to."""

    do: Literal["trace"] = "trace"
    epoch: int
    host: str = ""  # the one that `after` is a place in, or else the last that is done
    has_found: bool = False  # this pass over the hosts has had work, so another must follow


class CollectDocuments(_Scan):
    """Drop the outdated documents from the document store."""

    do: Literal["collect"] = "collect"


Task = Annotated[
    ProcessPages
    | IndexPages
    | AddLemmas
    | Backfill
    | Rebuild
    | FollowLinks
    | TraceLinks
    | CollectDocuments,
    Field(discriminator="do"),
]
_TASK: TypeAdapter[Task] = TypeAdapter(Task, config=ConfigDict(defer_build=True))


def read_task(body: str) -> Task:
    return _TASK.validate_json(body)
