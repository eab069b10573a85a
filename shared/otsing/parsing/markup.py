"""HTML to a tree, as a browser builds it, in bounded time."""

import re
from time import thread_time

from turbohtml import Document, IncrementalParser

from otsing.parsing.limits import MAX_TAGS, MAX_TREE_SECONDS
from otsing.parsing.model import Cut

_CHUNK = 32_768
# A template that a browser shows at once. The parser would put its text out of our reach.
_SHADOW_ROOT = re.compile(r"(<template\s[^<>]{0,200}?)shadowrootmode")


def tree(source: str) -> Document:
    """Nesting beyond 512 is flattened. Templates go, since only a script could show them."""
    return tree_and_cuts(source)[0]


def tree_and_cuts(source: str) -> tuple[Document, tuple[Cut, ...]]:
    source = _SHADOW_ROOT.sub(r"\1data-shown", source)
    parser = IncrementalParser(positions=False)
    deadline = thread_time() + MAX_TREE_SECONDS
    read = tags = 0
    while read < len(source) and tags <= MAX_TAGS and thread_time() < deadline:
        chunk = source[read : read + _CHUNK]
        parser.feed(chunk)
        read += len(chunk)
        tags += chunk.count("<")
    document = parser.close().remove("template:not([data-shown])")
    if read == len(source):
        return document, ()
    return document, (Cut.TAGS if tags > MAX_TAGS else Cut.TANGLE,)
