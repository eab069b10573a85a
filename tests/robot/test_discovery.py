"""What the robot finds, and where it stops."""

import gzip
import itertools
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from otsing.admin import status
from tests.support.web import Reply, page, redirect

FRONT = "http://a.test/"
XML = {"Content-Type": "application/xml"}


def pages(web, *paths):
    for path in paths:
        web[f"http://a.test/{path}"] = page(f"Page {path}", f"about {path}")
    return {f"http://a.test/{path}" for path in paths}


def sitemap(*entries):
    listed = "".join(f"<url>{entry}</url>" for entry in entries)
    return f'\n<?xml version="1.0"?><urlset>{listed}</urlset>'


def test_every_kind_of_link_is_followed_but_not_nofollow_or_scripts(robot, web):
    web[FRONT] = """<title>Front</title><!-- <base href="http://b.test/"> -->
        <a href="a#part">a</a> <a href="http://[broken">x</a> <map><area href="area"></map>
        <iframe src="iframe"></iframe> <a href="frames">f</a> <a href="no" rel="nofollow">n</a>
        <a href="a?utm_source=x&PHPSESSID=0123456789abcdef0123456789abcdef">a</a>
        <a href="logo.png">logo</a> <script>location = "script"</script>"""
    web["http://a.test/frames"] = '<title>Frames</title><frameset><frame src="frame"></frameset>'
    wanted = pages(web, "a", "area", "iframe", "frame")
    robot.crawl(FRONT)
    assert sorted(web.fetched()) == sorted({FRONT, "http://a.test/frames", *wanted})


def test_a_noindex_page_is_not_kept_but_its_links_are_followed(robot, web):
    web[FRONT] = page("Hub", "", "/a", "/b", head='<meta name="robots" content="noindex">')
    web["http://a.test/b"] = Reply(page("B", "", "/c"), headers={"X-Robots-Tag": "nofollow"})
    pages(web, "a", "c")
    robot.crawl(FRONT)
    assert robot.stored() == robot.indexed() == {"http://a.test/a", "http://a.test/b"}


def test_a_refresh_is_a_redirect_unless_it_only_reloads(robot, web):
    refresh = '<meta http-equiv="refresh" content="{}">'.format
    web[FRONT] = page("Stub", "moved", head=refresh("0; URL=/n"))
    web["http://a.test/n"] = page("News", "the latest", head=refresh("300"))
    robot.crawl(FRONT)
    assert robot.stored() == robot.indexed() == {"http://a.test/n"}
    assert "to http://a.test/n" in robot.why(FRONT)


def test_a_cookie_gate_is_passed(robot, web):
    def gate(target, name):
        return lambda request: (
            page("In", "welcome", "/inner")
            if f"{name}=1" in request.headers.get("cookie", "")
            else redirect(target, 302, **{"Set-Cookie": f"{name}=1"} if target == "/" else {})
        )

    web[FRONT], web["http://a.test/inner"] = gate("/", "first"), gate("/set", "second")
    web["http://a.test/set"] = redirect("/inner", 302, **{"Set-Cookie": "second=1"})
    robot.crawl(FRONT)
    assert robot.indexed() == {FRONT, "http://a.test/inner"}


def test_redirects_end_within_the_hop_limit(robot, web):
    number = itertools.count()
    web[FRONT] = page("Front", "", "/loop", "/cookies", "/chain/a", "/nowhere")
    web["http://a.test/loop"] = redirect("/pool")
    web["http://a.test/pool"] = redirect("/loop")
    web["http://a.test/cookies"] = lambda _: redirect(
        "/cookies", 302, **{"Set-Cookie": f"n={next(number)}"}
    )
    web["http://a.test/nowhere"] = redirect("file:///etc/passwd")
    web.otherwise = lambda request: redirect(request.path + "a") if "chain" in request.path else ""
    robot.crawl(FRONT)
    assert len(web.fetched()) < 30
    causes = status.status(robot.connections).causes
    assert (causes["too many redirects"], causes["redirect to nowhere"]) == (2, 1)


def test_sitemaps_and_feeds_bring_pages_that_nothing_links_to(robot, web):
    web["http://a.test/robots.txt"] = "Sitemap: http://a.test/map.xml.gz"
    packed = gzip.compress(sitemap("<loc>http://a.test/p?a=1&b=2</loc>").encode())
    web["http://a.test/map.xml.gz"] = Reply(
        gzip.compress(packed),
        headers={"Content-Type": "application/x-gzip", "Content-Encoding": "gzip"},
    )
    feed = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    web[FRONT] = page("Front", "hello", head=feed)
    items = "<rss><channel><item><link>http://a.test/post</link></item></channel></rss>"
    web["http://a.test/feed"] = Reply(items, headers=XML)
    wanted = pages(web, "p?a=1&b=2", "post")
    robot.crawl(FRONT)
    assert robot.stored() == robot.indexed() == {FRONT, *wanted}


def test_a_newer_lastmod_in_a_sitemap_brings_the_visit_forward(robot, web, clock):
    web["http://a.test/map"] = Reply(sitemap("<loc>http://a.test/p</loc>"), headers=XML)
    pages(web, "p")
    robot.crawl("http://a.test/map")
    clock.pass_days(3)
    changed = datetime.fromtimestamp(clock.now() - 3600, UTC).isoformat()
    entry = f"<loc>http://a.test/p</loc><lastmod>{changed}</lastmod>"
    web["http://a.test/map"] = Reply(sitemap(entry), headers=XML)
    web["http://a.test/p"] = page("P", "rewritten")
    robot.crawl("http://a.test/map")
    assert robot.found("rewritten") == ["http://a.test/p"]


def test_traps_end_by_themselves(robot, web):
    def endless(request):
        path, query = urlsplit(request.url)[2:4]
        if path == "/cal":
            day = date.fromisoformat(parse_qs(query)["d"][0])
            near = (day + timedelta(days) for days in (-31, 31))
            return page("Calendar", f"{day:%B %Y}", *(f"/cal?d={d:%Y-%m}-15" for d in near))
        if path == "/list":
            return page("List", "the same goods", *(f"/list?{query}{n}" for n in range(3)))
        return page("Folder", path, "sub/") if path.startswith("/sub") else Reply(status=404)

    web[FRONT] = page("Front", "", "/cal?d=2026-05-15", "/list?v=", "/sub/")
    web.otherwise = endless
    robot.crawl(FRONT)
    fetched = web.fetched()
    assert max(url.count("sub/") for url in fetched) == 3
    assert 24 < sum("/cal" in url for url in fetched) < 200
    assert sum("/list" in url for url in fetched) < 300


def test_budgets_are_met_exactly_and_a_larger_one_goes_on(robot, web):
    for host in ("a.test", "b.test"):
        web[f"http://{host}/"] = page(host, "", "/missing", *(f"/{n}" for n in range(9)))
        web |= {f"http://{host}/{n}": page(f"{host} {n}", f"word{n}") for n in range(9)}
    robot.configure(crawl={"max_pages": 7})
    robot.crawl(FRONT, "http://b.test/")
    assert len(robot.indexed()) == 7
    assert "max_pages is reached" in robot.why("http://b.test/8")

    robot.configure(crawl={"max_pages_per_host": 8})
    robot.crawl()
    assert [sum(host in url for url in robot.indexed()) for host in ("a.test", "b.test")] == [8, 8]
