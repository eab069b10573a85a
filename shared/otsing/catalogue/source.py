"""The catalogue as it was imported: one object, so that it is replaced whole or not at all."""

import gzip
import json
import zlib
from collections.abc import Iterable

from otsing.model.catalogue import Entry
from otsing.model.errors import NewerFormat, OtsingError
from otsing.storage import Bucket

FORMAT = 1
_KEY = "catalogue/entries.json.gz"


class DamagedCatalogue(OtsingError):
    """Visitors still see the entries, which the index has, but none can be edited."""


def save(bucket: Bucket, entries: Iterable[Entry]) -> None:
    text = json.dumps({"format": FORMAT, "entries": [vars(entry) for entry in entries]})
    bucket.put(_KEY, gzip.compress(text.encode(), mtime=0))


def load(bucket: Bucket) -> list[Entry]:
    stored = bucket.get(_KEY)
    if stored is None:
        return []
    try:
        content = json.loads(gzip.decompress(stored))
    except (EOFError, ValueError, gzip.BadGzipFile, zlib.error):
        raise DamagedCatalogue(f"The file {_KEY} is damaged; import the catalogue again.") from None
    if content["format"] != FORMAT:
        raise NewerFormat("The catalogue", content["format"])
    return [Entry(**fields) for fields in content["entries"]]
