"""Every format's main text is cut into passages, which stay right when lines are moved."""

from hypothesis import given
from hypothesis import strategies as st

from otsing.model.passages import MAX_BYTES, move_to_other_text
from tests.parse.test_office import FILES
from tests.support.parsing import PROSE, parsed

TAGS = ["h1 id=a", "h2 id=b", "h2", "h3 id=c", "dl", "dt id=d", "dd", "section id=e", "nav", "p"]
TAGS += ["span data-nosnippet", "div data-nosnippet"]
WORDS = ["word ", "Yes. ", "сло ", "漢字", "x"]
PIECES = st.tuples(
    st.sampled_from(["<", "</"]), st.sampled_from(TAGS), st.sampled_from(WORDS), st.integers(0, 250)
)
SOUP = st.lists(PIECES, max_size=12).map(
    lambda pieces: "".join(f"{start}{tag}>{word * n}" for start, tag, word, n in pieces)
)


def texts(content):
    return [content.main_text[each.start : each.end] for each in content.passages]


def assert_covered(content):
    assert "".join("".join(texts(content)).split()) == "".join(content.main_text.split())
    assert all(0 < len(text.encode()) <= MAX_BYTES for text in texts(content))
    assert all(text == text.strip() for text in texts(content))


def labelled_letters(content, without_lines=()):
    """Each character of the main text, with what its passage says of it."""
    lines = content.main_text.split("\n")
    line_at = [number for number, line in enumerate(lines) for _ in f"{line}\n"]
    return [
        (content.main_text[at], each.heading, each.fragment, each.quotable)
        for each in content.passages
        for at in range(each.start, each.end)
        if not content.main_text[at].isspace() and line_at[at] not in without_lines
    ]


@given(SOUP, st.sets(st.integers(0, 8)))
def test_passages_cover_the_main_text_before_and_after_lines_are_moved(html, lines):
    content = parsed(html).content
    moved = move_to_other_text(content, lines)
    assert_covered(content)
    assert_covered(moved)
    assert labelled_letters(moved) == labelled_letters(content, without_lines=lines)


def test_a_text_is_cut_at_headings_and_then_between_sentences():
    content = parsed(f"<h1>Roofs</h1><p>{PROSE * 12}<h2 id=tin>Tin</h2><p>{PROSE}").content
    assert [(x.heading, x.fragment, x.opens_with_heading) for x in content.passages] == [
        ("Roofs", "", True),
        ("Roofs", "", False),
        ("Tin", "tin", True),
    ]
    assert all(text.endswith("tight.") for text in texts(content))


def test_a_moved_line_is_searched_but_is_no_heading_and_is_never_quoted():
    content = parsed(
        f"<h1>Roofs</h1><p>{PROSE}<h2>Offer</h2><p>{PROSE}<footer>Call</footer>"
    ).content
    moved = move_to_other_text(content, [2])
    assert (moved.other_text, moved.quotable_other_text) == ("Call\nOffer", "Call")
    assert moved.headings == ("Roofs",)
    assert [each.opens_with_heading for each in moved.passages] == [True, False]


def test_an_office_file_is_cut_at_its_headings():
    content = parsed(FILES["docx"], None).content
    assert content.passages[-1].heading in content.headings
    assert_covered(content)


def test_plain_text_has_passages():
    content = parsed(PROSE * 30, "text/plain").content
    assert len(content.passages) == 3
    assert_covered(content)
