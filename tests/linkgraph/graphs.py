"""Link graphs for tests, and ways to see what link analysis made of them."""

import math
import random

from otsing.linkgraph import log, runner
from otsing.linkgraph.log import PageLinks
from otsing.linkgraph.steps import Listeners
from otsing.model import messages, urls
from otsing.model.clock import Deadline
from otsing.model.document import Link
from otsing.model.signals import Signals


def url(name):
    """`a/b` is http://a.test/b."""
    site, _, path = name.partition("/")
    return f"http://{site}.test/{path}"


def page(name, *links):
    """A page's record. A link is a name, a (name, text) pair or a Link."""
    pairs = ((link, "") if isinstance(link, str) else link for link in links)
    return PageLinks(
        url(name), tuple(p if isinstance(p, Link) else Link(url(p[0]), p[1]) for p in pairs)
    )


def moved(name, to):
    return PageLinks(url(name), redirect=url(to))


def gone(name):
    return PageLinks(url(name), gone=True)


def analyse(connections, *, seconds=math.inf, take_ranks=None, unlinked=None, **options):
    stores = connections.rows, connections.bucket, connections.queues.tasks
    deadline, listeners = (
        Deadline.after(connections.clock, seconds),
        Listeners(take_ranks, unlinked),
    )
    return runner.analyse(*stores, deadline, listeners=listeners, **options)


def analysed(connections, *records, at=1.0, **options):
    log.record(connections.bucket, records, at)
    return analyse(connections, **options)


def signals(connections, name):
    return connections.rows.get(Signals, urls.page_id(url(name)))


def all_signals(connections, records):
    return connections.rows.get_many(Signals, [urls.page_id(record.url) for record in records])


def published(connections):
    """The ids of the pages sent to the indexer since this was last asked."""
    ids, queue = set(), connections.queues.tasks
    while deliveries := queue.receive(10, 60):
        ids.update(id for each in deliveries for id in messages.read_task(each.body).pages)
        queue.delete([each.receipt for each in deliveries])
    return ids


def ids(*names):
    return {urls.page_id(url(name)) for name in names}


def random_web(seed, *, pages=120, sites=1):
    """Pages, some with no links; chains and loops of redirects; gone and unfetched pages."""
    chance = random.Random(seed)
    names = [f"s{number % sites}/{number}" for number in range(pages)]
    texts = ["", "katus", "Katus", "õun", "яблоко", "苹果", "🍎", "ｆｕｌｌ", "it's {1} 2"]
    records = []
    for name in names:
        links = [
            Link(
                url(names[int(chance.random() ** 2 * pages)]),
                chance.choice(texts),
                follow=chance.random() > 0.1,
            )
            for _ in range(chance.choice([0, 1, 3, 8, 15]))
        ]
        kinds = [[page(name, *links)], [moved(name, chance.choice(names))], [gone(name)], []]
        records += chance.choices(kinds, [70, 18, 4, 8])[0]
    return records
