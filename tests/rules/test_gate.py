"""Who may see a page, by the logins and blocks in force."""

import random

import pytest

from otsing.model.gate import Blocks, Gate, twins
from otsing.model.settings import PUBLIC, Login

STAFF = Login(url="https://a.test/staff/", user="u", secret="S", audience="staff")
BOARD = Login(url="https://a.test/staff/board/", user="u", secret="S", audience="board")
OPEN = Login(url="https://a.test/staff/open/", user="u", secret="S", audience=PUBLIC)
GATE = Gate((STAFF, BOARD, OPEN), Blocks.of(["b.test", "https://a.test/x", "http://www.a.test/y*"]))


@pytest.mark.parametrize(
    ("path", "stored", "drawn_from", "audience"),
    [
        ("", PUBLIC, (), PUBLIC),
        ("", "staff", (), "staff"),
        ("staff/a", PUBLIC, (), "staff"),
        ("staff/board/a", PUBLIC, (), "board"),
        ("staff/open/a", PUBLIC, (), PUBLIC),
        ("staff/open/a", "staff", (), "staff"),
        ("staff/a", "board", (), None),
        ("x", "staff", (), None),
        ("x2", PUBLIC, (), PUBLIC),
        ("y2", PUBLIC, (), None),
        ("app", PUBLIC, ("https://a.test/staff/api",), "staff"),
        ("app", PUBLIC, ("https://a.test/api", "http://www.b.test/api"), None),
    ],
)
def test_a_page_belongs_to_the_one_audience_that_claims_it(path, stored, drawn_from, audience):
    url = f"https://a.test/{path}"
    assert GATE.audience(url, stored, drawn_from) == audience
    for name in (PUBLIC, "staff", "board"):
        admitted = GATE.admits({name} - {PUBLIC}, url, stored, drawn_from)
        assert admitted == (audience in (PUBLIC, name))


def test_a_page_that_two_audiences_claim_needs_both():
    assert GATE.admits({"staff", "board"}, "https://a.test/staff/a", "board")


def test_blocks_cover_what_their_spelt_out_twins_say():
    chance = random.Random(1)

    def url():
        path = "".join(chance.choices("ab/", k=chance.randrange(5)))
        return chance.choice(twins(f"http://{chance.choice('pqr')}.test/{path}"))

    for _ in range(200):
        targets = [url() + chance.choice(["", "*"]) for _ in range(6)] + ["r.test"]
        gate = Gate(blocks=Blocks.of(targets))
        assert gate == Gate(blocks=Blocks.of(targets[::-1]))
        assert hash(gate) == hash(Gate(blocks=Blocks.of(targets[::-1])))
        for target in targets[:-1]:
            assert all(gate.audience(twin) is None for twin in twins(target.rstrip("*")))
        for each in [url() for _ in range(30)]:
            assert gate.blocks.covers(each) == (
                each in gate.blocked_urls
                or each.startswith(tuple(gate.blocked_prefixes))
                or each.split("/")[2] in gate.blocked_sites
            )


def test_a_page_that_pages_of_two_audiences_lead_to_is_for_either():
    seen = [GATE.admits(x, "https://a.test/f", "board|staff") for x in ({"staff"}, {"it"}, set())]
    assert seen == [True, False, False]
