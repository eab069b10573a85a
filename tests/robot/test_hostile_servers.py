"""A server that misbehaves costs its own page, and no other."""

import gzip
import itertools
import time

from otsing.model.page import MAX_BYTES
from tests.support.web import Reply, page

FRONT = "http://a.test/"


def drip():
    while True:
        yield b"<p>drop"
        time.sleep(0.05)


def test_each_is_cut_or_refused_with_a_reason(robot, web):
    robot.configure(crawl={"timeout": 3})
    bomb = gzip.compress(b"<title>Bomb</title>fuse" + b" " * (MAX_BYTES * 3), 1)
    endless = itertools.chain([b"<title>Endless</title>river"], itertools.repeat(b" " * 1_000_000))
    hostile = {
        "drip": Reply(drip()),
        "endless": Reply(endless),
        "bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}),
        "deep": "<title>Deep</title>" + "<div>" * 100_000 + "abyss",
        "short": Reply([b"<p>half"], headers={"Content-Length": 9999, "Connection": "close"}),
        "title": page("x" * 60_000, "y" * 60_000 + " giant"),
        "long": page("Long", "filler words " * 90_000 + "needle"),
        "odd": Reply(page("Odd", "header"), headers={"ETag": "\xff" * 5000, "Link": "<\x7f"}),
    }
    web |= {f"{FRONT}{name}": answer for name, answer in hostile.items()}
    web |= {FRONT: page("Front", "", *hostile, "good"), f"{FRONT}good": page("Good", "harmless")}
    robot.crawl(FRONT)

    assert "timed out" in robot.why(f"{FRONT}drip")
    assert "broken answer" in robot.why(f"{FRONT}short")
    for name in ("endless", "bomb"):
        assert "too large" in robot.why(FRONT + name)
        assert robot.record(FRONT + name).size == MAX_BYTES
    words = {"harmless": "good", "abyss": "deep", "giant": "title", "fuse": "bomb", "header": "odd"}
    assert {word: robot.found(word) for word in words} == {w: [FRONT + n] for w, n in words.items()}
    assert "needle" in robot.search("needle")[0].snippet
