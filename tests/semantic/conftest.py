import pytest

from otsing.model.settings import Settings
from otsing.semantic import models
from otsing.semantic.install import ensure_model
from tests.support.tiny_model import write_model

TOPICS = ["roof roofs gutter shingles", "apple apples orchard cider"]


@pytest.fixture
def settings(tmp_path):
    write_model(tmp_path / "model", TOPICS)
    search = {"semantic": True, "semantic_model": str(tmp_path / "model")}
    return Settings.model_validate({"search": search})


@pytest.fixture
def install(connections, settings):
    """Installs the model of the settings, and returns the lines that were said."""

    def install(settings=settings):
        said = []
        ensure_model(connections.rows, connections.bucket, settings, said.append)
        return said

    return install


@pytest.fixture
def model(connections, settings, install):
    install()
    return models.in_use(connections.rows, settings)
