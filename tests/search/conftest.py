from functools import partial

import pytest

from tests.search.shelf import Shelf


@pytest.fixture(scope="module")
def shelve(opensearch_url, module_index_prefix):
    """Fills the module's own index with pages and catalogue entries."""
    return partial(Shelf, opensearch_url, module_index_prefix)
