"""What is concluded about sites of many shapes. One job analyses them all."""

from dataclasses import replace

import pytest

from otsing.connections import embedded
from otsing.linkgraph import conclusions
from otsing.model.clock import Clock
from otsing.model.signals import PageKind
from tests.linkgraph.sites import NOW, Analysed, event, html, link, links, prose, teaser

STANDING, POST, LISTING = PageKind
PROMOTION = "Order our printed prospectus today, and talk to a student about life on campus."
PAGES = {}


def site(host, front, pages):
    PAGES.update({f"{host}/": html("Front", more=front)})
    PAGES.update({f"{host}{path}": markup for path, markup in pages.items()})


def manual(*folders):
    """Three pages in each folder, whose texts are the same but for a sentence."""
    names = ("install", "usage", "errors")
    pages = {f"/{x}/": html("Manual", prose(folders), more=links(*names)) for x in folders}
    for name in names:
        pages |= {
            f"/{x}/{name}": html(name, f"{prose((name, folders))} {prose(x, 8)}") for x in folders
        }
    return pages


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


# Editions.
site("draft.test", links("/2.0/"), manual("1.0", "2.0", "3.0") | {"/1.0/gone": html("Gone")})
site("beta.test", links("/v1/", "/v2/") + link("/v3/", "3 (beta)"), manual("v1", "v2", "v3"))
site("equal.test", links("/1.9/", "/1.10/"), manual("1.9", "1.10"))
site("twice.test", links("/4/", "/5/", "/6/") + link("/5/", "Käsiraamat"), manual("4", "5", "6"))
site("name.test", links("/aktuell/"), manual("aktuell", "7.1"))
site("stable.test", links("/latest/", "/stable/", "/1.0/"), manual("latest", "stable", "1.0"))
site("moved.test", "", manual("8.0", "9.0"))
PAGES["moved.test/"] = '<meta http-equiv="refresh" content="0; URL=/8.0/">'
site("term.test", links("/sp26/", "/fa26/", "/fa25/"), manual("sp26", "fa26", "fa25"))
site(
    "conf.test",
    links("/2026/", "/2025/", "/about"),
    {"/about": html("About"), "/2025/talks/axolotls": html("Axolotls")}
    | {f"/2026/{x}": html(f"Конференция 2026: {x}") for x in ("", "venue", "about", "tickets")}
    | {f"/2025/{x}": html(f"{x} в Тарту") for x in ("", "venue", "about", "tickets")},
)
for host in ("2025.host.test", "2026.host.test"):
    site(host, links("/venue"), {"/venue": html("Venue", prose(host))})
site(
    "marks.test",
    links("/tasud", "/n/2"),
    {"/tasud": html("Tasud"), "/tasud-2024": html("Tasud 2024"), "/old/2023/tasud": html("Tasud")}
    | {f"/plan?jahr={year}": html("Plan", prose(year)) for year in (2025, 2026)}
    | {f"/n/{n}": html(f"Prospecto {2024 + n}/{25 + n}") for n in (1, 2, 3)}
    | {f"/guide-v{n}": html("Guide", f"{prose('guide')} {prose(n, 6)}") for n in (1, 2)}
    | {
        f"/{x}/fees-{year}": html(f"Fees {year}", prose((x, year)))
        for x in "ab"
        for year in (2025, 2026)
    },
)
site(
    "events.test",
    links("/e/1", "/e/3"),
    {
        f"/e/{n}": event("Open day", day)
        for n, day in enumerate(["2025-03-01", "2026-11-01", "2027-03-01", "2028-03-01"])
    }
    | {"/e/once": event("Jubilee", "2026-05-05")},
)
site(
    "items.test",
    "",
    {f"/rfc/{n}": html(f"RFC {n}") for n in (1987, 2018, 2019, 2616)}
    | {f"/notes-{n}": html(f"Otter {n}") for n in ("1.1", "1.2", "2.0")}
    | {f"/hose-{n}-m": html(f"Hose {n} m", prose("hose")) for n in ("2.5", "3.5")}
    | {f"/{year}/12/hours": html(f"Christmas hours {year}") for year in (2025, 2026)}
    | {
        f"/building/{n}/{x}": html(f"Building {n}: {x}", prose(x))
        for n in (1, 2)
        for x in ("plan", "hours", "access")
    },
)

# Duplicates.
TEXT = prose("text", 300)
site(
    "copies.test",
    links("/a", "/near"),
    {
        "/a": html("Roofs", TEXT),
        "/a?sort=up": html("Roofs", TEXT),
        "/near": html("Roofs", f"{TEXT} Thank you."),
        "/retitled": html("Walls", TEXT),
        "/figure": html("Roofs", f"{TEXT} It costs 40."),
        "/b/long/address": html("Doors", head=canonical("/b/long/address")),
        "/b": html("Doors", more="<p>Print this.</p>", head=canonical("/b/long/address")),
        "/c": html("Doors", prose("c"), head=canonical("/b/long/address")),
        "/fee/a": html("Course", footer="<p>Fee: 9,250</p>"),
        "/fee/b": html("Course", footer="<p>Fee: 9,790</p>"),
    },
)
site("mirror.test", links("/roofs"), {"/roofs": html("Roofs", TEXT, footer="Mirrored in 2019")})
site("jobs.test", "", {f"/{x}": html(f"Vacancy for {x}", TEXT) for x in "abcdefgh"})

# Kinds, menus and templates.
site(
    "book.test",
    links(*(f"/{n}" for n in range(60))),
    {f"/{n}": html(f"Part {n}") for n in range(60)},
)
MENU = link("/teenused/", "Teenused") + link("/uudised/", "Uudised") + link("/load", "Load")
HEADLINES = {f"/lugu-{x}": f"Linn sai {prose(x, 3)[:-1]}" for x in "abcdefghijkl"}
RECENT = "".join(f"<p>{link(*each)}</p>" for each in list(HEADLINES.items())[:3])


def town(title, text=None, more=""):
    more += f"<h2>Tule meile</h2><p>{PROMOTION}</p>{RECENT}"
    image = f'<meta property="og:image" content="/{"v" if title == "Vesi" else "raekoda"}.jpg">'
    return html(
        title,
        text,
        more=more,
        head=image,
        menu=MENU,
        suffix=" | Linnavalitsus",
        footer="Tel 555 0143",
    )


def teasers(paths):
    return "".join(teaser(path, HEADLINES[path], prose(path)) for path in paths)


PAGES |= {
    f"town.test{path}": town(headline, f"{day + 1}. märts 2026</p><p>{prose(path)}")
    for day, (path, headline) in enumerate(HEADLINES.items())
}
PAGES |= {f"town.test/silt/{x}": town(x, "", teasers(["/lugu-e"])) for x in "mnopqrstuvwx"}
PAGES |= {
    "town.test/": town("Avaleht"),
    "town.test/load": town("Ehitusluba"),
    "town.test/teenused/": town("Teenused", "", teaser("vesi", "Vesi", prose("Vesi"))),
    "town.test/teenused/vesi": town("Vesi", more=links("arvesti")),
    "town.test/teenused/arvesti": town("Arvesti"),
    "town.test/uudised/": town("Uudised", "", teasers(list(HEADLINES)[:6]) + links("leht/2")),
    "town.test/uudised/leht/2": town("Uudised", "", teasers(list(HEADLINES)[6:])),
    "town.test/kuu/marts": town(
        "Märts", "", "".join(f"<p>3.03.2026 {link(*x)}</p>" for x in HEADLINES.items())
    ),
    "town.test/sisukord": town(
        "Sisukord", "", "".join(f"<p>{link(f'/teenused/{x}', x)}</p>" for x in ("vesi", "arvesti"))
    ),
    "town.test/juhend": town("Juhend", f"Last updated 3 May 2026</p><p>{prose(1)}"),
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    connections = embedded(tmp_path_factory.mktemp("sites"), "")
    analysed = Analysed(replace(connections, clock=Clock(now=lambda: NOW)))
    deployed = {name: {"last-modified": "Fri, 01 Jan 2027 10:00:00 GMT"} for name in PAGES}
    deployed["town.test/load"] = {"last-modified": "Sat, 02 Jan 2027 10:00:00 GMT"}
    analysed.log(PAGES, headers=deployed)
    private = {
        "copies.test/staff/a": html("Roofs", TEXT),
        "marks.test/tasud-2025": html("Tasud 2025"),
    }
    private |= {f"mirror.test/staff/{x}": html(x, more=f"<p>{TEXT}</p>") for x in "abcdefgh"}
    analysed.log(private, audience="staff").run()
    return analysed


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("draft.test/1.0/usage", ["2.0", "3.0", "1.0"]),
        ("beta.test/v1/usage", ["v2", "v3", "v1"]),
        ("equal.test/1.9/", ["1.10", "1.9"]),
        ("twice.test/4/errors", ["5", "6", "4"]),
        ("name.test/7.1/install", ["aktuell", "7.1"]),
        ("stable.test/latest/usage", ["stable", "1.0", "latest"]),
        ("moved.test/9.0/usage", ["8.0", "9.0"]),
        ("term.test/fa25/usage", ["fa26", "sp26", "fa25"]),
        ("conf.test/2025/venue", ["2026", "2025"]),
        ("conf.test/about", []),
        ("2025.host.test/venue", ["2026", "2025"]),
        ("marks.test/tasud-2024", ["", "2024", "2023"]),
        ("marks.test/plan?jahr=2025", ["2026", "2025"]),
        ("marks.test/n/1", ["2026/27", "2027/28", "2025/26"]),
        ("marks.test/guide-v1", ["v2", "v1"]),
        ("marks.test/b/fees-2025", ["2026", "2025"]),
        ("events.test/e/0", ["2027", "2028", "2026", "2025"]),
        ("items.test/rfc/2018", []),
        ("items.test/notes-1.1", []),
        ("items.test/hose-2.5-m", []),
        ("items.test/2025/12/hours", []),
        ("items.test/building/1/plan", []),
    ],
)
def test_editions_from_the_current_one(found, name, labels):
    assert found.editions(name) == labels


def test_what_is_over_or_dropped_is_past(found):
    past = {name for name in PAGES if found[name].is_past}
    events = {f"events.test/e/{x}" for x in (0, 1, "once")}
    assert past == {"draft.test/1.0/gone", "conf.test/2025/talks/axolotls", *events}


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("copies.test/a?sort=up", "copies.test/a"),
        ("copies.test/near", "copies.test/a"),
        ("mirror.test/roofs", "copies.test/a"),
        ("copies.test/b", "copies.test/b/long/address"),
        ("draft.test/1.0/", "draft.test/2.0/"),
        ("copies.test/retitled", None),
        ("copies.test/figure", None),
        ("copies.test/c", None),
        ("copies.test/fee/b", None),
        ("jobs.test/b", None),
        ("town.test/lugu-e", None),
    ],
)
def test_the_page_that_stands_for_a_duplicate(found, name, shown):
    assert found.shown_for(name) == shown


def test_nothing_spans_audiences(found):
    assert found["copies.test/staff/a"].group is None
    assert found["marks.test/tasud-2025"].edition is None
    assert found["mirror.test/staff/a"].template
    assert not found["mirror.test/roofs"].template


@pytest.mark.parametrize(
    ("path", "kind", "clicks", "in_menu"),
    [
        ("/", STANDING, 0, False),
        ("/load", STANDING, 1, True),
        ("/uudised/", STANDING, 1, True),
        ("/teenused/vesi", STANDING, 2, False),
        ("/teenused/arvesti", STANDING, 3, False),
        ("/sisukord", STANDING, None, False),
        ("/juhend", STANDING, None, False),
        ("/lugu-a", POST, 1, False),
        ("/lugu-e", POST, 3, False),
        ("/uudised/leht/2", LISTING, 3, False),
        ("/silt/m", LISTING, None, False),
        ("/kuu/marts", LISTING, None, False),
    ],
)
def test_kinds_and_prominence(found, path, kind, clicks, in_menu):
    signals = found[f"town.test{path}"]
    assert (signals.page_kind, signals.clicks, signals.in_menu) == (kind, clicks, in_menu)


def test_a_front_page_that_lists_everything_singles_out_nothing(found):
    assert (found["book.test/7"].clicks, found["copies.test/a"].clicks) == (2, 1)


def test_a_menus_words_count_and_a_repeated_headline_does_not(found):
    assert [(x.text, x.in_menu) for x in found["town.test/load"].anchors] == [("Load", True)]
    assert found["town.test/lugu-e"].anchors == ()


def test_a_template_and_a_titles_suffix_match_but_are_never_quoted(found):
    content = found.content("town.test/load")
    assert (content.title, content.main_text) == (
        "Ehitusluba",
        f"Ehitusluba\n{prose('Ehitusluba')}",
    )
    assert [content.main_text[x.start : x.end] for x in content.passages] == [content.main_text]
    for words in (PROMOTION, "Linnavalitsus"):
        assert words in content.other_text
        assert words not in content.quotable_other_text
    assert found.content("town.test/").title == "Avaleht | Linnavalitsus"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("town.test/lugu-e", prose("/lugu-e")),  # which thirteen listings repeat
        ("town.test/lugu-a", HEADLINES["/lugu-a"]),  # which is on every page
        ("draft.test/1.0/usage", prose(("usage", ("1.0", "2.0", "3.0")))),
    ],
)
def test_text_that_listings_or_editions_repeat_is_no_template(found, name, text):
    assert text in found.content(name).main_text


def test_a_hubs_excerpts_are_beside_its_main_text_and_may_be_quoted(found):
    content = found.content("town.test/teenused/")
    assert (content.main_text, content.headings) == ("Teenused", ("Teenused",))
    assert content.quotable_other_text.startswith(f"Vesi\n{prose('Vesi')}")


def test_a_picture_that_many_pages_have_is_none_of_theirs(found):
    assert found.content("town.test/load").image is None
    assert found.content("town.test/teenused/vesi").image == "http://town.test/v.jpg"


def test_a_time_of_change_that_many_pages_share_is_a_deploys(found):
    assert found["town.test/juhend"].modified_by_deploy
    assert not found["town.test/load"].modified_by_deploy


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("town.test/load", 'A menu leads to it, as "Load".'),
        (
            "town.test/load",
            'Its site repeats "| Linnavalitsus" in titles, so that is cut from its own.',
        ),
        ("town.test/silt/m", "It is a listing, which only repeats other pages."),
        ("town.test/teenused/vesi", "It is 2 clicks from the front page."),
        ("equal.test/1.10/usage", "It is the current edition (1.10). The others: 1.9."),
        (
            "copies.test/near",
            "It is a duplicate of http://copies.test/a, which stands for it in results.",
        ),
    ],
)
def test_conclusions_in_sentences(found, name, sentence):
    assert sentence in conclusions.sentences(found[name])
