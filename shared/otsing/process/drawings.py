"""A rendered page keeps what scripts drew only for as long as it may ask for all that they read.

The gate hides such a page as soon as a block or a login covers one of its sources. Here the drawing
is taken out of the stored page, which is then processed as a shell and so is rendered again.
"""

from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, replace
from hashlib import sha256

from otsing.frontier import hosts, scope
from otsing.model import urls
from otsing.model.document import Need, ParsedDocument
from otsing.model.gate import Gate
from otsing.model.messages import Backfill
from otsing.model.row import IndexKey, Row
from otsing.model.settings import Settings
from otsing.model.url_record import Cause
from otsing.process import extraction
from otsing.storage import Queue, blocks
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

BEHIND_A_LOGIN = "it is behind a login"


@dataclass(frozen=True)
class DrawnHost(Row):
    """A host that has had a rendered page."""

    kind = "drawn host"
    PARTITION = "drawn hosts"

    name: str

    def index_key(self) -> IndexKey:
        return IndexKey(self.PARTITION, self.name)


@dataclass(frozen=True)
class CheckedRules(Row):
    """The blocks, logins and exclusions that the drawings were last checked against."""

    kind = "checked rules"
    ID = "main"

    digest: str


def refusal(gate: Gate, settings: Settings, url: str, audience: str, source: str) -> str | None:
    """Why the page at `url`, stored for `audience`, must show nothing of `source`, if so."""
    if scope.is_excluded(settings.scope, source):
        return Cause.EXCLUDED
    if gate.blocks.covers(source):
        return Cause.BLOCKED
    narrows = gate.audience(url, audience, [source]) != gate.audience(url, audience)
    return BEHIND_A_LOGIN if narrows else None


def revise(
    rows: Rows,
    pages: PageStore,
    settings: Settings,
    documents: MutableMapping[str, ParsedDocument | None],
    outdated: Mapping[str, ParsedDocument],
) -> None:
    """Withdraw the drawings that are no longer allowed, and let changed shells keep the others.

    `outdated` has the stored documents that some of `documents` replace.
    """
    drawn = {id: each for id, each in documents.items() if each and _has_drawing(each)}
    earlier = {id: each for id, each in outdated.items() if each.drawn_from}
    if not drawn and not earlier:
        return
    # Listed before the gate is read, so that `start_check` finds them after any later change.
    names = {urls.host(each.url) for each in drawn.values()}
    rows.put_missing(DrawnHost, {name: DrawnHost(name) for name in names})
    gate = blocks.gate(rows, settings)
    for id, old in earlier.items():
        if (new := documents.get(id)) and _is_allowed(gate, settings, old):
            documents[id] = _meanwhile(new, old, settings)
    for id, document in drawn.items():
        if not _is_allowed(gate, settings, document) and (page := pages.get(id)):
            pages.put(replace(page, extracted=None, drawn_from=()))


def start_check(rows: Rows, tasks: Queue, settings: Settings) -> None:
    """After a change of the rules, have `revise` see every rendered page again."""
    if not rows.table.query(DrawnHost.PARTITION, limit=1):
        return
    blocked = extraction.digest_of_blocks(blocks.in_force(rows))
    rules = (blocked, settings.logins, settings.scope.exclude)
    checked = CheckedRules(sha256(repr(rules).encode()).hexdigest()[:16])
    if rows.get(CheckedRules, CheckedRules.ID) != checked:
        drawn = rows.walk(DrawnHost, DrawnHost.PARTITION)
        tasks.send([Backfill(host=host.name, reindex=True).message() for host in drawn])
        rows.put(CheckedRules.ID, checked)


def _has_drawing(document: ParsedDocument) -> bool:
    return bool(document.drawn_from) or extraction.has_unknown_sources(document)


def _is_allowed(gate: Gate, settings: Settings, document: ParsedDocument) -> bool:
    url, audience = document.url, document.audience
    sources = document.drawn_from or _guarded_nearby(gate, url)
    return not any(refusal(gate, settings, url, audience, each) for each in sources if each != url)


def _guarded_nearby(gate: Gate, url: str) -> list[str]:
    """What a drawing with no record of its sources may have read, and must not show."""
    guarded = [login.url for login in gate.logins] + gate.blocked_urls + gate.blocked_prefixes
    guarded += [f"https://{site}/" for site in gate.blocked_sites]
    domain = hosts.domain_of(urls.host(url))
    return [each for each in guarded if hosts.domain_of(urls.host(each)) == domain]


def _meanwhile(new: ParsedDocument, old: ParsedDocument, settings: Settings) -> ParsedDocument:
    """A shell that has changed keeps the text that it last had, until it is rendered again.

    Otherwise each deploy of an application, and each failure of the browser, would empty its pages.
    """
    waits = Need.RENDER in new.needs and extraction.need_of(new, settings.content)
    if not waits or new.rejection or old.audience != new.audience:
        return new
    return replace(
        new,
        content=old.content,
        links=tuple(dict.fromkeys((*old.links, *new.links))),
        directives=new.directives | old.directives,
        drawn_from=old.drawn_from,
    )
