"""Scope and the private-address rule, at every hop and after the settings change."""

from otsing.admin import blocks, targets
from otsing.frontier.seeds import listed
from tests.support.web import Web, page, redirect

A, B = "http://a.test/", "http://b.test/"


def test_the_default_scope_is_the_seeds_hosts_and_where_they_redirect(robot, web):
    web[A] = redirect("http://www.a.test/")
    web["http://www.a.test/"] = page("A", "", B, "/out")
    web["http://www.a.test/out"] = redirect(B)
    web[B] = page("B")
    robot.crawl(A)
    assert {request.host for request in web.log} == {"a.test", "www.a.test"}
    assert "out of scope" in robot.why(B)


def test_a_domain_takes_its_subdomains_and_patterns_exclude(robot, web):
    robot.configure(scope={"domains": ["hot.test"], "exclude": ["/tag/", "*.txt$"]})
    links = ("http://www.hot.test/", "http://shot.test/", "/tag/x", "/a.txt", "/a.txt.html")
    web["http://hot.test/"] = page("Hot", "", *links)
    robot.crawl("http://hot.test/")
    assert set(web.fetched()) == {
        f"http://{x}" for x in ("hot.test/", "www.hot.test/", "hot.test/a.txt.html")
    }


def test_a_network_takes_hosts_of_any_name_that_live_there(robot, web):
    connect_to = {"far.test": "127.0.9.1:9", **web.connect_to}
    robot.configure(scope={"networks": ["127.0.0.0/24"]}, connect_to=connect_to)
    web[A] = page("A", "", B, "http://far.test/")
    web[B] = page("B", "text")
    robot.crawl(A)
    assert robot.indexed() == {A, B}
    assert "out of scope" in robot.why("http://far.test/")


def test_a_private_address_is_fetched_only_where_the_operator_named_it(robot, web):
    with Web() as inner:
        seed, secret = f"http://{web.address}/", f"http://{inner.address}/"
        by_name = secret.replace("127.0.0.1", "localhost")
        web[seed] = page("Front", "", by_name, "/hop")
        web[f"{seed}hop"] = redirect(secret)
        inner[secret] = inner[by_name] = page("Inside", "secret")
        robot.configure(scope={"networks": ["127.0.0.0/8"]})
        robot.crawl(seed)
        assert inner.log == []
        assert robot.indexed() == {seed}
        assert "private address" in robot.why(secret)

        robot.configure(scope={"networks": ["127.0.0.0/8"], "allow_private": ["127.0.0.0/8"]})
        robot.crawl()
        assert robot.indexed() == {seed, secret, by_name}


def test_a_seed_that_redirects_to_a_private_address_does_not_vouch_for_it(robot, web):
    with Web() as inner:
        web[A] = redirect(f"http://{inner.address}/")
        robot.crawl(A)
        assert inner.log == []


def test_a_bare_domain_name_is_tried_with_and_without_www(robot, web):
    robot.configure(connect_to={"*.test:80": web.address, "*.test:443": "127.0.0.1:9"})
    web["http://www.a.test/"] = page("A", "text")
    robot.crawl(*targets.seeds("a.test"))
    assert robot.indexed() == {"http://www.a.test/"}
    assert "connection failed" in robot.why("https://a.test/")


def test_pages_leave_and_return_with_the_scope(robot, web):
    web[A] = page("A", "", B, "/private/x")
    web[B] = web["http://a.test/private/x"] = page("Other", "text")
    robot.crawl(A)
    robot.configure(scope={"domains": ["test"], "exclude": ["/private/"]})
    robot.crawl()
    assert robot.stored() == robot.indexed() == {A, B}
    robot.configure()
    robot.crawl()
    assert robot.stored() == robot.indexed() == {A, "http://a.test/private/x"}
    assert web.fetched().count(A) == 1


def test_dropping_a_seed_removes_its_host_and_the_one_it_redirected_to(robot, web):
    web[A], web["http://www.c.test/"] = redirect("http://www.c.test/"), page("C", "text")
    web[B] = page("B", "text")
    robot.crawl(A, B)
    robot.drop(A)
    assert robot.stored() == robot.indexed() == {B}
    assert [seed.url for seed in listed(robot.connections.rows)] == [B]


def test_what_is_blocked_stays_out_until_it_is_unblocked(robot, web):
    web[A] = page("A", "", "/x")
    web["http://a.test/x"] = web["http://www.b.test/"] = page("Other", "text")
    robot.crawl(A, "http://www.b.test/")
    for target in ("http://a.test/x", "b.test"):
        blocks.block(robot.connections, target)
        blocks.hide(robot.connections, target)
    assert robot.indexed() == {A}

    web.log.clear()
    robot.crawl("http://a.test/x", "http://www.b.test/new")
    robot.again()
    assert robot.stored() == robot.indexed() == set(web.fetched()) == {A}

    assert all(
        blocks.unblock(robot.connections, target) for target in ("http://a.test/x", "b.test")
    )
    robot.crawl()
    assert len(robot.indexed()) == 3
