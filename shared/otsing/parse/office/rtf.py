"""Rich Text Format."""

import re
from collections.abc import Iterator

import anydoc

from otsing.parse.office.blocks import Flattened
from otsing.parse.office.mending import RAISED

_BRACE = re.compile(rb"\\.|([{}])", re.DOTALL)
_LEFT_OUT = re.compile(rb"\{(?:\\\*)?\\(?:(?:header|footer)[lrf]?|annotation|shptxt)(?![a-z])")
_CODE_PAGE = re.compile(rb"\\ansicpg\d+|\\deff\d+")
_TIME = rb"\\%b\s*\\yr(\d+)\s*\\mo(\d+)\s*\\dy(\d+)"
_RAISED = re.compile(rb"\\super(?:\s*\\[a-z]+\d*){0,20}\s+(?=-?\d)")
_MAX_GROUPS = 2_000


class RtfFile:
    filetype = "rtf"
    is_cut = False

    def __init__(self, file: bytes) -> None:
        self._file = _RAISED.sub(
            lambda found: found[0] + rb"{\uc0\u%d}" % (ord(RAISED) - 2**16), file
        )

    def document(self) -> anydoc.Document:
        return anydoc.to_document(self._file, "rtf")

    def properties(self) -> dict[str, str]:
        found = {
            name: " ".join(self._as_body(re.compile(rb"\{\\%b(?![a-z])" % name.encode())).lines[:1])
            for name in ("title", "subject", "keywords")
        }
        for name, word in (("created", b"creatim"), ("modified", b"revtim")):
            if day := re.search(_TIME % word, self._file):
                found[name] = b"-".join(day.groups()).decode()
        return found

    def paragraphs(self) -> list[str]:
        return self._as_body(_LEFT_OUT).lines

    def links(self) -> list[str]:
        return [target for target, _ in self._as_body(_LEFT_OUT).links]

    def _as_body(self, opening: re.Pattern[bytes]) -> Flattened:
        """Has anydoc read some groups as the body of a file with the same fonts and code page."""
        fonts = next(self._groups(re.compile(rb"\{\\fonttbl")), b"")
        head = b"".join([rb"{\rtf1\ansi", *_CODE_PAGE.findall(self._file[:1000])])
        body = b"".join(rb"{%b\par}" % group for group in self._groups(opening))
        return Flattened(anydoc.to_document(head + rb"{\fonttbl%b}%b}" % (fonts, body), "rtf"))

    def _groups(self, opening: re.Pattern[bytes]) -> Iterator[bytes]:
        """What each such group holds after its opening."""
        at = 0
        for _ in range(_MAX_GROUPS):
            if not (found := opening.search(self._file, at)):
                return
            depth, at = 1, len(self._file)
            for brace in _BRACE.finditer(self._file, found.end()):
                depth += {b"{": 1, b"}": -1}.get(brace[1], 0)
                if not depth:
                    at = brace.start()
                    yield self._file[found.end() : at]
                    break
