import pytest

from tests.template.rendering import Template


@pytest.fixture(scope="session")
def template():
    """The template with every parameter at its default."""
    return Template()
