"""Settings that would remove a large part of the pages need a yes, wherever they come from."""

import os
import pty
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from otsing.admin import page_loss, seeds, settings
from otsing.admin.page_loss import PageLoss
from otsing.frontier.audiences import login_id
from otsing.model.host_record import HostName, HostRecord
from otsing.model.settings import Login, Settings
from otsing.model.url_record import UrlRecord
from otsing_cli import options
from otsing_cli.main import otsing
from tests.support import small_site

PAGES = [f"http://a.test/news/{n}" for n in range(6)] + ["http://a.test/x", "http://b.test/y"]
OTHER_SCOPE = '[scope]\ndomains = ["b.test"]\n[site]\nname = "Other"\n'


@pytest.fixture(scope="module", autouse=True)
def crawled(installation):
    small_site.store(installation, {url: (url, "Some words.") for url in PAGES})


@pytest.fixture
def run(installation, tmp_path, monkeypatch):
    """Runs a command beside an otsing.toml with another scope. No queued task is done."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OTSING_DATA", str(installation.folder))
    (tmp_path / "otsing.toml").write_text(OTHER_SCOPE)
    yield lambda *arguments: CliRunner().invoke(otsing, arguments, catch_exceptions=False)
    (tmp_path / "otsing.toml").write_text("")
    CliRunner().invoke(otsing, ["settings", "apply", "--replace"], catch_exceptions=False)


def loss(installation, **scope):
    rows = installation.connections(index=False).rows
    return page_loss.count(rows, Settings(), Settings(scope=scope))


def test_the_pages_that_would_go_are_counted_once(installation):
    assert loss(installation, domains=["a.test"], exclude=["/y", "/x"]) == PageLoss(2, 8)
    assert loss(installation, domains=["test"]).pages == 0


def test_pages_that_lose_their_connect_to_are_counted_and_it_is_kept(installation):
    rows, old = installation.connections().rows, Settings(connect_to={"a.test": "127.0.0.1:1"})
    assert str(page_loss.count(rows, old, Settings())) == "up to 7 of 8 pages"
    assert page_loss.count(rows, old, Settings(connect_to={"*.test": "127.0.0.1:2"})).pages == 0
    assert page_loss.with_old_scope(Settings(), old) == old


def test_pages_that_lose_their_login_are_counted_and_it_is_kept(connections):
    login = Login(url="http://a.test/", user="a", secret="B", audience="staff")
    old, other = Settings(logins=[login]), login.model_copy(update={"url": "http://b.test/"})
    record = UrlRecord(PAGES[0], digest="d", login=login_id(login))
    connections.rows.put(record.id, record)
    connections.rows.put("a.test", HostName("a.test"))
    connections.rows.put("a.test", HostRecord("a.test", pages=1))
    assert str(page_loss.count(connections.rows, old, Settings())) == "up to 1 of 1 page"
    assert page_loss.with_old_scope(Settings(logins=[other]), old).logins == (other, login)


def test_a_large_crawl_is_sampled(installation, monkeypatch):
    monkeypatch.setattr(page_loss, "_MAX_READ_PAGES", 7)
    monkeypatch.setattr(page_loss, "_MAX_READ_HOSTS", 7)
    sampled = loss(installation, exclude=["a.test"])
    assert sampled.is_large and str(sampled).startswith("about ")


@pytest.mark.parametrize(
    ("pages", "total", "is_large"),
    [(1, 1, True), (2, 4, False), (10, 40, True), (24, 100, False), (10_000, 10**7, True)],
)
def test_what_is_a_large_part(pages, total, is_large):
    assert PageLoss(pages, total).is_large is is_large


@pytest.mark.parametrize("flags", [(), ("--replace",)])
def test_without_a_yes_the_old_scope_is_kept_and_the_rest_applied(installation, run, flags):
    settings.edit(installation, {"crawl.delay": 7}, "kai")
    for _ in range(2):
        result = run("settings", "apply", *flags)
        assert "The old scope is kept" in result.stderr and "7 of 8 pages" in result.stderr
        assert (result.exit_code, result.stdout) == (
            0,
            "The settings are in force, but for the scope.\n",
        )
    now = settings.saved(installation)
    assert (now.scope.domains, now.site.name) == ((), "Other")
    assert "removes 7 of 8 pages" in run("settings", "apply", "--yes").stderr
    assert settings.saved(installation).scope.domains == ("b.test",)


@pytest.mark.parametrize(("answer", "domains"), [(b"\n", ()), (b"y\n", ("b.test",))])
def test_a_terminal_is_asked(installation, run, answer, domains):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    command = [sys.executable, "-m", "otsing_cli", "settings", "apply"]
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"would remove 7 of 8 pages" in terminal.read(10_000)
    assert settings.saved(installation).scope.domains == domains


def test_a_stack_takes_a_file_only_from_config(run, capsys):
    @click.command()
    @options.yes_option
    @options.installation_options
    def file_given():
        return options.installation().from_file

    assert file_given(["--stack", "live"], standalone_mode=False) is None
    assert "./otsing.toml is not used" in capsys.readouterr().err
    named = file_given(["--stack", "live", "--config", "otsing.toml"], standalone_mode=False)
    assert named.scope.domains == ("b.test",)


def test_the_console_asks_for_a_form_and_for_an_undo(installation, user):
    question = user.press(user.get("/settings/scope"), "Save", {"scope.exclude": "/news/"})
    assert "would remove 6 of 8 pages" in question.text
    widened = settings.edit(installation, {"scope.domains": ["b.test", "a.test"]}, "kai")
    settings.edit(installation, {"scope.domains": ["b.test", "a.test", "c.test"]}, "kai")
    assert "would remove 8 of 8 pages" in user.post(f"/settings/undo/{widened.number}").text
    assert settings.saved(installation).scope.exclude == ()
    user.press(question, "Yes")
    assert settings.saved(installation).scope.exclude == ("/news/",)


def test_dropping_a_seed_shows_what_goes_with_it(installation, user):
    settings.edit(installation, {"scope.domains": []}, "kai")
    seeds.add(installation.connections(), ["http://b.test/y"])
    one_of_two = user.get("/sites/drop?seed=b.test")
    assert "No page would be removed" in one_of_two.text and "b.test/y" not in one_of_two.text
    seeds.drop(installation, ["http://b.test/y"])
    assert "1 page</strong> would be removed" in user.get("/sites/drop?seed=b.test").text
    assert "1 page would go with b.test" in user.press(one_of_two, "Drop the seed").text
