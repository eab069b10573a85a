from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.web import display


@given(st.text("<>&\"'a😀 "), st.lists(st.tuples(st.integers(-2, 12), st.integers(0, 12))))
def test_marking_never_changes_the_text_or_lets_markup_in(text, spans):
    bare = str(display.marked(text, sorted(spans))).replace("<mark>", "").replace("</mark>", "")
    assert "<" not in bare
    assert unescape(bare) == text


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://xn--un-bka.test:81/k%C3%A4si", "http://õun.test:81/käsi"),
        ("http://a.test/%E4", "http://a.test/%E4"),
        ("http://a.test/%E2%80%AEfdp.exe", "http://a.test/%E2%80%AEfdp.exe"),
    ],
)
def test_an_address_is_shown_in_its_own_letters_if_that_hides_nothing(url, shown):
    assert display.address(url) == shown


@pytest.mark.parametrize(
    ("page", "pages", "numbers"),
    [
        (1, 2, [1, 2]),
        (1, 50, [1, 2, 3, 4, 5, None, 50]),
        (20, 50, [1, None, 18, 19, 20, 21, 22, None, 50]),
        (99, 7, [1, None, 3, 4, 5, 6, 7]),
    ],
)
def test_page_numbers_reach_both_ends_and_the_neighbours(page, pages, numbers):
    assert display.page_numbers(page, pages) == numbers
