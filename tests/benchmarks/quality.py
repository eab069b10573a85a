"""Result quality: the four models beside stock OpenSearch, and what each signal of `web` adds.

The full tables go to quality.md in the output folder.
"""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

import ir_measures

from otsing.analysis.query import query_words
from otsing.evaluation import collection, scratch
from otsing.evaluation.measures import untied
from otsing.index import bulk, fields
from otsing.index.connection import Connection
from otsing.index.view import IndexView
from otsing.model.page import Page
from otsing.parse.registry import parse as parse_page
from otsing.search.criteria import Criteria
from otsing.search.hits import hits_in, in_order, reading
from otsing.search.limits import BadQuery
from otsing.search.ranking import web
from otsing.search.ranking.placing import Placing
from otsing.search.ranking.query import RankedQuery, ranked_query
from otsing.search.ranking.scoring import Addend, Signal
from otsing.search.request import Match, Model
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from tests.benchmarks import manuals, word_forms
from tests.benchmarks.frame import Row, say
from tests.search.corpus import snapshot_of

MANUAL = "PostgreSQL manual"
# The stock analyzer for each, and the target for `web`.
COLLECTIONS = {
    MANUAL: ("english", 0.78),
    "lohelp-et": ("estonian", 0.66),
    "lohelp-ru": ("russian", 0.67),
    "tydiqa-id": ("indonesian", 0.75),
    "cranfield": ("english", 0.40),
    "cacm": ("english", 0.55),
}
_RERANKED = 50  # results that are put in order again without a signal
_UNJUDGED = (Signal.WORDS, Signal.PASSAGE, Signal.COMPLETIONS)
_SIGNALS = [*(each for each in web.WEIGHTS if each not in _UNJUDGED), Signal.STANDING]


@dataclass(frozen=True)
class Task:
    view: IndexView
    texts: dict[str, str]  # for the stock index, by URL
    queries: dict[str, str]
    trees: dict[str, tree.Node]  # a query that is refused has none, and finds nothing
    qrels: dict[str, dict[str, int]]
    match: Match
    measure: ir_measures.Measure

    def judge(self, run) -> float:
        scores = {query: dict(untied(ranking[:10])) for query, ranking in run.items() if ranking}
        each = ir_measures.iter_calc([self.measure], self.qrels, scores)
        return sum(found.value for found in each) / len(self.qrels)


def run(bench) -> list[Row]:
    rows, models, signals = [], {}, {}
    for name in ["cacm"] if bench.quick else COLLECTIONS:
        say(f"Judging {name}.")
        analyzer, target = COLLECTIONS[name]
        task = _manual(bench) if name == MANUAL else _collection(bench, name)
        figures = {"stock": task.judge(_stock(bench, task, analyzer))}
        figures |= {model: task.judge(_otsing(task, model)) for model in Model}
        models[name] = {what: f"{figure:.3f}" for what, figure in figures.items()}
        signals[name] = {what: f"{gain:+.3f}" for what, gain in _gains(task).items()}
        shown, met = models[name], figures[Model.WEB] >= target
        what = f"{name}, {task.measure}"
        rows.append(Row(what, shown[Model.WEB], f"stock {shown['stock']}", f"{target:.2f}", met))
    (bench.out / "quality.md").write_text(f"{_table(models)}\n\n{_table(signals)}\n")
    return rows + word_forms.rows(bench)


def _collection(bench, name) -> Task:
    read = collection.read(bench.data / "ir" / name)
    index = scratch.scratch_index(read, bench.opensearch_url, bench.prefix())
    url = {doc.id: doc.url for doc in read.docs}
    return Task(
        snapshot_of(bench.cleanup.enter_context(index)).view(),
        {doc.url: f"{doc.title}\n{doc.text}" for doc in read.docs},
        read.queries,
        {id: tree.all_of(*map(tree.Word, query_words(text))) for id, text in read.queries.items()},
        {id: {url.get(doc, doc): each[doc] for doc in each} for id, each in read.qrels.items()},
        Match.ANY,
        ir_measures.nDCG @ 10,
    )


def _manual(bench) -> Task:
    """The manual's own index as the queries, typed into the search box."""
    root = manuals.root(bench, "postgresql")
    with manuals.serving(bench, [root], hidden=["/bookindex.html"]) as served:
        crawled = manuals.crawl(bench, served)
    (front,) = served.urls
    texts, queries, trees, qrels = {}, {}, {}, {}
    for path in set(root.glob("*.html")) - {root / "bookindex.html"}:
        page = Page(front + path.name, path.read_bytes(), {"content-type": "text/html"})
        texts[page.url] = parse_page(page).text
    lines = (bench.data / "known-item" / "postgresql.tsv").read_text().splitlines()
    for number, line in enumerate(lines):
        id, (text, pages) = str(number), line.split("\t")
        queries[id], qrels[id] = text, {front + page: 1 for page in pages.split()}
        with suppress(BadQuery):
            trees[id] = parse(text)
    view = snapshot_of(crawled.otsing.connections().index).view()
    return Task(view, texts, queries, trees, qrels, Match.ALL, ir_measures.RR @ 10)


def _stock(bench, task, analyzer):
    """The language's analyzer and BM25, with title and text in one field."""
    connection, name = Connection(bench.opensearch_url), bench.prefix()
    text = {"type": "text", "analyzer": analyzer}
    connection.call("PUT", name, {"mappings": {"properties": {"text": text}}})
    sources = ((url, json.dumps({"text": text}).encode()) for url, text in task.texts.items())
    bulk.send(connection, (bulk.action(name, source, _id=url) for url, source in sources))
    connection.call("POST", f"{name}/_refresh")
    operator = "and" if task.match is Match.ALL else "or"
    found = {}
    for id, text in task.queries.items():
        query = {"match": {"text": {"query": text, "operator": operator}}}
        answer = connection.call("GET", f"{name}/_search", {"query": query, "_source": False})
        found[id] = [(hit["_id"], hit["_score"]) for hit in answer["hits"]["hits"]]
    return found


def _otsing(task, model):
    match = Match.ALL if model is Model.BOOLEAN else task.match
    found = {}
    for id, node in task.trees.items():
        hits = _best(task, _query(task, node, match, model), 10)
        found[id] = [(hit.url, hit.score) for hit in hits]
    return found


def _query(task, node, match, model) -> RankedQuery:
    """A textbook model is judged by its own scores of every page."""
    criteria = Criteria.of(node, match, task.view.analyzer())
    query = ranked_query(Placing(criteria, task.view.traits), model)
    return query if model is Model.WEB else replace(query, first_phase=None)


def _best(task, query, size):
    body = query.body() | reading(displays=False) | {"size": size}
    return in_order(hits_in(task.view.search(body)))


def _gains(task) -> dict[str, float]:
    """What the measure loses when one signal is taken out of the scores."""
    hits = {id: _parts(task, node) for id, node in task.trees.items()}

    def without(signal):
        def score(parts, standing):
            total = sum(part for name, part in parts.items() if name != signal)
            return total if signal is Signal.STANDING else total * standing

        scores = {id: [(url, score(*hit)) for url, *hit in each] for id, each in hits.items()}
        return task.judge({id: sorted(scores[id], key=lambda hit: -hit[1]) for id in scores})

    whole = without(None)
    return {signal: whole - without(signal) for signal in _SIGNALS}


def _parts(task, node):
    """The best pages, each with the score of every signal and its factor for its standing."""
    query = _query(task, node, task.match, Model.WEB)
    clauses = defaultdict(list)
    for addend in query.scoring.addends:
        clauses[addend.signal].append(addend.clause)
    named = [
        Addend(signal, "", {"bool": {"should": each, "_name": signal}})
        for signal, each in clauses.items()
    ]
    scored = replace(query.scoring, addends=named).of(query.criteria.clause)
    body = {"query": scored, "size": _RERANKED, "_source": False, "sort": ["_score", fields.URL]}
    found = []
    for hit in task.view.search_with_scores_by_name(task.view.pages, body)["hits"]["hits"]:
        (score, url), parts = hit["sort"], hit.get("matched_queries", {})
        found.append((url, parts, score / (sum(parts.values()) or 1)))
    return found


def _table(columns) -> str:
    names = next(iter(columns.values()))
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [[name, *(column[name] for column in columns.values())] for name in names]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
