import pytest
from flask import Flask

from otsing.console.context import PAGE_SIZE
from otsing.console.paging import page_of

FIRST, SECOND = "/list?page=1", "/list?page=2"


@pytest.mark.parametrize(
    ("length", "page", "rows", "links"),
    [
        (0, 1, range(0), (None, None)),
        (0, 7, range(0), (None, None)),
        (PAGE_SIZE, 1, range(PAGE_SIZE), (None, None)),
        (PAGE_SIZE, 2, range(PAGE_SIZE), (None, None)),
        (PAGE_SIZE + 1, 1, range(PAGE_SIZE), (None, SECOND)),
        (PAGE_SIZE + 1, -1, range(PAGE_SIZE), (None, SECOND)),
        (PAGE_SIZE + 1, 2, [PAGE_SIZE], (FIRST, None)),
        (PAGE_SIZE + 1, 7, [PAGE_SIZE], (FIRST, None)),
    ],
)
def test_a_page_outside_the_list_gives_the_nearest(length, page, rows, links):
    with Flask(__name__).test_request_context(f"/list?page={page}"):
        assert page_of(range(length)) == (list(rows), *links)
