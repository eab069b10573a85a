"""`otsing search`, through the search function."""

import json

import pytest
from click.testing import CliRunner

from otsing.connections import embedded
from otsing.model.errors import OtsingError
from otsing_cli.main import otsing
from tests.search.corpus import page


@pytest.fixture(scope="module")
def search(make_corpus, tmp_path_factory, opensearch_url, module_index_prefix):
    make_corpus(
        [
            page("http://a.test/1", "Plekk katus \x1b[2J lekib.", "Esimene \x1b]0;x\x07"),
            page("http://a.test/2", "Kivi katus peab.", "Teine"),
        ]
    )
    data = tmp_path_factory.mktemp("data")
    embedded(data, opensearch_url, module_index_prefix).table.totals()
    env = {
        "OTSING_DATA": str(data),
        "OTSING_OPENSEARCH_URL": opensearch_url,
        "OTSING_INDEX": module_index_prefix,
    }
    return lambda *words: CliRunner().invoke(otsing, ["search", *words], env=env)


def test_results_are_printed_with_nothing_that_a_terminal_would_obey(search):
    output = search("plekk").stdout
    assert "http://a.test/1" in output
    assert "1 match for plekk; page 1 of 1" in output
    assert not {"\x1b", "\x07"} & set(output)


def test_a_word_with_a_minus_is_an_exclusion_and_not_an_option(search):
    answer = json.loads(search("katus", "-hind", "-plekk", "--json").stdout)
    assert (answer["parsed"], answer["total"]) == ("katus AND NOT hind AND NOT plekk", 1)


def test_the_apis_parameters_are_flags(search):
    flags = ["--model", "boolean", "--size", "1", "--page", "2", "--per-site", "0", "--json"]
    answer = json.loads(search("katus", *flags).stdout)
    assert [result["url"] for result in answer["results"]] == ["http://a.test/2"]


def test_a_better_spelling_is_offered(search):
    assert search("kauts", "--match", "all").stderr == "Did you mean: katus\n"


def test_a_mistake_is_corrected_for_people_and_not_for_programs(search):
    shown = search("kauts")
    assert "Showing results for “katus”" in shown.stderr and "--match all" in shown.stderr
    assert "2 matches for katus" in shown.stdout
    assert json.loads(search("kauts", "--json").stdout)["total"] == 0


def test_a_word_that_a_page_lacks_is_named(search):
    assert "Missing: wombat" in search("plekk", "wombat").stdout


def test_facets_the_order_and_the_section_are_flags(search):
    assert "site: a.test (2)" in search("katus", "--facets", "--sort", "date").stdout
    assert "section" in str(search("katus", "--section", "Library").exception)


def test_a_refused_query_is_an_error_with_the_apis_message(search):
    error = search("katus", "--size", "101").exception
    assert isinstance(error, OtsingError)
    assert "size" in str(error)


def test_a_mistyped_option_is_not_searched_for(search):
    assert search("katus", "--jsno").exit_code == 2
