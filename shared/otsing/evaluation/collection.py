"""A test collection: a folder of documents, queries, judgements and links."""

import re
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from otsing.evaluation.docs import Doc, read_docs
from otsing.evaluation.tables import Line, TextTable, fault, read_table
from otsing.model import urls
from otsing.model.errors import OtsingError

MAX_GRADE = 1000

_QUERY_ID = ("queryid", "qid", "topicid", "id", "number", "num", "nr", "no")
_DOC_ID = ("docid", "documentid", "corpusid", "docno", "document", "doc", "url")
_QUERY_COLUMNS = {"id": _QUERY_ID, "text": ("query", "text", "querytext", "question", "title")}
_QRELS_COLUMNS = {
    "query": (*_QUERY_ID, "query", "topic"),
    "doc": _DOC_ID,
    "grade": ("relevance", "rel", "grade", "score", "label", "judgement", "judgment"),
}
_LINK_COLUMNS = {
    "source": ("source", "sourceid", "src", "from", "citing"),
    "target": ("target", "targetid", "dst", "to", "cited"),
    "text": ("anchor", "anchortext", "text"),
}
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,9})(?:[.,]0*)?")

Qrels = dict[str, dict[str, int]]  # each query's documents and their grades; above 0 is relevant


class DocLink(NamedTuple):
    source: str
    target: str
    text: str


@dataclass(frozen=True)
class Collection:
    queries: dict[str, str]  # only those that have judgements
    qrels: Qrels
    docs: list[Doc] | None = None  # None: the judgements name URLs of a live index
    links: tuple[DocLink, ...] = ()
    notices: tuple[str, ...] = ()  # what was left out, and why


def read(folder: Path, encoding: str | None = None) -> Collection:
    if not folder.is_dir():
        raise OtsingError(f"{folder} is not a folder; name one with queries.tsv and qrels.txt.")
    files = {path.name.lower(): path for path in folder.iterdir()}
    for needed in ("queries.tsv", "qrels.txt"):
        if needed not in files:
            raise OtsingError(f"{folder} has no {needed}; add it, or name another folder.")
    queries = _queries(read_table(files["queries.tsv"], _QUERY_COLUMNS, encoding))
    docs = read_docs(files["docs.jsonl"], encoding) if "docs.jsonl" in files else None
    judgements = read_table(files["qrels.txt"], _QRELS_COLUMNS, encoding)
    qrels = _qrels(judgements, str if docs else urls.normalise)
    judged = {id: text for id, text in queries.items() if id in qrels}
    if not judged:
        raise OtsingError(
            f"{files['queries.tsv']} has the ids {some([*queries])}, but qrels.txt has"
            f" {some([*qrels])}; give them the same."
        )
    left_out = {
        "queries that qrels.txt does not judge": [id for id in queries if id not in qrels],
        "judged queries that are not in queries.tsv": [id for id in qrels if id not in queries],
    }
    links: list[DocLink] = []
    if docs and "links.tsv" in files:
        table = read_table(files["links.tsv"], _LINK_COLUMNS, encoding)
        links, strays = _links(table, {doc.id for doc in docs})
        left_out["lines of links.tsv that name an unknown document"] = strays
    notices = tuple(f"Left out {what}: {some(ids)}." for what, ids in left_out.items() if ids)
    return Collection(judged, {id: qrels[id] for id in judged}, docs, tuple(links), notices)


def some(names: list[str]) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _queries(table: TextTable) -> dict[str, str]:
    queries: dict[str, str] = {}
    for line in table.lines:
        id, text = _query(table, line)
        if not text or len(id.split()) != 1:
            raise fault(table.path, line.number, "expected a query's id, a tab and its text")
        if queries.setdefault(id, text) != text:
            raise fault(table.path, line.number, f"the id {id} is taken; give each query its own")
    if not queries:
        raise OtsingError(f"{table.path} has no queries; give each a line.")
    return queries


def _query(table: TextTable, line: Line) -> tuple[str, str]:
    at = table.header.get("text", 1)
    if table.header and (table.separator == "\t" or at < table.width - 1):
        return table.cell(line, "id"), table.cell(line, "text")
    if table.separator == "\t" and len(line.cells) > 2:
        raise fault(table.path, line.number, "too many columns; head two of them id and query")
    if len(line.cells) == 1 and (spaced := re.fullmatch(r"(\S*\d)\s+(.+)", line.cells[0])):
        return spaced[1], spaced[2]  # an editor has turned the tab into spaces
    # The separator may also stand in the text.
    between = f"{table.separator.strip()} "
    text = between.join(filter(None, line.cells[at:]))
    return table.cell(line, "id") if table.header else line.cells[0], text


def _qrels(table: TextTable, name_of: Callable[[str], str | None]) -> Qrels:
    rows = [(line.number, _judgement(table, line)) for line in table.lines]
    # TREC's four columns, or three without the unused second; a line that differs lost a cell.
    widths = Counter(len(cells) for _, cells in rows)
    width = 3 if widths[3] > widths[4] else 4
    qrels: Qrels = {}
    for number, cells in rows:
        if len(cells) != width or not all(cells):
            unused = "0, " * (width == 4)
            raise fault(
                table.path, number, f"expected a query's id, {unused}a document and a grade"
            )
        query, doc, grade = cells[0], name_of(cells[-2]), _WHOLE_NUMBER.fullmatch(cells[-1])
        if not grade or abs(int(grade[1])) > MAX_GRADE:
            problem = f"the grade {cells[-1]:.40} is not a whole number up to {MAX_GRADE}"
            raise fault(table.path, number, problem)
        if doc is None:
            problem = f"{cells[-2]:.80} is not a URL; give whole URLs, or add a docs.jsonl"
            raise fault(table.path, number, problem)
        if qrels.setdefault(query, {}).setdefault(doc, int(grade[1])) != int(grade[1]):
            raise fault(table.path, number, f"{doc} has two grades for query {query}; keep one")
    if not any(grade > 0 for grades in qrels.values() for grade in grades.values()):
        raise OtsingError(f"{table.path} calls no document relevant; give some a grade above 0.")
    return qrels


def _judgement(table: TextTable, line: Line) -> list[str]:
    if table.header:
        return [table.cell(line, column) for column in _QRELS_COLUMNS]
    # trec_eval takes tabs and spaces alike, and files mix them.
    return line.cells if len(line.cells) > 3 else " ".join(line.cells).split()


def _links(table: TextTable, ids: Container[str]) -> tuple[list[DocLink], list[str]]:
    links, strays = [], []
    for line in table.lines:
        if table.header:
            link = DocLink(*(table.cell(line, column) for column in _LINK_COLUMNS))
        else:
            link = DocLink(line.cells[0], "".join(line.cells[1:2]), "")
        if not link.source or not link.target:
            raise fault(table.path, line.number, "expected two documents' ids, parted by a tab")
        if link.source in ids and link.target in ids:
            links.append(link)
        else:
            strays.append(str(line.number))
    return links, strays
