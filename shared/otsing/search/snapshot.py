"""All that a search reads beside its matches, as it was at one moment."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from otsing.index import state
from otsing.index.reader import IndexReader
from otsing.index.state import IndexState
from otsing.index.view import IndexView
from otsing.model.clock import DAY
from otsing.model.gate import Gate
from otsing.model.settings import PUBLIC, Settings

_LAST_STATES: WeakKeyDictionary[IndexReader, IndexState] = WeakKeyDictionary()


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    today: float  # when the day began, in seconds; pages' ages are counted to it
    generation: Hashable  # the same for two snapshots only if they give the same answers
    _reader: IndexReader
    _state: IndexState
    _views: dict[frozenset[str], IndexView] = field(default_factory=dict)

    @classmethod
    def take(cls, index: IndexReader, settings: Settings, gate: Gate) -> "Snapshot":
        """It costs one small request to OpenSearch while the index and the gate are unchanged."""
        known = _LAST_STATES[index] = state.current(index, gate, _LAST_STATES.get(index))
        today = time.time() // DAY * DAY
        generation = (known.serial, today, hash(settings.model_dump_json()))
        return cls(settings, today, generation, index, known)

    @property
    def gate(self) -> Gate:
        return self._state.gate

    def view(self, audiences: frozenset[str] = frozenset()) -> IndexView:
        """The index as a visitor in these private audiences sees it."""
        if audiences not in self._views:
            self._views[audiences] = IndexView(self._reader, self._state, audiences - {PUBLIC})
        return self._views[audiences]
