"""Follows the stored documents' links again, which takes no fetch and no write to the index.

`FollowLinks` admits those that a wider scope now lets in. `TraceLinks` finds the URLs that public
pages still lead to after a change of the logins. The rows hold its progress: it goes over all
hosts again and again, until no public row has a referral to pass on.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from otsing.frontier import audiences, nofollow, redirects, referrals, robots, seeds
from otsing.frontier.admission import Admission, SeenUrls
from otsing.frontier.order import LinkingPage
from otsing.frontier.robots import MissingRobotsFile, RobotsFiles
from otsing.model import urls
from otsing.model.clock import Deadline
from otsing.model.document import ParsedDocument
from otsing.model.host_record import HostName
from otsing.model.messages import Backfill, FollowLinks, TraceLinks
from otsing.model.settings import PUBLIC, Settings
from otsing.model.url_record import UrlRecord, host_queue
from otsing.process.documents import Batch, Check, Documents
from otsing.storage import Queues
from otsing.storage.rows import Rows, Update

_URLS_A_READ = 1000
_PAGES_A_STEP = 100


@dataclass(frozen=True)
class Tracer:
    rows: Rows
    queues: Queues
    documents: Documents
    robots_files: RobotsFiles
    settings: Settings
    deadline: Deadline

    def trace(self, task: FollowLinks | TraceLinks) -> None:
        if isinstance(task, FollowLinks):
            self._admit(task)
        else:
            self._trace(task)

    def _admit(self, task: FollowLinks) -> None:
        rows, settings, clock = self.rows, self.settings, self.deadline.clock
        admission = Admission(rows, self.robots_files, SeenUrls(), settings, clock)
        left = task.pages

        def is_wanted(url: str) -> bool:
            return not task.hosts or urls.host(url) in task.hosts

        for batch in self.documents.read(task.pages, self.deadline, Check.ROW):
            pages, sources = [], []
            for record, document in self._parsed(batch):
                if document:
                    links = tuple(
                        x._replace(follow=x.follow and is_wanted(x.url)) for x in document.links
                    )
                    pages.append(LinkingPage(record, links, clock.now(), document.text))
                elif record.moved_to and is_wanted(record.moved_to):
                    redirects.follow(
                        rows, settings, record, record.moved_to, clock.now(), changed=False
                    )
                sources.append((record, [*filter(is_wanted, referrals.targets(record, document))]))
            admission.admit(pages)
            referrals.process(
                self.queues.pages, referrals.pass_on(rows, settings, sources, clock.now())
            )
            left = left[len(batch.ids) :]
        if left:
            self.queues.tasks.send([task.model_copy(update={"pages": left}).message()])

    def _trace(self, task: TraceLinks) -> None:
        # The task is sent before the row is written, so that a kill between the two loses nothing.
        if referrals.reach_epoch(self.rows, public=task.epoch).public > task.epoch:
            return  # a later change has sent its own task
        while following := self._step(task):
            task = following
            if self.deadline.has_passed():
                self.queues.tasks.send([task.message()])
                return
        referrals.reach_epoch(self.rows, private=task.epoch)
        self.queues.tasks.send([Backfill(refer=True).message()])

    def _step(self, task: TraceLinks) -> TraceLinks | None:
        """Does the next part of a host's queue. None after a whole pass that found nothing."""
        if not task.after:
            if not (
                following := self.rows.table.query(HostName.PARTITION, after=task.host, limit=1)
            ):
                return TraceLinks(epoch=task.epoch) if task.has_found else None
            task = task.model_copy(update={"host": following[0].sort_key})
        ids = [] if task.after else self._onward(self._name_roots(task.host))
        records, after = self.rows.query(
            UrlRecord, host_queue(task.host), after=task.after, limit=_URLS_A_READ
        )
        ids += [record.id for record in records if _is_waiting(record)]
        self._follow(ids)
        return task.model_copy(
            update={"after": after or "", "has_found": task.has_found or bool(ids)}
        )

    def _name_roots(self, host: str) -> list[Update[UrlRecord]]:
        roots = seeds.public_urls(self.rows, host)
        for record in robots.of_host(self.rows, host):
            with suppress(MissingRobotsFile):
                if audiences.of_url(self.settings, record.url) == PUBLIC:
                    roots += self.robots_files.sitemaps(record, self.settings.robot.name)
        return referrals.name_publicly(self.rows, roots, self.deadline.clock.now())

    def _follow(self, ids: list[str]) -> None:
        """Breadth first. What there is no time for stays pending, for the next pass."""
        rows, now, waiting = self.rows, self.deadline.clock.now, dict.fromkeys(ids)
        while waiting and not self.deadline.has_passed():
            some = list(islice(waiting, _PAGES_A_STEP))
            batch = next(self.documents.read(some, self.deadline, Check.ROW))
            sources = [(x, referrals.targets(x, document)) for x, document in self._parsed(batch)]
            reached = self._onward(referrals.pass_on(rows, self.settings, sources, now()))
            newer = self._onward(referrals.settle(rows, sources, now()))
            for id in batch.ids:
                del waiting[id]
            waiting |= dict.fromkeys([*(id for id in reached if id not in batch.ids), *newer])

    def _parsed(self, batch: Batch) -> Iterator[tuple[UrlRecord, ParsedDocument | None]]:
        for id in batch.ids & batch.records.keys():
            document = batch.documents.get(id)
            yield batch.records[id], document and nofollow.obeyed(self.settings, document)

    def _onward(self, pending: Iterable[Update[UrlRecord]]) -> list[str]:
        """The ids to go on from. A page with a new audience is the processor's to relabel."""
        pairs = [(old, new) for old, new in pending if old and new]
        changed = (Update(x, y) for x, y in pairs if x.referral.audience != y.referral.audience)
        referrals.process(self.queues.pages, changed)
        return [new.id for _, new in pairs if _is_waiting(new)]


def _is_waiting(record: UrlRecord) -> bool:
    return record.referral_pending and record.referral.audience == PUBLIC
