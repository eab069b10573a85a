"""The main text by trafilatura, for the pages whose markup leaves it in doubt."""

import re
import warnings

from otsing.parse.html.layout import Layout

# Its time grows faster than the page. No article is this large.
_MAX_ELEMENTS = 4_000
_MAX_MARKUP = 500_000
_DISTINCTIVE = 25  # letters; a shorter block may turn up inside another by chance
_NOT_LETTERS = re.compile(r"\W+")


def main(layout: Layout, by_markup: list[bool]) -> list[bool]:
    """For each block, whether it is main text. It picks whole blocks, so no word changes."""
    markup = "<html>"
    for piece in layout.root.serialize_iter():
        markup += piece
        if len(markup) > _MAX_MARKUP:
            return by_markup
    if markup.count("<") > 2 * _MAX_ELEMENTS:
        return by_markup
    lines = [_letters(line) for line in _extract(markup).splitlines()]
    whole_lines, text = set(lines) - {""}, "".join(lines)
    chosen = [
        block in whole_lines or ((was_main or len(block) >= _DISTINCTIVE) and block in text)
        for block, was_main in zip(map(_letters, layout.blocks), by_markup, strict=True)
    ]
    return chosen if text and any(chosen) else by_markup


def _extract(markup: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # its downloader, unused here, asks for SOCKS
        import trafilatura  # takes a third of a second, and many sites never need it

    return trafilatura.extract(markup, fast=True, include_comments=False) or ""


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
