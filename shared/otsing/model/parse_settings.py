"""The settings that a page's document depends on. When they change, pages are parsed again."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from otsing.model.settings import FieldType, Settings


class FieldDefinition(NamedTuple):
    name: str
    sources: tuple[str, ...]  # each is meta:NAME, jsonld:PATH or css:SELECTOR
    type: FieldType = "keyword"


@dataclass(frozen=True)
class ParseSettings:
    ignore: tuple[str, ...] = ()  # CSS selectors of text that is not searched
    fields: tuple[FieldDefinition, ...] = ()

    @classmethod
    def of(cls, settings: Settings) -> "ParseSettings":
        fields = (FieldDefinition(name, x.sources, x.type) for name, x in settings.fields.items())
        return cls(settings.content.ignore, tuple(fields))

    @cached_property
    def digest(self) -> str:
        """Empty for the defaults. The order of selectors and of fields makes no difference."""
        if not (self.ignore or self.fields):
            return ""
        values = sorted(self.ignore), sorted(map(tuple, self.fields))
        return hashlib.sha256(repr(values).encode()).hexdigest()[:8]


DEFAULTS = ParseSettings()
