"""An export holds nothing private unless it is asked to, and an import keeps that private."""

import pytest
from click.testing import CliRunner

from otsing.admin import blocks
from otsing.connections import embedded
from otsing.model import urls
from otsing.model.settings import PUBLIC
from otsing.model.url_record import UrlRecord
from otsing.storage import blocks as stored_blocks
from otsing_cli.main import otsing
from tests.robot.conftest import clock, web
from tests.support.robot import Robot
from tests.support.web import page, redirect

__all__ = ["clock", "web"]

A = "http://a.test/"
LOGIN = {"url": f"{A}staff/", "kind": "header", "secret": "KEY", "audience": "staff"}
BLOCKS = {"spam.test", f"{A}leak", f"{A}drafts/*"}


@pytest.fixture
def run(connections, web, tmp_path, monkeypatch):
    """Commands beside a crawl whose private page links to an upload and a redirect."""
    web[A] = page("Town", "Open to all.")
    web[f"{A}staff/"] = page("Staff", "Meeting.", "/uploads/pay", "/go/secret")
    web[f"{A}uploads/pay"] = page("Pay", "Salaries.")
    web[f"{A}go/secret"], web[f"{A}plans"] = redirect("/plans"), page("Plans", "Merger.")
    monkeypatch.setenv("KEY", "made-up-for-tests")
    robot = Robot(connections, web)
    robot.configure(logins=[LOGIN])
    robot.crawl(A, f"{A}staff/")
    for target in BLOCKS:
        blocks.block(connections, target)
    monkeypatch.chdir(tmp_path)
    env = {
        "OTSING_OPENSEARCH_URL": connections.opensearch_url,
        "OTSING_INDEX": f"{connections.index_prefix}-new",
    }
    return lambda line: CliRunner().invoke(otsing, line.split(), env=env, catch_exceptions=False)


def test_only_a_private_export_has_private_pages_and_blocks_and_they_stay_so(run, tmp_path):
    assert "Private pages left out: 3" in run("export public.warc --data data").stderr
    public = (tmp_path / "public.warc").read_text()
    assert "Open to all" in public
    assert [x for x in ("staff", "uploads", "secret", "plans", "leak", "spam") if x in public] == []

    run("export --private all.warc --data data")
    assert (tmp_path / "all.warc").stat().st_mode & 0o077 == 0
    assert "3 blocks" in run("import all.warc --data new").stdout  # which has no login
    new = embedded(tmp_path / "new", "")
    assert set(stored_blocks.targets(new.rows)) == BLOCKS
    audiences = {page.url: page.audience for page in map(new.pages.get, new.pages.ids(limit=9))}
    private = dict.fromkeys((f"{A}staff/", f"{A}uploads/pay", f"{A}plans"), "staff")
    assert audiences == {A: PUBLIC, **private}
    for url in (f"{A}go/secret", f"{A}plans"):  # or their next visit would make them public
        assert new.rows.get(UrlRecord, urls.page_id(url)).referral.audience == "staff"
