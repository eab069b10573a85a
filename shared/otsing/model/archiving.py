"""What may be shown of a stored page. The index and the cached copies both go by this."""

from dataclasses import replace

from otsing.model.document import ParsedDocument
from otsing.model.url_record import UrlRecord


def as_shown(parsed: ParsedDocument, record: UrlRecord | None, robot_name: str) -> ParsedDocument:
    """A noarchive to the name that the page was fetched under holds until the next visit."""
    shown = parsed.for_robot(robot_name)
    if record and (
        record.copy_withheld or "noarchive" in parsed.directives.addressed_to(record.visited_as)
    ):
        return replace(shown, content=replace(shown.content, noarchive=True))
    return shown
