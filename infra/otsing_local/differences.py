"""Every way in which a local crawl runs the functions otherwise than AWS does.

They all come from two facts: one process sees every batch end, and somebody waits for the result.
The stand-ins for AWS's own services (stores, Lambda, the schedules, API Gateway) are not here.
"""

from otsing.admin import dead_letters
from otsing.connections import Connections
from otsing.fetch import lease
from otsing.frontier import recount
from otsing.model.clock import Deadline
from otsing.model.url_record import Cause, totals_under
from otsing.process import steps
from otsing.storage import Queue, Queues, control
from otsing.storage.embedded.queue import SqliteQueue
from otsing_local.held_pages import HeldPages

# 1. A round of the dispatcher follows the end of every batch, not the clock's minute. So a host
#    has one batch scheduled at a time, and maintenance is done only every second.
DISPATCH_INTERVAL = 0
MAINTENANCE_SECONDS = 1.0


# 2. In `otsing crawl`, most pages wait to be indexed until their sites have been analysed.
#    While they are written the index is refreshed less often, which a kill leaves so until the
#    next crawl.
def held_pages(queues: Queues) -> HeldPages | None:
    """Only the embedded queues have room for them."""
    if isinstance(queues.tasks, SqliteQueue) and isinstance(queues.held, SqliteQueue):
        return HeldPages(queues.tasks, queues.held)
    return None


def deliver_now(queue: Queue) -> None:
    if isinstance(queue, SqliteQueue):
        queue.show_all()


# 3. After a kill, nothing waits for a visibility time-out or a lease to run out.
def recover(connections: Connections) -> None:
    """Only one runtime works on a data folder, so whatever is in flight belongs to a dead one."""
    rows, clock = connections.rows, connections.clock
    for queue in connections.queues.by_name().values():
        deliver_now(queue)
    lease.cancel_all(rows, control.read(rows).settings.crawl, clock.now())
    recount.advance(rows, connections.queues.tasks, Deadline(clock), at_rest=True)


# 4. A message fails its five times within seconds, where on AWS that takes hours. A parser's
#    fault can outlast those seconds, so each crawl begins by trying again. So it does with the
#    pages that the browser or OCR failed on, or had under way at a kill.
def before_crawl(connections: Connections) -> None:
    connections.index.set_filling(False)  # see 2
    steps.hasten(connections.rows, connections.clock.now())
    if totals_under("cause:", connections.table.totals()).get(Cause.PARSER_FAULT):
        dead_letters.retry(connections.queues)


# 5. When `otsing crawl` ends, OpenSearch merges a small index, which makes searches quicker.
def after_crawl(connections: Connections) -> None:
    connections.index.compact()


# 6. The runtime itself calls the embed, render and OCR functions (see `step_calls.py`),
#    where on AWS the dispatch function invokes them.

# 7. Only `otsing up` polls feeds and front pages between their visits, since a crawl must end.

# 8. The fetchers are threads of the runtime's own process. Hundreds of them that never wait would
#    take its processor, so that it could not feed the workers, and only add to their queue.
FETCHERS = 256  # hosts served at one time
_FEWEST_FETCHERS = 4
_PAGES_A_HALVING = 250


def fetchers(unparsed: int) -> int:
    """How many hosts to serve at once while so many fetched pages wait for a worker."""
    return max(FETCHERS >> unparsed // _PAGES_A_HALVING, _FEWEST_FETCHERS)
