import json
import urllib.request

import ir_measures
import pytest
from click.testing import CliRunner

from otsing.model.clock import Clock
from otsing.model.errors import OtsingError
from otsing.model.page import Page
from otsing.warc import intake
from otsing_cli.main import otsing
from otsing_local.runtime import Runtime


@pytest.fixture
def evaluate(tmp_path, monkeypatch, opensearch_url, index_prefix):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    env = {
        "OTSING_DATA": "data",
        "OTSING_OPENSEARCH_URL": opensearch_url,
        "OTSING_INDEX": index_prefix,
    }

    def evaluate(flags, **files):
        for name, ending in {
            "docs": "jsonl",
            "queries": "tsv",
            "qrels": "txt",
            "links": "tsv",
        }.items():
            if name in files:
                (tmp_path / "set" / f"{name}.{ending}").write_text(files[name])
        arguments = ["eval", "set", *flags.split()]
        return CliRunner().invoke(otsing, arguments, env=env, catch_exceptions=False)

    return evaluate


def docs(**texts):
    return "\n".join(json.dumps({"id": id, "text": text}) for id, text in texts.items())


def models(result):
    return json.loads(result.stdout)["models"]


def test_the_table_has_every_model_and_the_scratch_index_is_gone_afterwards(
    evaluate, opensearch_url, index_prefix
):
    texts = {f"d{n}": "A tin roof." if n < 90 else "A stone wall." for n in range(120)}
    qrels = "".join(f"1 0 d{n} 1\n" for n in range(30, 105))
    result = evaluate("", docs=docs(**texts), queries="1\troof\n", qrels=qrels)
    rows = [line.split()[:7] for line in result.stdout.splitlines()[3:]]
    expected = ["60", "30", "15", "15", "66.7%", "80.0%"]
    assert rows == [[model, *expected] for model in ("web", "bm25", "vsm", "boolean")]
    with urllib.request.urlopen(f"{opensearch_url}/eval-*-{index_prefix}-*") as left:
        assert json.load(left) == {}


def test_queries_are_plain_words_in_their_inflected_forms(evaluate):
    result = evaluate(
        "--json --language et --model bm25 --model boolean",
        docs=docs(a="Katustele sadas lund.", b="Plekk roostetab.", c="Õunad on küpsed."),
        queries='1\t"katus -plekk\n2\t?!\n',
        qrels="1 0 a 1\n1 0 b 1\n1 0 lost 1\n2 0 c 1\n",
    )
    found = {model: (each["hits"], each["misses"]) for model, each in models(result).items()}
    assert found == {"bm25": (2, 2), "boolean": (0, 4)}
    assert "always missed: lost" in result.stderr


def test_links_lift_a_document_in_the_web_model_alone(evaluate):
    texts = dict.fromkeys("abc", "A tin roof.") | dict.fromkeys("wxyz", "A stone wall.")
    result = evaluate(
        "--json --model web --model bm25",
        docs=docs(**texts),
        queries="1\troof\n",
        qrels="1 0 c 1\n",
        links="".join(f"{source}\tc\n" for source in "wxyz"),
    )
    assert (models(result)["web"]["mrr"], models(result)["bm25"]["mrr"]) == (1, 1 / 3)


def test_run_files_give_the_same_figures_to_another_tool_and_the_plot_is_drawn(evaluate, tmp_path):
    result = evaluate(
        "--json --model vsm --model boolean --run out.run --plot curves.png",
        docs=docs(a="tin roof", b="tin roof", c="roof roof tiles", d="tin can"),
        queries="1\ttin roof\n2\troof\n",
        qrels="1 0 b 2\n1 0 d 1\n2 0 a 1\n",
    )
    for model, name in {"vsm": "out.run", "boolean": "out.boolean.run"}.items():
        qrels, run = ir_measures.read_trec_qrels("set/qrels.txt"), ir_measures.read_trec_run(name)
        assert ir_measures.AP.calc_aggregate(qrels, run) == models(result)[model]["map"] > 0
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_without_documents_the_live_index_is_judged_by_url(evaluate, connections):
    connections.index.ensure()
    html = {"content-type": "text/html"}
    visits = [
        Page("http://a.test/new", b"<title>Roofs</title>A tin roof is light.", html),
        Page("http://a.test/other", b"<title>Walls</title>A wall holds up the roof.", html),
        intake.Absence("http://a.test/old", 1.0, 301, "http://a.test/new"),
    ]
    intake.Intake(connections.rows, connections.pages, connections.queues.pages, Clock()).take(
        visits
    )
    Runtime(connections).drain()
    qrels = "1 0 HTTP://A.test/old#top 1\n1 0 http://a.test/unknown 1\n"
    web = models(evaluate("--json --model web", queries="1\troof\n", qrels=qrels))["web"]
    assert [web[name] for name in ("hits", "noise", "misses", "rejects", "mrr")] == [1, 1, 1, 0, 1]
    with pytest.raises(OtsingError, match=r"such as http://b\.test/, is in the index"):
        evaluate("", qrels="1 0 http://b.test/ 1\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--plot curves.doc", "end its name in .png"), ("--run no/out", "there is no folder no")],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_work(evaluate, flags, message):
    with pytest.raises(OtsingError, match=message):
        evaluate(flags)
