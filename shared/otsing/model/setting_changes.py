"""Differences between settings, and how those of two editors are merged."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from otsing.model.settings import Settings, validate

_ABSENT: Any = object()


@dataclass(frozen=True)
class SettingChange:
    name: str  # as in the manual: crawl.delay, connect_to
    old: Any  # both are as in JSON
    new: Any

    def reversed(self) -> "SettingChange":
        return SettingChange(self.name, self.new, self.old)


def by_name(settings: Settings) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in settings.model_dump(mode="json").items():
        if isinstance(getattr(settings, name), BaseModel):
            values |= {f"{name}.{key}": each for key, each in value.items()}
        else:
            values[name] = value
    return values


def with_values(settings: Settings, values: Mapping[str, object], source: str) -> Settings:
    """`source` begins the message if the result is not valid."""
    nested = settings.model_dump(mode="json")
    for name, value in values.items():
        section, _, key = name.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[key] = value
    return validate(nested, source)


def between(old: Settings, new: Settings) -> list[SettingChange]:
    before, after = by_name(old), by_name(new)
    # By repr, since the order of connect_to's keys matters.
    changed = (name for name in after if repr(before[name]) != repr(after[name]))
    return [SettingChange(name, before[name], after[name]) for name in changed]


def applied(settings: Settings, changes: Iterable[SettingChange], source: str) -> Settings:
    """The settings with changes that may have been made to another version of them."""
    now = by_name(settings)
    values = {each.name: _merged(each.old, each.new, now[each.name]) for each in changes}
    return with_values(settings, values, source)


def overwritten(settings: Settings, changes: Iterable[SettingChange]) -> list[SettingChange]:
    """Where `applied` would drop another editor's value: from that value to the one it gets."""
    now = by_name(settings)
    return [
        SettingChange(each.name, now[each.name], _merged(each.old, each.new, now[each.name]))
        for each in changes
        if _conflicts(each.old, each.new, now[each.name])
    ]


def _conflicts(old: Any, new: Any, now: Any) -> bool:
    if now in (old, new) or new == old or (isinstance(new, list) and isinstance(now, list)):
        return False
    if isinstance(new, dict) and isinstance(now, dict):
        return any(
            _conflicts(*(table.get(key, _ABSENT) for table in (old, new, now))) for key in now
        )
    return True


def _merged(old: Any, new: Any, now: Any) -> Any:
    """Where both editors have changed a list or a table, each one's items are kept."""
    if now == old:
        return new
    if new == old:
        return now
    if isinstance(new, list) and isinstance(now, list):
        old = [] if old is _ABSENT else old
        kept = [item for item in new if item in now or item not in old]
        return kept + [item for item in now if item not in old and item not in new]
    if isinstance(new, dict) and isinstance(now, dict):
        values = {
            key: _merged(*(table.get(key, _ABSENT) for table in (old, new, now)))
            for key in new | now
        }
        return {key: value for key, value in values.items() if value is not _ABSENT}
    return new
