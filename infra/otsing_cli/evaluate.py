"""`otsing eval`: how well the search answers queries whose right answers are known."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from otsing.evaluation import DEFAULT_DEPTH, MAX_DEPTH
from otsing.model.errors import OtsingError
from otsing.search.request import Model
from otsing_cli import options
from otsing_cli.terminal import say

if TYPE_CHECKING:
    from otsing.admin.evaluation import Stage

_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_FILE_OPTIONS = ("save", "since")
_FOLDER_OPTIONS = ("models", "language", "depth", "run", "plot")


def _language(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    code = re.fullmatch(r"([a-z]{2})([-_]\w+)?", value.lower())
    if not code:
        raise click.BadParameter("give a two-letter code, such as et, id, en or ru.")
    return code[1]


@click.command("eval")
@click.argument("source", metavar="FILE|DIR", type=click.Path(path_type=Path))
@click.option("--save", type=_OUTPUT, metavar="RUN", help="Keep FILE's results, for --since.")
@click.option(
    "--since",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="Name the queries of FILE that rose or fell since that saved run.",
)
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
@options.encoding_option
@options.installation_options
def evaluate(source: Path, encoding: str | None, as_json: bool, **flags: Any) -> None:
    """Judge the search by queries whose right answers are known.

    Each line of FILE is a query, a tab, and the URLs of which any one is right. It is judged by
    the list that a visitor gets.

    DIR is a test collection for the ranking models, with queries.tsv and qrels.txt. With a
    docs.jsonl, and perhaps a links.tsv, those documents are searched in a scratch index. Without
    it the live index is searched, by URL.
    """
    if not source.exists():
        raise OtsingError(
            f"There is no {source}; name a file of queries, or a collection's folder."
        )
    context = click.get_current_context()
    own = _FOLDER_OPTIONS if source.is_dir() else _FILE_OPTIONS
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is not ParameterSource.DEFAULT
        if is_given and option.name in flags and option.name not in own:
            other = "a file of queries" if source.is_dir() else "a collection's folder"
            raise OtsingError(f"{option.opts[0]} is for {other}; leave it out.")
    for path in filter(None, (flags["run"], flags["plot"], flags["save"])):
        if not path.parent.is_dir():
            raise OtsingError(f"Cannot write {path}: there is no folder {path.parent}. Make it.")
    judge = _judge_models if source.is_dir() else _judge_lists
    judge(source, encoding, as_json, **{name: flags[name] for name in own})


@contextmanager
def _progress() -> Iterator["Stage"]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        yield lambda name, size: partial(bars.advance, bars.add_task(name, total=size))


def _judge_lists(
    file: Path, encoding: str | None, as_json: bool, save: Path | None, since: Path | None
) -> None:
    from otsing.admin import right_pages
    from otsing.admin.files import whole_or_not_at_all
    from otsing.evaluation import places
    from otsing_cli import judged_report

    if save and save.exists() and save.samefile(file):
        raise OtsingError(f"--save would overwrite the queries in {file}; name another file.")
    earlier = places.read_run(since) if since else None
    with _progress() as stage:
        judged = right_pages.judge_file(
            options.installation(),
            file,
            encoding,
            lambda size: partial(stage("Searching", size), 1),
        )
    for notice in judged.notices:
        say(notice)
    if as_json:
        click.echo(json.dumps(judged_report.as_json(judged, earlier), indent=2))
    else:
        click.echo("\n".join(judged_report.lines(judged, earlier)))
    if save:
        with whole_or_not_at_all(save) as written:
            written.write(places.saved_run(judged.lists))
        say(f"The run is saved; compare a later one with --since {save}.")


def _judge_models(
    folder: Path,
    encoding: str | None,
    as_json: bool,
    models: tuple[str, ...],
    language: str | None,
    depth: int,
    run: Path | None,
    plot: Path | None,
) -> None:
    from otsing.admin.evaluation import evaluate as judge
    from otsing.evaluation import reports

    if plot and plot.suffix.lower() not in reports.PLOT_ENDINGS:
        raise OtsingError(f"Cannot draw {plot}; end its name in {', '.join(reports.PLOT_ENDINGS)}.")
    chosen = [Model(name) for name in dict.fromkeys(models or Model)]
    with _progress() as stage:
        evaluation = judge(
            options.installation(),
            folder,
            chosen,
            language=language,
            encoding=encoding,
            depth=depth,
            plot=bool(plot),
            say=say,
            stage=stage,
        )

    for notice in evaluation.notices:
        say(notice)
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
