"""An index knows its installation, and no other writes to it."""

import shutil

import pytest
from click.testing import CliRunner

from otsing.connections import embedded
from otsing.model.errors import ForeignIndex
from otsing.model.page import Page
from otsing.warc.intake import Intake
from otsing_cli.main import otsing as command
from otsing_local.installation import LocalInstallation
from otsing_local.runtime import Runtime
from tests.support.robot import documents
from tests.support.web import page

OLD, NEW = "http://a.test/old", "http://a.test/new"


@pytest.fixture
def run(tmp_path, monkeypatch, opensearch_url, index_prefix):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OTSING_OPENSEARCH_URL", opensearch_url)
    monkeypatch.setenv("OTSING_INDEX", index_prefix)
    return lambda line: CliRunner().invoke(command, line.split(), catch_exceptions=False).stdout


@pytest.fixture
def live(run, tmp_path):
    """An installation that has gained a page since its backup."""
    installation = LocalInstallation(tmp_path / "live", None, print)
    connections = installation.connections(create=True)
    intake = Intake(
        connections.rows, connections.pages, connections.queues.pages, connections.clock
    )
    for url in (OLD, NEW):
        if url == NEW:
            run("backup backup.tar.gz --data live")
        intake.take([Page(url, page(url, url).encode(), {"content-type": "text/html"})])
    Runtime(connections).drain()
    return connections


def test_a_restore_leaves_the_live_index_alone_unless_it_takes_it_over(run, live, tmp_path):
    with pytest.raises(ForeignIndex, match="restore --take-over"):
        run("restore backup.tar.gz --data second")
    assert not (tmp_path / "second").exists()
    assert set(documents(live)) == {OLD, NEW}

    assert "1 page can be searched" in run("restore backup.tar.gz --data second --take-over")
    writes = (
        lambda: live.index.write({"any": None}, 1),
        lambda: live.index.remove(url=OLD),
        lambda: live.index.replace_catalogue([]),
        lambda: live.index.put_entries({"any": None}),
        lambda: run("reindex --data live"),
    )
    for write in writes:
        with pytest.raises(ForeignIndex):
            write()
    assert set(documents(live)) == {OLD}


def test_a_copy_of_the_folder_is_another_installation_and_a_moved_one_is_not(run, live, tmp_path):
    shutil.copytree(tmp_path / "live", tmp_path / "copy")
    with pytest.raises(ForeignIndex):
        run("why a.test --data copy")
    (tmp_path / "live").rename(tmp_path / "moved")
    assert "Indexed" in run(f"why {NEW} --data moved")


def test_a_new_folder_replaces_an_index_only_when_it_is_told_to(run, live, tmp_path):
    embedded(tmp_path / "new", "")
    with pytest.raises(ForeignIndex, match="reindex --take-over"):
        run("reindex --data new")
    assert "holds 0 pages" in run("reindex --data new --take-over")
