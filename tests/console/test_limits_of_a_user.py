"""A user of the console does not own the machine, and the public site knows no user."""

import io
import re
from fnmatch import fnmatch

import pytest

from otsing.admin import audit, seeds, settings, users
from otsing.admin.stack import StackInstallation
from otsing.model import settings as model
from otsing.model.errors import OtsingError
from otsing.model.host_record import HostRecord
from otsing_local.installation import LocalInstallation
from tests.console.visiting import NAME, PASSWORD, Visitor
from tests.support.aws import on_moto
from tests.template.rendering import Template

OF_THE_MACHINE = {
    "logins": [{"url": "http://a.test/", "user": "robot", "secret": "KEY", "audience": "staff"}],
    "connect_to": {"a.test": "b.test"},
    "scope": {"allow_private": ["10.0.0.0/8"]},
    "content": {"chromium": "/opt/chromium"},
    "search": {"semantic_model": "/opt/model"},
}


def test_a_form_cannot_set_what_only_the_file_may(user, installation):
    before = settings.saved(installation)
    form = {
        f"{prefix}{name}": "10.0.0.0/8" for name in settings.FILE_ONLY for prefix in ("", "shown:")
    }
    for section in ("scope", "content", "search", "site"):
        assert user.post(f"/settings/{section}", form).status_code == 303
        fields = re.findall(r' name="([^"]+)"', user.get(f"/settings/{section}").text)
        assert set(fields).isdisjoint(settings.FILE_ONLY)
    assert settings.saved(installation) == before


@pytest.mark.parametrize("name", OF_THE_MACHINE)
def test_nor_can_undo_bring_it_back(user, installation, name):
    for values in ({name: OF_THE_MACHINE[name]}, {}):
        file = model.validate(values, "The file")
        LocalInstallation(installation.folder, file, print).apply_settings()
    latest = next(settings.history(installation)).number
    answer = user.post(f"/settings/undo/{latest}", follow_redirects=True)
    assert "only in the settings file" in answer.text
    assert settings.saved(installation) == file


def test_no_seed_from_the_console_vouches_for_its_address(user, installation, monkeypatch):
    monkeypatch.setattr(installation, "drain", lambda *_: None)
    entry = {"title": "T", "description": "", "category": "", "replacing": ""}
    user.post("/start", {"address": "http://start.test:8080/"})
    user.post("/sites", {"addresses": "sites.test:8080"})
    user.post("/catalogue/entry", entry | {"url": "http://entry.test:8080/"})
    file = io.BytesIO(b"url,title\nhttp://import.test:8080/,T\n")
    preview = user.post("/catalogue/import", {"file": (file, "a.csv")}).text
    user.post("/catalogue/import/confirm", {"id": re.search(r'"id" value="(\w+)', preview)[1]})

    names = [f"{name}.test:8080" for name in ("start", "sites", "entry", "import")]
    hosts = installation.connections(index=False).rows.get_many(HostRecord, names)
    assert [hosts[name].trusted_ports for name in names] == [()] * 4
    assert not any(seed.named for seed, _ in seeds.listed(installation))


@pytest.mark.parametrize(
    ("name", "password", "problem"),
    [
        ("two words", PASSWORD, "no spaces"),
        ("../up", PASSWORD, "no spaces"),
        ("n" * 65, PASSWORD, "1 to 64"),
        ("other", "short", "8 to 1,024"),
        (NAME.title(), PASSWORD, "is a user already"),
    ],
)
def test_bad_users_are_refused(installation, name, password, problem):
    with pytest.raises(OtsingError, match=problem):
        users.add(installation, name, password, "a test")


@pytest.fixture
def stack():
    installation = StackInstallation("otsing", None, print)
    with on_moto() as installation._connections:
        yield installation


def test_on_a_stack_users_and_the_log_lie_beyond_the_search_functions_role(stack, monkeypatch):
    connections = stack.connections(index=False)
    monkeypatch.setattr(connections.table, "put", lambda _: pytest.fail("It wrote to the table."))
    user = users.add(stack, NAME, PASSWORD, audit.COMMAND_LINE)
    visitor = Visitor(stack)
    visitor.sign_in()
    assert "Signed in" in visitor.get("/log").text
    assert user.password_hash.startswith("$argon2id$")

    keys = connections.bucket.keys("", limit=10)
    readable = re.findall(r"/([\w/]*\*)", str(Template()["SearchFunction"]))
    assert len(keys) == 3 and "pages/*" in readable
    assert not [key for key in keys for pattern in readable if fnmatch(key, pattern)]
    assert NAME not in str(keys)
