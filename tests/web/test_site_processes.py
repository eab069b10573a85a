"""Further processes serve the site, but only for visitors who come at the same time."""

from contextlib import closing
from urllib.request import urlopen

from otsing_local import server, site_processes
from otsing_local.site import SiteRecipe
from otsing_local.site_processes import SiteProcesses


def test_a_second_process_starts_when_requests_overlap(connections, tmp_path, monkeypatch):
    for name, value in {"_MOST": 1, "_WINDOW_SECONDS": 0, "_BUSY_SHARE": -1}.items():
        monkeypatch.setattr(site_processes, name, value)
    asked = []

    def recipe():
        asked.append(True)
        where = (connections.opensearch_url, connections.index_prefix)
        return SiteRecipe(tmp_path / "data", *where, preview=None)

    with server.listen("127.0.0.1", 0) as listener:
        with closing(SiteProcesses(listener, recipe)) as processes:
            watched = processes.watching(lambda event: event and watched({}))
            watched({})
            assert not asked
            watched({"overlapped": True})
            # This process accepts nothing, so the other one answers.
            with urlopen(f"http://127.0.0.1:{listener.getsockname()[1]}/robots.txt") as response:
                assert b"Disallow" in response.read()
        assert len(asked) == 1
