"""anydoc's tree of blocks, as lines of plain text."""

import re
from collections.abc import Iterable, Iterator

from anydoc import Block, Document, Inline, Table

from otsing.parse.limits import MAX_LINKS, MAX_TEXT
from otsing.parse.office.mending import with_raised_numbers

_NOT_LETTERS = re.compile(r"[\W_]+")


class Flattened:
    def __init__(self, document: Document) -> None:
        self.lines: list[str] = []
        self.headings: list[str] = []
        self.links: list[tuple[str, str]] = []
        self._paragraphs: set[str] = set()
        room = MAX_TEXT
        notes = (block for note in document.notes for block in note.blocks)
        for line in filter(str.strip, self._lines([*document.blocks, *notes])):
            self.lines.append(line[:room])
            if (room := room - len(line)) <= 0:
                break

    def note_if_new(self, paragraph: str) -> bool:
        """Whether it has letters, and no paragraph so far has had the same."""
        letters = _NOT_LETTERS.sub("", paragraph)
        is_new = bool(letters) and letters not in self._paragraphs
        self._paragraphs.add(letters)
        return is_new

    def _lines(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            if (content := block.content) is not None:
                text = self._text(content).strip()
                self.note_if_new(text)
                if text and block.kind == "heading":
                    self.headings.append(text)
                yield text
            elif table := block.table:
                yield from self._rows(table)
            elif listed := block.list:
                for item in listed.items:
                    yield from self._lines(item.blocks)
            else:
                yield block.text or ""
                yield from self._lines(block.blocks or ())

    def _rows(self, table: Table) -> Iterator[str]:
        for row in table.grid:
            cells = (self._lines(cell.blocks) for slot in row if (cell := slot.cell))
            if table.kind == "layout":
                yield from (line for cell in cells for line in cell)
            else:
                yield "\t".join(" ".join(filter(None, cell)) for cell in cells).strip()

    def _text(self, inlines: Iterable[Inline]) -> str:
        return with_raised_numbers("".join(map(self._piece, inlines)))

    def _piece(self, inline: Inline) -> str:
        if inline.kind == "link":
            text, target = self._text(inline.content or ()), inline.target
            if target and target.kind != "anchor" and len(self.links) <= MAX_LINKS:
                self.links.append((target.value, text))
            return text
        if inline.kind == "text":
            return inline.text or ""
        return {"anchor": "", "line_break": "\n", "math": f" {inline.text} "}.get(inline.kind, " ")
