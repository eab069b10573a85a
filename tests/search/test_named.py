"""A page that lacks one of the words comes first only if the query plainly names it."""

import pytest

from tests.search.corpus import Corpus, page
from tests.search.ranking.test_web import prose


def english(name, title, text, length=30):
    return page(
        f"http://a.test/{name}", prose(text, length), title, language="en", headings=(title,)
    )


@pytest.fixture(scope="module")
def corpus(opensearch_url, module_index_prefix):
    pages = [
        english("otter", "Otter", "Otter habits. An otter swims, and an otter dives."),
        english("stray", "Diary", f"{prose('', 200)} otter {prose('', 200)} feeding"),
        english("heron", "Heron", "A heron waits."),
        english("nests", "Heron nesting", "Heron nesting begins in March."),
        *(english(f"other{n}", "Notes", "Feeding and nesting") for n in range(20)),
    ]
    return Corpus(opensearch_url, module_index_prefix, pages)


@pytest.mark.parametrize(
    ("query", "title"), [("otter feeding", "Otter"), ("heron nesting", "Heron nesting")]
)
def test_one_word_names_a_page_only_if_it_far_outscores_the_full_matches(corpus, query, title):
    assert corpus.ask(query, match="auto").results[0].title == title
