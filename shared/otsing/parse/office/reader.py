"""Reads the office file on standard input, and prints a record of its body and one of the rest.

anydoc reads the body of every format. It leaves out the file's properties, its headers, footers
and comments, and some text boxes and links, which the module for each container adds.
"""

import io
import struct
import zipfile
import zlib
from contextlib import suppress

import anydoc

from otsing.model import media
from otsing.model.document import Rejection
from otsing.parse.isolation import Confined, emit
from otsing.parse.limits import MAX_LINKS, MAX_OFFICE_MEMORY, MAX_OFFICE_SECONDS, MAX_TEXT
from otsing.parse.office import ole, rtf, zipped
from otsing.parse.office.blocks import Flattened
from otsing.parse.office.container import Container, RejectedFile

# What Python's own readers raise on a damaged file.
_DAMAGE = (
    OSError,
    EOFError,
    LookupError,
    ValueError,
    OverflowError,
    RuntimeError,
    struct.error,
    zlib.error,
    zipfile.BadZipFile,
    anydoc.ConvertError,
)


def main() -> None:
    with Confined(MAX_OFFICE_SECONDS, MAX_OFFICE_MEMORY) as file:
        try:
            container = _open(file)
            body = Flattened(container.document())
        except RejectedFile as refusal:
            emit(rejection=refusal.rejection)
        except anydoc.EncryptedError:
            emit(rejection=Rejection.LOCKED)
        except anydoc.ResourceLimitError:
            emit(rejection=Rejection.OVERSIZED)
        except _DAMAGE:
            emit(rejection=Rejection.UNREADABLE)
        else:
            emit(
                filetype=container.filetype,
                is_cut=container.is_cut,
                lines=body.lines,
                headings=body.headings,
            )
            emit(links=body.links)
            _print_the_rest(container, body)


def _open(sent: bytes) -> Container:
    file = media.significant(sent)
    if file.startswith(media.OLE):
        return ole.OleFile(file)
    if file.startswith(media.RTF):
        return rtf.RtfFile(file)
    return zipped.ZippedFile(file, zipfile.ZipFile(io.BytesIO(file)))


def _print_the_rest(container: Container, body: Flattened) -> None:
    """Damage to one of these parts loses that part alone."""
    with suppress(*_DAMAGE):
        emit(properties=list(container.properties().items()))
    with suppress(*_DAMAGE):
        targets = dict.fromkeys(container.links()).keys() - {target for target, _ in body.links}
        emit(links=[(target, "") for target in sorted(targets)[: MAX_LINKS + 1]])
    margins, room = [], MAX_TEXT
    with suppress(*_DAMAGE):
        for paragraph in filter(body.note_if_new, container.paragraphs()):
            margins.append(paragraph[:room].strip())
            if (room := room - len(paragraph)) <= 0:
                break
    emit(margins=margins)


if __name__ == "__main__":
    main()
