"""Work that outlasts a request."""

import threading

import pytest

from otsing.console import background
from otsing.model.errors import OtsingError
from tests.support.command import wait_until


def test_a_failure_is_raised_in_time_or_else_shown_on_the_overview(user, monkeypatch):
    released = threading.Event()

    def work():
        released.wait()
        raise OtsingError("The disk is full.")

    user.post("/sites", {"addresses": "http://a.test/"})
    with monkeypatch.context() as patch:
        patch.setattr(background, "PATIENCE_SECONDS", 0)
        assert user.console.background.run(work) is None
    released.set()
    wait_until(lambda: user.console.background.failures)
    assert "A change was not finished. The disk is full." in user.get("/").text
    with pytest.raises(OtsingError):
        user.console.background.run(work)
