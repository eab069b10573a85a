"""Revisits and removal."""

import random
from collections import Counter
from pathlib import Path

import pytest

from otsing.admin import status
from otsing.admin.index import start_rebuild
from otsing.model import urls
from otsing.model.clock import DAY
from otsing.process import rebuild
from otsing_local.runtime import Runtime
from tests.support.robot import documents
from tests.support.web import Reply, page, redirect

FRONT, PAGE = "http://a.test/", "http://a.test/p"


@pytest.fixture
def crawled(robot, web):
    web[FRONT] = page("Front", "hello", "/p")
    web[PAGE] = page("Page", "original")
    robot.crawl(FRONT)


def versions(robot):
    hits = robot.connections.index.search({"version": True})["hits"]["hits"]
    stored = {path: path.stat().st_ino for path in robot_store(robot).glob("pages/*/*")}
    return {hit["_id"]: hit["_version"] for hit in hits}, stored


def robot_store(robot):
    return Path(robot.connections.bucket.uri(""))


def test_an_unchanged_page_costs_no_write_with_or_without_a_304(robot, web):
    def conditional(request):
        same = request.headers.get("if-none-match") == '"v1"'
        return Reply(status=304) if same else Reply(page("P", "text"), headers={"ETag": '"v1"'})

    web[FRONT], web[PAGE] = page("Front", "hello", "/p"), conditional
    robot.crawl(FRONT)
    before = versions(robot)
    robot.again()
    assert sorted(request.status for request in web.log[-2:]) == [200, 304]
    assert versions(robot) == before
    assert len(before[1]) == 2


def test_what_is_gone_or_barred_leaves_on_that_visit_and_may_return(robot, web):
    answers = {str(code): Reply(status=code) for code in (401, 403, 404, 410)}
    answers["noindex"] = Reply(page("Here", "text"), headers={"X-Robots-Tag": "noindex"})
    answers["soft"] = page("404 Not Found", "The page you requested was not found.")
    answers["image"] = Reply(b"\x89PNG", headers={"Content-Type": "image/png"})
    live = {f"{FRONT}{name}": page("Here", "text") for name in answers}
    web |= {FRONT: page("Front", "hello", *answers), **live}
    robot.crawl(FRONT)

    web |= {f"{FRONT}{name}": answer for name, answer in answers.items()}
    robot.again()
    assert robot.stored() == robot.indexed() == {FRONT}
    assert status.status(robot.connections).stored == 1

    web |= live
    robot.again()
    assert robot.stored() == robot.indexed() == {FRONT, *live}


def test_a_redirect_moves_the_page_and_its_anchor_text(robot, web):
    web[FRONT] = '<title>Front</title><a href="/p">zebra</a>'
    web[PAGE] = page("Page", "original")
    robot.crawl(FRONT)
    web["http://a.test/new"], web[PAGE] = web[PAGE], redirect("/new")
    robot.again()
    assert robot.stored() == robot.indexed() == {FRONT, "http://a.test/new"}
    assert robot.found("allinanchor: zebra") == ["http://a.test/new"]


def test_errors_remove_a_page_only_after_enough_visits_and_days(robot, web, clock, crawled):
    web[PAGE] = Reply(status=500)
    for _ in range(3):
        robot.again()
    assert PAGE in robot.indexed()
    assert "The last visit failed: HTTP 500" in robot.why(PAGE)
    clock.pass_days(7)
    robot.crawl()
    assert robot.stored() == robot.indexed() == {FRONT}


def test_a_night_of_outage_deletes_nothing_but_netis_rule_does(robot, web, clock, crawled):
    other, outage = "http://b.test/", {"a.test": "127.0.0.1:9"} | web.connect_to
    web[other] = page("Other", "still there")
    robot.crawl(other)
    robot.configure(connect_to=outage)
    robot.again()
    clock.pass_days(0.5)
    robot.crawl()
    assert robot.indexed() == {FRONT, PAGE, other}
    robot.configure(connect_to=outage, crawl={"remove_after_failures": 1, "remove_after_days": 0})
    robot.again()
    assert robot.stored() == robot.indexed() == {other}


def test_a_damaged_page_is_fetched_again(robot, crawled):
    [stored] = robot_store(robot).glob(f"pages/*/{urls.page_id(PAGE)}.gz")
    stored.write_bytes(stored.read_bytes()[:20])
    start_rebuild(robot.connections)
    robot.crawl()
    assert robot.found("original") == [PAGE]
    assert robot.stored() == {FRONT, PAGE}


def test_reindexing_fetches_nothing_and_leaves_no_gap(robot, web, crawled):
    before, requests, seen = documents(robot.connections), len(web.log), []
    start_rebuild(robot.connections)
    Runtime(robot.connections).drain(lambda: seen.append(robot.found("original")))
    assert len(seen) > 1
    assert all(found == [PAGE] for found in seen)
    assert not rebuild.under_way(robot.connections.rows)
    assert (documents(robot.connections), len(web.log)) == (before, requests)


def test_a_lost_index_is_rebuilt_from_the_store(robot, web, crawled):
    robot.connections.index.drop()
    web.log.clear()
    robot.crawl()
    assert robot.indexed() == {FRONT, PAGE}
    assert web.log == []


def test_status_names_a_host_too_large_for_its_delay(robot, crawled):
    robot.configure(crawl={"delay": 86_400, "refresh_days": 1})
    assert status.status(robot.connections).oversized_hosts == {"a.test": 2.0}


def test_ninety_days_end_with_the_index_equal_to_the_live_sites(robot, web, clock):
    chance, live, editions = random.Random(90), {}, Counter()
    fronts = [f"http://{host}.test/" for host in "abc"]
    lively, still, fickle = ([f"{f}{kind}{n}" for f in fronts for n in range(4)] for kind in "lsf")

    def publish(url):
        editions[url] += 1
        live[url] = f"edition{editions[url]}x{urls.page_id(url)}"
        web[url] = page("Page", live[url])

    def upset(url, day):
        live.pop(url, None)
        fate = chance.choice(["vanish", "move", "fail", "return"])
        if fate == "move":
            publish(moved := f"{url}-{day}")
            web[url], listed[moved] = redirect(moved), None
        elif fate == "return":
            publish(url)
        else:
            web[url] = Reply(status=404 if fate == "vanish" else 500)

    listed = dict.fromkeys(lively + still + fickle)
    for url in listed:
        publish(url)
    for day in range(0, 91, 2):
        for url in lively if day < 90 else ():
            publish(url)
        for url in chance.sample(fickle, 2) if 0 < day <= 46 else ():
            upset(url, day)
        for front in fronts:
            web[front] = page("Front", front, *(url for url in listed if url.startswith(front)))
        robot.crawl(*fronts if day == 0 else ())
        healthy = [robot.record(url) for url in lively + still]
        assert all(clock.now() - record.confirmed_at <= 30 * DAY for record in healthy)
        clock.pass_days(2)

    clock.pass_days(-2)
    assert status.status(robot.connections).oldest_age_days <= 30
    indexed = documents(robot.connections)
    assert robot.stored() == set(indexed) == {*fronts, *live}
    assert all(robot.found(f'"{edition}"') == [url] for url, edition in live.items())
    visits = Counter(web.fetched())
    assert min(visits[url] for url in lively) > 4 * max(visits[url] for url in still)
