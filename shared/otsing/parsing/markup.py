"""HTML to a tree, as a browser builds it."""

import re
from itertools import islice

import turbohtml

from otsing.parsing.limits import MAX_TAGS

_TAG = re.compile("<")


def within_tag_limit(source: str) -> str:
    if source.count("<") <= MAX_TAGS:
        return source
    return source[: next(islice(_TAG.finditer(source), MAX_TAGS, None)).start()]


def tree(source: str) -> turbohtml.Document:
    """Nesting beyond 512 is flattened. Templates go, since only a script could show them."""
    document = turbohtml.parse(source, positions=False, allow_declarative_shadow_roots=False)
    return document.remove("template:not([shadowrootmode])")
