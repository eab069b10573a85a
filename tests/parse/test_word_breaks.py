import pytest

from tests.support.parsing import parsed


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("salinity<sup>1</sup> rose", "salinity 1 rose"),
        ("Tamm<sup>a,b</sup>", "Tamm a,b"),
        ("tide<a href=#n><sup>2</sup></a> and sea<a href=#n>3</a>", "tide 2 and sea 3"),
        ("depth<span style='vertical-align: super'>4</span>", "depth 4"),
        ("<sup>1</sup>Institute", "1 Institute"),
        ("10<sup>6</sup> salinity<sub>max</sub>", "10 6 salinity max"),
        ("<span class=badge>pottery</span><span class=badge>weaving</span>", "pottery weaving"),
        ("<a href=/1>clay</a><a href=/2>wool</a>", "clay wool"),
        ("Inbox<span class=count>3</span>", "Inbox 3"),
        ("<b style=display:block>open</b>daily", "open daily"),
        ("<b>Mari</b><time>today</time>", "Mari today"),
        ("<x-chip>clay</x-chip><x-chip>wool</x-chip>", "clay wool"),
        ("phone<i class='fa fa-at'></i>mail", "phone mail"),
        ("H<sub>2</sub>O NaHCO<sub>3</sub> C<sub>6</sub>H<sub>12</sub>", "H2O NaHCO3 C6H12"),
        ("5 km<sup>2</sup> 21<sup>st</sup> <sup>14</sup>C", "5 km2 21st 14C"),
        ("<span class=initial>K</span><span>atus</span>", "Katus"),
        ("<mark>katus</mark>ele <a href=/>roof</a>s", "katusele roofs"),
        ("<pre><span class=a>foo</span><span class=b>bar</span></pre>", "foobar"),
        ("<span class=a>学校</span><span class=b>图书馆</span>", "学校图书馆"),
    ],
)
def test_an_inline_tag_parts_words_where_a_reader_sees_two(html, text):
    content = parsed(f"<p>{html}").content
    assert (content.main_text, content.other_text) == (text, "")


@pytest.mark.parametrize(
    ("html", "shown", "also_found"),
    [
        ("<span lang=et>katu</span><span>sed</span>", "katused", "katu sed"),
        ("<span class=a>clay</span><span class=b>wool</span>", "clay wool", "claywool"),
        ("<b>Word</b><i>Press</i>", "Word Press", "WordPress"),
        ("<b>Name</b>Mari", "NameMari", "Name Mari"),
    ],
)
def test_where_only_a_style_sheet_could_tell_both_readings_are_found(html, shown, also_found):
    content = parsed(f"<p>{html}").content
    assert (content.main_text, content.other_text) == (shown, also_found)
