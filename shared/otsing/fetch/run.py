"""Fetches one message of the frontier: a short run of one host's URLs."""

from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from otsing.connections import Connections
from otsing.fetch import lease
from otsing.fetch.turn import Turn, TurnOver
from otsing.fetch.visit import Visitor
from otsing.frontier import freshness, scope, watchlist
from otsing.frontier.ledger import Ledger
from otsing.model import urls
from otsing.model.messages import FetchBatch
from otsing.model.url_record import UrlRecord
from otsing.storage import control


def fetch(connections: Connections, state: control.Control, run: FetchBatch) -> Counter[str]:
    """Returns counts of what was `fetched`, of `errors` and of `bytes`."""
    rows, now, settings = connections.rows, connections.clock.now, state.settings
    if state.rest(now()):
        lease.drop(rows, run, now())
        return Counter()
    if not (host := lease.take(connections, run, settings.crawl)):
        return Counter()
    turn, ledger = Turn(connections, settings, host), Ledger(connections)
    visitor, new = Visitor(connections, settings, turn, ledger), 0
    try:
        with closing(turn.client), suppress(TurnOver):
            visitor.permissions.run_errands()
            records = rows.get_many(UrlRecord, [urls.page_id(url) for url in run.urls])
            refused = scope.refusals(rows, settings, run.urls)
            for record in filter(None, (records.get(urls.page_id(url)) for url in run.urls)):
                if cause := refused.get(record.url):
                    ledger.change(record, partial(freshness.parked, cause=cause))
                elif record.is_due(now()):
                    visitor.visit(record)
                    new += not record.stored
    finally:
        learnt = replace(turn.host, last_run_new=new)
        host = lease.release(rows, learnt, ledger.gained[host.name], now())
    watchlist.note(rows, host, settings.crawl)
    return visitor.counts + Counter(bytes=turn.client.downloaded)
