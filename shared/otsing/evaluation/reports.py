"""An evaluation as a table, as JSON, as TREC run files and as a plot."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from otsing import extras
from otsing.evaluation.judging import Evaluation
from otsing.evaluation.measures import RECALL_LEVELS, Measures, Run, untied

PLOT_ENDINGS = (".png", ".svg", ".pdf")
_COLUMNS = {
    "hits": ("Hits", ","),
    "noise": ("Noise", ","),
    "misses": ("Misses", ","),
    "rejects": ("Rejects", ","),
    "precision": ("Precision", ".1%"),
    "recall": ("Recall", ".1%"),
    "f1": ("F1", ".3f"),
    "map": ("MAP", ".3f"),
    "mrr": ("MRR", ".3f"),
    "ndcg_at_10": ("nDCG@10", ".3f"),
}


def heading(evaluation: Evaluation) -> str:
    return (
        f"Documents: {evaluation.documents:,}. Queries: {evaluation.queries:,}. "
        f"Results counted for each: up to {evaluation.depth:,}."
    )


def table(measures: Mapping[str, Measures]) -> str:
    rows = [["Model", *(heading for heading, _ in _COLUMNS.values())]]
    for model, values in measures.items():
        cells = (format(getattr(values, name), style) for name, (_, style) in _COLUMNS.items())
        rows.append([model, *cells])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([model.ljust(first), *map(str.rjust, cells, widths)]) for model, *cells in rows
    )


def as_json(evaluation: Evaluation) -> dict[str, object]:
    return {
        "documents": evaluation.documents,
        "queries": evaluation.queries,
        "depth": evaluation.depth,
        "notices": evaluation.notices,
        "models": {model: asdict(values) for model, values in evaluation.measures.items()},
    }


def write_runs(runs: Mapping[str, Run], path: Path) -> dict[str, Path]:
    """A run file holds one run, so `path` gets the first and the others go beside it."""
    paths = {model: path.with_stem(f"{path.stem}.{model}") for model in runs}
    paths[next(iter(runs))] = path
    for model, run in runs.items():
        with paths[model].open("w", encoding="utf-8") as file:
            file.writelines(_trec_lines(model, run))
    return paths


def plot(measures: Mapping[str, Measures], path: Path, title: str) -> None:
    extras.ensure(extras.PLOTS)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.5), dpi=150, layout="constrained")
    axes = figure.add_subplot(xlabel="Recall", ylabel="Interpolated precision")
    for (model, values), marker in zip(measures.items(), "os^x", strict=False):
        axes.plot(RECALL_LEVELS, values.curve, label=model, marker=marker, clip_on=False)
    axes.set_title(title, parse_math=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def _trec_lines(model: str, run: Run) -> Iterator[str]:
    for query, ranking in run.items():
        for rank, (doc, score) in enumerate(untied(ranking), 1):
            word = re.sub(r"\s", lambda space: quote(space[0]), doc)
            yield f"{query} Q0 {word} {rank} {score:.8f} {model}\n"
