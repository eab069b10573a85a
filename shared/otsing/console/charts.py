"""The geometry of the charts, which templates/chart.html draws as SVG in a box of 100 by 100."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

_BAR_SHARE = 0.7  # of the width that a bar has to itself


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Chart:
    title: str
    heading: str  # of the labels' column, in the table of its figures
    labels: Sequence[str]  # one for each point
    series: Mapping[str, Sequence[int]]
    times: Sequence[float] | None = None  # of the points, for lines; None draws bars

    @property
    def top(self) -> int:
        """The least round number that holds every value, and whose half is round too."""
        most = max((value for values in self.series.values() for value in values), default=0)
        steps = (step * 10**power for power in count() for step in (2, 4, 6, 8, 10))
        top: int = next(step for step in steps if step >= most)
        return top

    def points(self, name: str) -> str:
        """For a <polyline>. A single sample is drawn level, across the whole width."""
        times, values, top = self.times or [0], self.series[name], self.top
        span = times[-1] - times[0]
        across = [100 * (at - times[0]) / span for at in times] if span else [0, 100]
        heights = values if span else [values[-1]] * 2
        return " ".join(
            f"{x:.2f},{100 - 100 * value / top:.2f}"
            for x, value in zip(across, heights, strict=True)
        )

    def bars(self, name: str) -> Iterator[Bar]:
        """A later series is a part of the first, and is drawn over it."""
        room, top = 100 / len(self.labels), self.top
        for at, value in enumerate(self.series[name]):
            x, height = (at + (1 - _BAR_SHARE) / 2) * room, 100 * value / top
            yield Bar(*(round(each, 2) for each in (x, 100 - height, room * _BAR_SHARE, height)))
