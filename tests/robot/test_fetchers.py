"""A local crawl serves many hosts at once, and fewer while the parser is behind."""

import threading

from otsing.model.messages import ProcessPages
from otsing_local import differences
from tests.support.web import Reply, page

HOSTS = [f"http://host{number}.test/" for number in range(6)]


def most_at_once(fetcher, web, patience):
    """Each request for robots.txt waits for those to the other hosts."""
    meeting, counts = threading.Barrier(len(HOSTS), timeout=patience), []

    def robots_txt(_):
        counts.append(meeting.n_waiting + 1)
        try:
            meeting.wait()
        except threading.BrokenBarrierError:
            return Reply("", 404)
        counts.append(len(HOSTS))
        return Reply("", 404)

    for host in HOSTS:
        web[host], web[f"{host}robots.txt"] = page(host, "Some text"), robots_txt
    fetcher.configure(crawl={"max_per_address": len(HOSTS)})
    fetcher.crawl(*HOSTS)
    assert len(fetcher.stored()) == len(HOSTS)
    return max(counts)


def test_all_hosts_are_served_at_once(fetcher, web):
    assert most_at_once(fetcher, web, patience=20) == len(HOSTS)


def test_a_long_queue_for_the_parser_leaves_few_fetchers(fetcher, web, monkeypatch):
    monkeypatch.setattr(differences, "MAINTENANCE_SECONDS", 60)  # so that the queue is read once
    fetcher.connections.queues.pages.send([ProcessPages(pages=()).message()] * 2000)
    assert most_at_once(fetcher, web, patience=1) <= 4
