"""Changes to the list of entries, as pure functions."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

from otsing.catalogue.cells import BadRow, entry_from, spelt_alike
from otsing.model.catalogue import Entry
from otsing.model.errors import OtsingError


@dataclass(frozen=True)
class CatalogueChanges:
    added: tuple[Entry, ...]
    removed: tuple[Entry, ...]
    changed: tuple[tuple[Entry, Entry], ...]  # as it was, and as it becomes
    unchanged: int

    @property
    def urls(self) -> set[str]:
        return {x.url for x in (*self.added, *self.removed, *(new for _, new in self.changed))}


def compare(old: Sequence[Entry], new: Sequence[Entry]) -> CatalogueChanges:
    before, after = ({entry.url: entry for entry in side} for side in (old, new))
    kept = [(before[url], entry) for url, entry in after.items() if url in before]
    changed = tuple((was, now) for was, now in kept if was != now)
    return CatalogueChanges(
        added=tuple(entry for entry in new if entry.url not in before),
        removed=tuple(entry for entry in old if entry.url not in after),
        changed=changed,
        unchanged=len(kept) - len(changed),
    )


def tidied(typed: Entry) -> Entry:
    """An entry as typed in a form, held to the same rules as a row of a file."""
    try:
        return entry_from(*(cell.strip() for cell in astuple(typed)))
    except BadRow as fault:
        raise OtsingError(f"The entry cannot be saved: {fault}.") from None


def merged(shown: Entry, typed: Entry, now: Entry) -> tuple[Entry, list[str]]:
    """`now` with what was altered from `shown` to `typed`, and the fields that both had altered."""
    altered = {name: value for name, value in vars(typed).items() if value != getattr(shown, name)}
    lost = [x for x, value in altered.items() if getattr(now, x) not in (getattr(shown, x), value)]
    return replace(now, **altered), lost


def with_entry(entries: Sequence[Entry], entry: Entry, replacing: str | None) -> list[Entry]:
    """Adds an entry, or puts it in the place of the one whose URL is `replacing`."""
    known = [each.url for each in entries]
    if replacing and replacing not in known:
        raise OtsingError(f"{replacing} has no entry any more; add it anew.")
    if entry.url != replacing and entry.url in known:
        raise OtsingError(f"{entry.url} has an entry already; edit that one.")
    others = [each for each in entries if each.url != replacing]
    *others, entry = spelt_alike([*others, entry])  # the others' spelling of its category wins
    others.insert(known.index(replacing) if replacing else len(others), entry)
    return others


def with_category_renamed(entries: Sequence[Entry], old: str, new: str) -> list[Entry]:
    """Its subcategories move with it. If `new` exists, the two are merged."""
    depth = len(_levels(old))
    moved = {
        each.url: tidied(replace(each, category="/".join([new, *each.category.split("/")[depth:]])))
        for each in _within(entries, old)
    }
    staying = [each for each in entries if each.url not in moved]
    respelt = {each.url: each for each in spelt_alike([*staying, *moved.values()])}
    return [respelt[each.url] for each in entries]


def without_category(entries: Sequence[Entry], path: str) -> list[Entry]:
    """Without the entries in it or below it."""
    gone = set(_within(entries, path))
    return [each for each in entries if each not in gone]


def _within(entries: Sequence[Entry], path: str) -> list[Entry]:
    levels = _levels(path)
    found = [each for each in entries if _levels(each.category)[: len(levels)] == levels]
    if not (levels and found):
        raise OtsingError(f"The catalogue has no category {path!r}.")
    return found


def _levels(path: str) -> list[str]:
    return [level for part in path.casefold().split("/") if (level := part.strip())]
