"""What every benchmark is given and gives back. A benchmark is a module with `run(bench)`."""

import sys
import urllib.request
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from otsing_local.opensearch import EmbeddedOpenSearch
from tests.benchmarks.command import Otsing


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    peer: str = ""  # what it is compared with, measured in the same run
    target: str = ""
    met: bool | None = None  # None: there is no target


@dataclass
class Bench:
    data_folder: Path | None
    sites: Path  # keeps downloads between runs
    out: Path
    quick: bool
    opensearch_url: str
    scratch: Path
    cleanup: ExitStack  # closed when the whole run ends
    _kept: dict = field(default_factory=dict)

    @property
    def data(self) -> Path:
        if not (self.data_folder and self.data_folder.is_dir()):
            raise FileNotFoundError("it needs the public test data; name its folder with --data")
        return self.data_folder

    def folder(self) -> Path:
        """A new, empty folder."""
        path = self.scratch / uuid.uuid4().hex[:8]
        path.mkdir()
        return path

    def prefix(self) -> str:
        """A new index prefix, whose indexes are deleted at the end."""
        prefix = f"bench{uuid.uuid4().hex[:8]}"
        request = urllib.request.Request(f"{self.opensearch_url}/{prefix}*", method="DELETE")
        self.cleanup.callback(lambda: urllib.request.urlopen(request).close())
        return prefix

    def otsing(self, settings: str = "") -> Otsing:
        """A new installation with these TOML settings."""
        return Otsing(self.folder(), self.opensearch_url, self.prefix(), settings)

    @contextmanager
    def on_a_new_server(self):
        """The same bench, with an OpenSearch of its own that has only just started."""
        server = EmbeddedOpenSearch(self.folder())
        with ExitStack() as cleanup:
            cleanup.callback(server.stop)
            yield replace(self, opensearch_url=server.start(), cleanup=cleanup)

    def once(self, make):
        """`make(bench)`, made only once however many benchmarks ask for it."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return self._kept[make]


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def table(rows: list[Row]) -> str:
    verdicts = {True: "yes", False: "**no**", None: ""}
    lines = [("What", "Otsing", "Compared with", "Target", "Met"), ("---",) * 5]
    lines += [(row.what, row.measured, row.peer, row.target, verdicts[row.met]) for row in rows]
    cells = ([" ".join(cell.replace("|", r"\|").split()) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
