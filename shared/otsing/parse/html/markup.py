"""HTML to a tree, as a browser builds it, in bounded time."""

import re
from time import thread_time

from turbohtml import Document, IncrementalParser, parse

from otsing.model.document import Truncation
from otsing.parse.body import Body
from otsing.parse.limits import MAX_TAGS, MAX_TREE_SECONDS

_FEW_TAGS = 10_000  # however tangled, so few are parsed in under a second
_CHUNK = 32_768
# A template that a browser shows at once. The parser would put its text out of our reach.
_SHADOW_ROOT = re.compile(r"(<template\s[^<>]{0,200}?)shadowrootmode")
# In XHTML `<script/>` is a whole element; read as HTML it would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a)(\s[^<>]*)?/>")


def source(body: Body) -> str:
    if body.page.extracted is not None:  # what a browser made of it
        return body.page.extracted
    is_xhtml = body.media_type.endswith("xml")
    return _SELF_CLOSED.sub(r"<\1\2></\1>", body.text) if is_xhtml else body.text


def tree(source: str) -> Document:
    """Nesting beyond 512 is flattened. Templates go, since only a script could show them."""
    return tree_and_truncations(source)[0]


def tree_and_truncations(source: str) -> tuple[Document, tuple[Truncation, ...]]:
    if "shadowrootmode" in source:  # far quicker than the pattern's own search
        source = _SHADOW_ROOT.sub(r"\1data-shown", source)
    is_small = source.count("<") <= _FEW_TAGS
    document, truncations = (parse(source, positions=False), ()) if is_small else _in_steps(source)
    return document.remove("template:not([data-shown])"), truncations


def _in_steps(source: str) -> tuple[Document, tuple[Truncation, ...]]:
    """Half as fast as parsing at once, but it can be stopped."""
    parser = IncrementalParser(positions=False)
    deadline = thread_time() + MAX_TREE_SECONDS
    tags = 0
    for start in range(0, len(source), _CHUNK):
        if tags > MAX_TAGS:
            return parser.close(), (Truncation.TAGS,)
        if thread_time() > deadline:
            return parser.close(), (Truncation.TANGLE,)
        chunk = source[start : start + _CHUNK]
        parser.feed(chunk)
        tags += chunk.count("<")
    return parser.close(), ()
