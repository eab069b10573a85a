"""Leaves work of every kind in the queues of a data folder, and calls each handler once.

It also stores what no command can: a console's edit, and searches old enough to be summarised.
`record.py` runs this with the interpreter of 38cd6e8, so it uses that release's internal names.
"""

import json
import os
import sys
import time
from pathlib import Path

from otsing.admin import crawl, index, searches, seeds, settings
from otsing.connections import embedded
from otsing.model import urls
from otsing.model.clock import HOUR, Clock
from otsing.model.messages import CollectDocuments, IndexPages, ProcessPages
from otsing.storage import MAX_RECEIVES
from otsing.web import events
from otsing_local.installation import LocalInstallation
from otsing_local.invoke import invoke, sqs_event
from otsing_local.runtime import Runtime

folder, samples = map(Path, sys.argv[1:])
where = folder, os.environ["OTSING_OPENSEARCH_URL"], os.environ["OTSING_INDEX"]
connections = embedded(*where)
queues = connections.queues

settings.add(LocalInstallation(folder, None, print), "search.synonyms", ["lõõr", "korsten"], "Mari")

earlier = embedded(*where, Clock(lambda: time.time() - 3 * HOUR))
for query in ("sarikas", "sarikas", "olematu"):
    invoke("search", events.get("/api/search", {"q": query}), earlier)
searches.roll_up(connections)

handlers = {}
for path in sorted(samples.glob("*.json")):
    event = json.loads(path.read_text())
    handlers[path.stem] = {"event": event, "answer": invoke(path.stem, event, connections)}
# Links that are in the log, and not yet analysed.
queues.pages.send(ProcessPages.messages([urls.page_id("http://aed.test/")]))
Runtime(connections).drain()

# A dead letter.
queues.tasks.send(IndexPages.messages([urls.page_id("http://aed.test/")]))
for _ in range(MAX_RECEIVES + 1):
    queues.tasks.receive(1, visibility=0)

# A page that is stored but not parsed, with its S3 event.
seeds.add(connections, ["http://uus.test/"])
while not connections.pages.get(urls.page_id("http://uus.test/")):
    invoke("dispatch", {"interval": 0, "upkeep": False}, connections)
    batches = queues.frontier.receive(10, visibility=60)
    invoke("fetch", sqs_event(batches), connections)
    queues.frontier.delete([batch.receipt for batch in batches])

# A FetchBatch, which its host's row names.
seeds.add(connections, ["http://hiline.test/"])
invoke("dispatch", {"interval": 60, "upkeep": False}, connections)

# A task of each kind.
crawl.revisit_hosts(connections, ["kool.test"])
queues.pages.send(ProcessPages.messages([urls.page_id("http://katus.test/")]))
queues.tasks.send(IndexPages.messages([urls.page_id("http://katus.test/plekk")]))
queues.tasks.send([CollectDocuments().message()])
index.start_rebuild(connections)

print(json.dumps(handlers))
