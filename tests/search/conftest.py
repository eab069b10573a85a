from functools import partial

import pytest

from tests.search.corpus import Corpus


@pytest.fixture(scope="module")
def make_corpus(opensearch_url, module_index_prefix):
    """Fills the module's own index with pages and catalogue entries."""
    return partial(Corpus, opensearch_url, module_index_prefix)
