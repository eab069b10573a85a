"""A file of `query⇥URL…` lines, as people save it, and which addresses are one page."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.evaluation import judged_queries, places
from otsing.model.errors import OtsingError

A, B, C = "http://a.test/fees", "http://a.test/b?x=1,2", "https://c.test/"
CLEAN = {"tuition fees": [A, B], "õun": [C]}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "queries").write_text(text, "utf-8", newline="")
        return judged_queries.read(tmp_path / "queries")

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"tuition fees\t{A} {B}\nõun\t{C}\n",
        f"\ufeff# ours\r\n\r\n tuition  fees \t{A}\t{B}\t\r\n\t\r\nõun\t{C}",
        f"tuition fees\t{A}\nõun\t{C}\ntuition fees\t{B}\n",
        f"tuition fees   {A} {B}\nõun {C}\n",
        f"tuition fees\t{A}, {B}\nõun {C}\n",
        f'tuition fees,{A},"{B}"\nõun,{C},\n',
        f'"tuition fees"\t"{A} {B}"\n"õun"\t"{C}"\n',
        f'"tuition\nfees";"{A}\n{B}"\no\u0303un;{C}\n',
        f"{A} {B}\ttuition fees\n{C}\tõun\n",
        f"sep=;\nOur queries;;\n;;\nQuery;URL;\ntuition fees;{A};{B}\nõun;{C};\n",
        f"Päring;Õige leht\ntuition fees;{A};{B}\nõun;{C}\n",
        f"No\tRight page\tNote\tQuery\n1\t{A} {B}\tsee www.x.test\ttuition fees\n2\t{C}\t\tõun\n",
        f"tuition fees\ta.test/fees {B}\nõun\tHTTPS://C.test#top\nnot judged yet\t\n",
    ],
)
def test_the_file_reads_the_same_however_it_was_saved(read, text):
    assert read(text).right_pages == CLEAN


def test_quotes_that_a_person_typed_stay_in_the_query(read):
    text = f'"term dates"\t{A}\n"""open day"""\t{A}\n"a, b"\t{A}\nsearch\t/results\n'
    assert list(read(text).right_pages) == ['"term dates"', '"open day"', "a, b", "search"]


def test_a_line_that_is_left_out_is_named(read):
    assert read(f"a\t{A}\nb\n").notices == ["Left out lines that have no URL: 2."]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f"a\t{A}\nb\thtp://a.test/\n", "line 2: 'htp://a.test/' is not a web address"),
        (f"1\tfees\t{A}\n", "line 1: .* head two of them query and url"),
        (f"a\t{A}\n\t{C}\n", "line 2: the query is missing"),
        ("fees\nlibrary\n", "must have 1 to"),
    ],
)
def test_a_line_that_cannot_be_read_is_named(read, text, problem):
    with pytest.raises(OtsingError, match=problem):
        read(text)


@given(st.text('ab /.:,;"\t\n#?', max_size=30).map(lambda text: text.replace("b", "http://")))
def test_any_text_gives_queries_or_a_message(read, text):
    try:
        right_pages = read(text).right_pages
    except OtsingError as error:
        assert "queries" in str(error)
    else:
        assert all(query and urls for query, urls in right_pages.items())
        assert all(places.place([A], urls) is None for urls in right_pages.values())


@pytest.mark.parametrize("right", ["http://a.test/a", "https://www.a.test/a/#top", "/a.html"])
@pytest.mark.parametrize("ending", ["", "/", ".html", "/index.html"])
def test_the_spellings_of_a_page_are_one_page(right, ending):
    listed = [
        "http://a.test/",
        "http://a.test/a/b",
        "http://a.test/a?p=2",
        f"http://a.test/a{ending}",
    ]
    assert places.place(listed, [right]) == 4


def test_another_sites_page_is_another_page():
    assert places.place(["http://b.test/a", "http://b.test/"], ["http://a.test/a", "/b"]) is None
