import pytest
from argon2 import PasswordHasher, profiles

from otsing.admin import users
from otsing_local.installation import LocalInstallation
from tests.console.visiting import NAME, PASSWORD, Visitor


@pytest.fixture(scope="module")
def installation(tmp_path_factory, opensearch_url, module_index_prefix):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(users, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
        patch.setenv("OTSING_OPENSEARCH_URL", opensearch_url)
        patch.setenv("OTSING_INDEX", module_index_prefix)
        installation = LocalInstallation(tmp_path_factory.mktemp("data"), None, print)
        users.add(installation, NAME, PASSWORD, "a test")
        yield installation


@pytest.fixture
def stranger(installation):
    return Visitor(installation)


@pytest.fixture(scope="module")
def user(installation):
    visitor = Visitor(installation)
    assert visitor.sign_in().status_code == 303
    return visitor
