"""Which part of a page each passage is in, and the fragment that leads there."""

import pytest

from otsing.parse.limits import MAX_HEADINGS
from tests.support.parsing import PROSE, parsed

TEXT = f"<p>{PROSE}</p>"
MATCH = f"<p>MATCH {PROSE}</p>"


def part_with_the_match(body):
    content = parsed(f"<title>Roofs | Site</title><main><h1 id=top>Roofs</h1>{TEXT}{body}").content
    [passage] = [x for x in content.passages if "MATCH" in content.main_text[x.start : x.end]]
    return (passage.heading, passage.fragment) if passage.fragment else None


@pytest.mark.parametrize(
    "body",
    [
        f"<h2 id=tin>Tin</h2>{MATCH}",
        f"<h2><a name=tin></a>Tin</h2>{MATCH}",
        f"<h2><span id=tin>Tin</span></h2>{MATCH}",
        f"<h2 id=tin>Tin<a href=#tin>¶</a></h2>{MATCH}",
        f"<a name=tin></a>\n<!-- -->\n<h2>Tin</h2>{MATCH}",
        f"<p><a id=tin></a></p><hr><h2>Tin</h2>{MATCH}",
        f"<a name=tin><h2>Tin</h2></a>{MATCH}",
        f"<section id=tin><span id=label></span><h2>Tin</h2>{MATCH}</section>",
        f"<div class=sect2 id=tin><div><div><div><h3>Tin</h3></div></div></div>{MATCH}</div>",
        f"<section id=tin><header><h2>Tin</h2><p>Light</p></header>{MATCH}</section>",
        f"<div id=tin><div><h3>Tin</h3></div><div><h3>Note</h3>{TEXT}</div>{MATCH}</div>",
        f"<details id=tin><summary>Tin</summary>{MATCH}</details>",
        f"<dl><dt id=tile>Tile<dd>{TEXT}<dt id=tin>Tin<dd>{MATCH}</dl>",
        f"<dl><dt id=tin>Tin<dt>Sheet metal<dd>{MATCH}</dl>",
        f"<h2 id=tin>Tin</h2>{TEXT}<h3>No anchor</h3>{MATCH}",
        f"<h3 id=tin>Tin</h3>{TEXT}<div class=note><h3>Note</h3>{TEXT}</div>{MATCH}",
        f"<h2 id=tin>Tin</h2><dl><dt id=zinc>Zinc<dd>{TEXT}</dl>{MATCH}",
        f"<section id=tin><h2>Tin</h2><section id=zinc><h3>Zinc</h3>{TEXT}</section>{MATCH}",
        f"<div><h2 id=tile>Tile</h2>{TEXT}</div><nav>Menu</nav><h2 id=tin>Tin</h2>{MATCH}",
    ],
)
def test_the_fragment_is_found_wherever_sites_put_it(body):
    assert part_with_the_match(body) == ("Tin", "tin")


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(f"{MATCH}<h2 id=tin>Tin</h2>{TEXT}", id="under the headline"),
        pytest.param(f"<h2 id=tin>Tin</h2>{TEXT}<h2>Tile</h2>{MATCH}", id="no anchor"),
        pytest.param(f"<section id=tin><h2>Tin</h2>{TEXT}</section>{MATCH}", id="after a section"),
        pytest.param(f"<dl><dt id=tin>Tin<dd>{TEXT}<dt>Tile<dd>{MATCH}</dl>", id="the next term"),
        pytest.param(f"<h2 id=a>Tin</h2>{TEXT}<h2 id=a>Tile</h2>{MATCH}", id="a repeated id"),
        pytest.param(f"<div id=all><h2>Tin</h2>{MATCH}<h2>Tile</h2>{TEXT}</div>", id="a wrapper"),
        pytest.param(f"<p id=intro>{PROSE}</p><h2>Tin</h2>{MATCH}", id="another element's id"),
    ],
)
def test_a_match_is_never_credited_to_another_part(body):
    assert part_with_the_match(body) is None


def test_text_beyond_the_longest_outline_is_in_no_part():
    parts = "".join(f"<h2 id=p{n}>Part {n}</h2>{TEXT}" for n in range(MAX_HEADINGS + 5))
    assert part_with_the_match(parts + MATCH) is None
