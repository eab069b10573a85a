import pytest

from tests.commands.conftest import otsing, web
from tests.support.web import page

__all__ = ["otsing", "web"]


@pytest.fixture(autouse=True)
def site(web):
    web["http://a.test/"] = page("Roofs", "shared tin", "/one")
    web["http://a.test/one"] = page("One", "shared first")
