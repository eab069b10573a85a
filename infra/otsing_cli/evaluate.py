"""`otsing eval`: how well each ranking model answers queries whose right answers are known."""

import json
import re
from functools import partial
from pathlib import Path

import click

from otsing.evaluation import DEFAULT_DEPTH, MAX_DEPTH
from otsing.model.errors import OtsingError
from otsing.search.request import Model
from otsing_cli import options

_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def _language(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    code = re.fullmatch(r"([a-z]{2})([-_]\w+)?", value.lower())
    if not code:
        raise click.BadParameter("give a two-letter code, such as et, id, en or ru.")
    return code[1]


@click.command("eval")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--model",
    "models",
    type=click.Choice([model.value for model in Model], case_sensitive=False),
    multiple=True,
    help="A model to judge; may be repeated. All by default.",
)
@click.option(
    "--language",
    metavar="CODE",
    callback=_language,
    help="Take every document to be in this language. By default each one's is detected.",
)
@click.option(
    "--depth",
    type=click.IntRange(1, MAX_DEPTH),
    default=DEFAULT_DEPTH,
    show_default=True,
    help="How many results of each query count as found.",
)
@click.option("--run", type=_OUTPUT, help="Write TREC run files: this, and one a further model.")
@click.option("--plot", type=_OUTPUT, help="Draw precision-recall curves: .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@options.installation_options
def evaluate(
    folder: Path,
    models: tuple[str, ...],
    language: str | None,
    depth: int,
    run: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Judge the ranking models on the test collection in DIR.

    DIR holds queries.tsv and qrels.txt. With a docs.jsonl, and perhaps a links.tsv, those
    documents are searched in a scratch index. Without it the live index is judged, by URL.
    """
    from rich.console import Console
    from rich.progress import Progress

    from otsing.admin.evaluation import evaluate as judge
    from otsing.evaluation import reports
    from otsing_cli.terminal import plain, say

    for path in filter(None, (run, plot)):
        if not path.parent.is_dir():
            raise OtsingError(f"Cannot write {path}: there is no folder {path.parent}. Make it.")
    if plot and plot.suffix.lower() not in reports.PLOT_ENDINGS:
        raise OtsingError(f"Cannot draw {plot}; end its name in {', '.join(reports.PLOT_ENDINGS)}.")
    chosen = [Model(name) for name in dict.fromkeys(models or Model)]
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        evaluation = judge(
            options.installation(),
            folder,
            chosen,
            language=language,
            depth=depth,
            plot=bool(plot),
            say=say,
            stage=lambda name, size: partial(bars.advance, bars.add_task(name, total=size)),
        )

    for notice in evaluation.notices:
        say(plain(notice))
    if as_json:
        click.echo(json.dumps(reports.as_json(evaluation), indent=2))
    else:
        click.echo(f"{reports.heading(evaluation)}\n\n{reports.table(evaluation.measures)}")
    if run:
        for model, path in reports.write_runs(evaluation.runs, run).items():
            say(f"The run of {model} is in {path}.")
    if plot:
        reports.plot(evaluation.measures, plot, folder.resolve().name)
        say(f"The plot is in {plot}.")
