"""One entry of the catalogue, and how many there may be."""

from dataclasses import dataclass

MAX_ENTRIES = 100_000
MAX_CATEGORIES = 20_000
MAX_IN_CATEGORY = 10_000  # as deep as OpenSearch turns pages


@dataclass(frozen=True)
class Entry:
    url: str
    title: str = ""
    description: str = ""
    category: str = ""  # a path, such as Ehitus/Katused
