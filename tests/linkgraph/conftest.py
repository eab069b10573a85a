import pytest

from otsing.services import embedded


@pytest.fixture
def services(tmp_path):
    """Link analysis needs no index."""
    return embedded(tmp_path / "data", "")
