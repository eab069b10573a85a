"""Leaves work of every kind in the queues of a data folder, and calls each handler once.

`record.py` runs this with the interpreter of b1645f4, so it uses that release's internal names.
"""

import json
import os
import sys
from pathlib import Path

from otsing.indexing import rebuild
from otsing.operations import again, seeds
from otsing.services import embedded
from otsing.stores import MAX_RECEIVES

from otsing import messages, urls
from otsing.frontier.seeds import Seed
from otsing_local.invoke import invoke, sqs_event
from otsing_local.runtime import Runtime

folder, events = map(Path, sys.argv[1:])
services = embedded(folder, os.environ["OTSING_OPENSEARCH_URL"], os.environ["OTSING_INDEX"])
queues = services.queues

handlers = {}
for path in sorted(events.glob("*.json")):
    event = json.loads(path.read_text())
    handlers[path.stem] = {"event": event, "answer": invoke(path.stem, event, services)}
# Links that are in the log, and not yet analysed.
messages.send_pages(queues.pages, messages.Harvest, [urls.page_id("http://aed.test/")])
Runtime(services).settle()

# A dead letter.
messages.send_pages(queues.chores, messages.Publish, [urls.page_id("http://aed.test/")])
for _ in range(MAX_RECEIVES + 1):
    queues.chores.receive(1, visibility=0)

# A page that is stored but not parsed, with its S3 event.
seeds.add(services, [Seed("http://uus.test/")])
while not services.pages.get(urls.page_id("http://uus.test/")):
    invoke("dispatch", {"interval": 0, "upkeep": False}, services)
    runs = queues.frontier.receive(10, visibility=60)
    invoke("fetch", sqs_event(runs), services)
    queues.frontier.delete([run.receipt for run in runs])

# A Run, with its Booking on the host's row.
seeds.add(services, [Seed("http://hiline.test/")])
invoke("dispatch", {"interval": 60, "upkeep": False}, services)

# A Sweep, a Harvest, a Publish, and the Rebuild messages of a reindex.
again.hosts(services, ["kool.test"])
messages.send_pages(queues.pages, messages.Harvest, [urls.page_id("http://katus.test/")])
messages.send_pages(queues.chores, messages.Publish, [urls.page_id("http://katus.test/plekk")])
rebuild.start(services)

print(json.dumps(handlers))
