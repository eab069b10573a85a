"""One entry of the catalogue."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    url: str
    title: str = ""
    description: str = ""
    category: str = ""  # a path, such as Ehitus/Katused
