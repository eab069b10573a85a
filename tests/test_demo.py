"""`otsing demo`, run as a user would run it, beside a real installation."""

import json
import os
import signal
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest

from otsing_local import demo


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "real").mkdir()
    (folder / "real" / "notes.txt").write_text("mine")
    (folder / "otsing.toml").write_text('[scope]\ndomains = ["ee"]\n')
    return folder


@pytest.fixture(scope="module")
def running(home, opensearch_url, module_index_prefix):
    env = os.environ | {
        "OTSING_DATA": "real",
        "OTSING_OPENSEARCH_URL": opensearch_url,
        "OTSING_INDEX": module_index_prefix,
    }

    @contextmanager
    def running():
        command = [sys.executable, "-m", "otsing_cli", "demo", "--port", "0"]
        with subprocess.Popen(command, cwd=home, env=env, stdout=subprocess.PIPE, text=True) as run:
            try:
                yield next(line for line in run.stdout if line.startswith("Search at")).split()[2]
            finally:
                run.send_signal(signal.SIGTERM)
        assert run.returncode == 0

    return running


@pytest.fixture(scope="module")
def site(running):
    with running() as url:
        yield url


def search(site, query, **parameters):
    with urllib.request.urlopen(f"{site}api/search?{urlencode({'q': query} | parameters)}") as got:
        return json.load(got)


def found(site, query):
    return [each["url"].removeprefix("http://") for each in search(site, query)["results"]]


def test_every_query_of_the_tour_finds_pages_but_for_the_misspelt_one(site):
    answers = [search(site, query) for query in demo.TOUR]
    assert [each["suggestion"] for each in answers if not each["results"]] == ["šokolaad"]


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ('"plekk katus" kääridega', {"katus.test/plekk-katus"}),
        ("telia site:hot.test", {"aed.hot.test/"}),
        ("telia -site:telia.test", {"aed.hot.test/", "shot.test/macro"}),
        ("allinanchor: puukool", {"oun.test/"}),
        ("hinnakiri filetype:pdf", {"katus.test/hinnakiri.pdf"}),
        ("whiteboard filetype:docx", {"library.test/room-booking.docx"}),
        ("žürii šokolaad", {"hot.test/male/"}),
        ('"punane maja" "hea to"o""', {"hot.test/maja/"}),
        ("sõda", {"hot.test/male/", "muuseum.test/naitus"}),
        ("vpn", {"library.test/remote"}),
        ("fines", {"library.test/charges"}),
        ("library published_before:2020", {"library.test/news/building"}),
        ("pottsepp", {"pottsepp.test/"}),
        ("menulis", {"sekolah.test/surat", "sekolah.test/batik"}),
        ("os.path.join OR C++", {"code.test/paths", "code.test/cpp"}),
        pytest.param("ämbritäiest", {"oun.test/mahl"}, id="only in a sitemap"),
        pytest.param("koristame", set(), id="disallowed by robots.txt"),
        pytest.param("pinhole", set(), id="noindex"),
    ],
)
def test_the_bundled_web_shows_what_it_is_meant_to(site, query, pages):
    assert set(found(site, query)) == pages


def test_one_site_has_two_results_among_the_others_and_two_pages_by_itself(site):
    results = search(site, "katus")["results"]
    assert results[0]["url"] == "http://katus.test/"
    assert results[0]["catalogue"]["category"] == "Ehitus/Katused"
    assert [each["site"] for each in results].count("katus.test") == 2
    assert search(site, results[0]["more_from_site"])["pages"] == 2


def test_a_story_on_two_sites_shows_once(site):
    answer = search(site, "koormakatetega")
    assert (answer["total"], len(answer["results"])) == (2, 1)


def test_the_museum_has_no_cached_copy_of_its_exhibition(site):
    cached = {each["site"]: each["cached"] for each in search(site, "sõda")["results"]}
    assert cached["muuseum.test"] is None
    with urllib.request.urlopen(site + cached["hot.test"]) as copy:
        assert "žürii" in copy.read().decode()


def test_a_real_installation_is_left_alone(site, home, opensearch_url, module_index_prefix):
    assert [path.name for path in (home / "real").iterdir()] == ["notes.txt"]
    with urllib.request.urlopen(f"{opensearch_url}/{module_index_prefix}*") as indexes:
        assert {name.split("-")[1] for name in json.load(indexes)} == {"demo"}


def test_it_can_be_run_again(site, running):
    with running() as again:
        assert search(again, "site:test")["total"] == search(site, "site:test")["total"] > 60


def test_it_ends_well_if_stopped_as_soon_as_it_has_given_its_address(running):
    with running() as url:
        assert url.startswith("http://127.0.0.1:")
