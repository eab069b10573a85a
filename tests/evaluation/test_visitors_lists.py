"""`otsing eval FILE` judges the list that a visitor gets."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from otsing.admin import settings
from otsing.model.errors import OtsingError
from otsing_cli.main import otsing
from otsing_local.installation import LocalInstallation
from tests.support import small_site

PAGES = {
    "http://a.test/roofs/": ("Roofs", "A tin roof is light. Roofs of tin last."),
    "http://a.test/walls.html": ("Walls", "A wall holds up the roof."),
    "http://a.test/gates": ("Gates", "An iron gate in the garden."),
}
QUERIES = "roofs\thttp://a.test/roofs\nwall\thttp://a.test/old\ngardne\t/gates/index.html\n"


@pytest.fixture
def installation(tmp_path, monkeypatch, opensearch_url, index_prefix):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OTSING_OPENSEARCH_URL", opensearch_url)
    monkeypatch.setenv("OTSING_INDEX", index_prefix)
    (tmp_path / "queries.tsv").write_text(QUERIES + "moon\thttp://a.test/moon\n")
    return LocalInstallation(tmp_path / "otsing-data", None, print)


def evaluate(flags=""):
    arguments = ["eval", "queries.tsv", *flags.split()]
    return CliRunner().invoke(otsing, arguments, catch_exceptions=False)


def test_places_are_a_visitors_and_those_that_moved_since_a_saved_run_are_named(installation):
    small_site.store(installation, PAGES, [("http://a.test/old", 301, "http://a.test/walls.html")])
    first = evaluate("--json --save before.json")
    report = json.loads(first.stdout)
    assert report["places"] == {"roofs": 1, "wall": 1, "gardne": 1, "moon": None}
    assert report["mrr"] == 0.75
    assert "not among the crawled pages: http://a.test/moon." in first.stderr

    Path("otsing.toml").write_text(
        '[[search.pins]]\nqueries = "roofs"\nurl = "http://a.test/gates/"'
    )
    second = evaluate("--since before.json --save before.json").stdout
    assert "0 rose and 1 fell. MRR@10 went from 0.750 to 0.625." in second
    assert "Fell: “roofs” from 1 to 2" in second

    assert settings.saved(installation).search.pins == ()

    Path("otsing.toml").unlink()
    third = json.loads(evaluate("--since before.json --json").stdout)
    assert (third["rose"], third["fell"]) == ([{"query": "roofs", "before": 2, "now": 1}], [])


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--model bm25", "--model is for a collection's folder"),
        ("--since queries.tsv", "not a run that"),
        ("--save queries.tsv", "would overwrite the queries"),
    ],
)
def test_a_flag_that_cannot_work_is_refused(installation, flags, problem):
    with pytest.raises(OtsingError, match=problem):
        evaluate(flags)
