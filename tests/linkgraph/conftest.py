import pytest

from otsing.connections import embedded


@pytest.fixture
def connections(tmp_path):
    """Link analysis needs no index."""
    return embedded(tmp_path / "data", "")
