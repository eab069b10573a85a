"""Storing the files that give the site its operator's look."""

import re
from collections.abc import Callable
from pathlib import Path

from otsing.connections import Connections
from otsing.model.errors import OtsingError
from otsing.model.settings import Settings
from otsing.storage import site_files, text_files

MAX_BYTES = 2_000_000  # of each file; as base64 it must fit in a Lambda's answer

_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
    "image/x-icon": rb"\0\0\x01\0",
    "image/svg+xml": rb"(\xef\xbb\xbf)?\s*(<[?!].{0,10000}?)?<svg[\s>]",
}


def store_files(connections: Connections, settings: Settings) -> None:
    """Copy `site.logo` and `site.stylesheet` to the installation's stores.

    A file that is stored already need not be here, as on another operator's machine.
    """
    rows, site = connections.rows, settings.site
    readers: list[tuple[str, Callable[[bytes, str], tuple[bytes, str]]]] = [
        (site.logo, _logo),
        (site.stylesheet, _stylesheet),
    ]
    files = {
        path: read(text_files.read_bytes(Path(path), MAX_BYTES), path)
        for path, read in readers
        if path and (Path(path).exists() or not site_files.describe(rows, path))
    }
    for path, (content, media_type) in files.items():  # only once both are known to be good
        site_files.put(rows, connections.bucket, path, content, media_type)


def _logo(content: bytes, path: str) -> tuple[bytes, str]:
    for media_type, signature in _IMAGE_SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return content, media_type
    raise OtsingError(f"site.logo: {path} is not an SVG, PNG, JPEG, GIF, WebP, AVIF or ICO image.")


def _stylesheet(content: bytes, path: str) -> tuple[bytes, str]:
    try:
        return text_files.decode(content, path).encode(), "text/css"
    except text_files.NotUtf8 as error:
        raise OtsingError(f"{error.problem}; save the stylesheet as UTF-8.") from None
