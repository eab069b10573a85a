"""What link analysis knows of a page, kept under the page's id."""

from dataclasses import dataclass

from otsing.model.row import Row


@dataclass(frozen=True)
class Anchor:
    """One distinct text of the links to a page."""

    text: str
    sites: int = 0  # other sites that use it, each once, in coarse steps
    inside: int = 0  # links within the same site that use it, in coarse steps


@dataclass(frozen=True)
class Signals(Row):
    kind = "signals"

    rank: int = 0  # PageRank in coarse steps; 0 is a page that nothing links to
    sites: int = 0  # other sites that link here, in coarse steps
    anchors: tuple[Anchor, ...] = ()  # the weightiest first
