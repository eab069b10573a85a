"""Adding and dropping seeds, and the robot's own guesses."""

from dataclasses import replace

import pytest

from otsing.admin import crawl, targets
from otsing.admin.seeds import add
from otsing.frontier.seeds import listed
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.messages import Backfill
from otsing.model.url_record import UrlRecord, is_broken
from tests.support.web import page, redirect

GARDEN, ROSES, TOOLS = (f"http://garden.test/{x}" for x in ("", "roses", "tools"))
SHOP, SPADES, RAKES = (f"http://shop.test/{x}" for x in ("", "spades", "rakes"))


@pytest.fixture(autouse=True)
def sites(web):
    for url in (GARDEN, ROSES, TOOLS, SHOP, SPADES, RAKES):
        web[url] = page(url, "some text")


def seeds(robot):
    return {seed.url for seed in listed(robot.connections.rows)}


def broken(robot):
    return sum(n for cause, n in robot.status().causes.items() if is_broken(cause))


def again(robot, *addresses):
    crawl._revisit(robot.connections, addresses, targets.all_seeds(addresses, None))
    robot.crawl()


def test_dropping_a_bare_name_leaves_the_hosts_other_seeds(fetcher):
    fetcher.crawl(*targets.seeds("garden.test"), ROSES, TOOLS)
    dropped = fetcher.drop("garden.test")
    assert (len(dropped.seeds), dropped.pages) == (4, 0)
    assert seeds(fetcher) == {ROSES, TOOLS}
    with pytest.raises(OtsingError, match=r"2 are on that host.*--host"):
        fetcher.drop("garden.test")
    assert fetcher.stored() == {GARDEN, ROSES, TOOLS}
    assert fetcher.drop("garden.test", whole_hosts=True).pages == 3
    assert not seeds(fetcher) and not fetcher.stored()


def test_a_hosts_only_seed_goes_by_its_name(fetcher):
    fetcher.crawl(ROSES, SHOP)
    fetcher.drop("garden.test")
    assert seeds(fetcher) == fetcher.stored() == {SHOP}


def test_a_redirects_target_stays_while_a_seed_leads_to_it(fetcher, web):
    web[ROSES] = web[TOOLS] = redirect(SHOP)
    fetcher.crawl(ROSES, TOOLS)
    fetcher.drop(ROSES)
    assert fetcher.stored() == {SHOP}
    fetcher.drop(TOOLS)
    assert not seeds(fetcher) and not fetcher.stored()


def test_a_target_that_was_given_too_outlasts_the_seed_that_led_to_it(fetcher, web):
    web[ROSES] = redirect(SHOP)
    fetcher.crawl(ROSES)
    fetcher.crawl(*(replace(seed, named=False) for seed in targets.seeds(SHOP)))
    fetcher.drop(ROSES)
    assert seeds(fetcher) == fetcher.stored() == {SHOP}


@pytest.mark.parametrize("address", [ROSES, "garden.test/roses"])
def test_again_fetches_a_new_url_and_makes_no_seed(fetcher, address):
    fetcher.crawl(GARDEN)
    again(fetcher, address)
    assert (seeds(fetcher), fetcher.stored()) == ({GARDEN}, {GARDEN, ROSES})
    assert not broken(fetcher)
    with pytest.raises(OtsingError, match="is not in the crawl: out of scope"):
        again(fetcher, "shop.test")
    assert seeds(fetcher) == {GARDEN}


@pytest.mark.parametrize("seed", [SHOP, "http://old.test/"], ids=["given", "redirected to"])
def test_stored_links_are_followed_into_a_site_that_is_added(fetcher, web, seed):
    web[GARDEN], web[TOOLS] = page("Garden", "buy", SPADES, TOOLS), redirect(RAKES)
    web["http://old.test/"] = redirect(SHOP)
    fetcher.crawl(GARDEN)
    web.log.clear()
    fetcher.crawl(seed)
    assert fetcher.stored() == {GARDEN, SHOP, SPADES, RAKES}
    assert "garden.test" not in {request.host for request in web.log}


def test_why_says_that_such_links_are_still_to_be_followed(fetcher, web):
    web[GARDEN] = page("Garden", f'<a rel=nofollow href="{RAKES}">advert</a>', SPADES)
    fetcher.crawl(GARDEN)
    add(fetcher.connections, [SHOP])
    assert "have not been followed yet" in fetcher.why(SPADES)
    assert "only by nofollow" in fetcher.why(RAKES)


def test_a_wrong_guess_is_not_broken_but_a_page_that_was_there_is(fetcher, web):
    fetcher.crawl(*targets.seeds("garden.test"))
    assert fetcher.stored() == {GARDEN}
    assert not broken(fetcher)
    assert "only guessed" in fetcher.why("https://www.garden.test/")

    rows, guess = fetcher.connections.rows, urls.page_id("http://www.garden.test/")
    rows.change(UrlRecord, guess, lambda old: replace(old, guessed=False))  # as a release left it
    assert broken(fetcher) == 1
    fetcher.connections.queues.tasks.send([Backfill().message()])
    fetcher.drain()
    assert not broken(fetcher)

    del web[GARDEN]
    fetcher.again()
    assert broken(fetcher) == 1
