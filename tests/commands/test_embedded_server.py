"""Which process the record of the embedded OpenSearch is taken to name."""

import json
import os

import psutil
import pytest

from otsing_local.opensearch import EmbeddedOpenSearch


@pytest.mark.parametrize(
    ("words", "recorded_before", "is_ours"),
    [
        (["java", "-Enode.name=ours"], 1000, True),
        ([], 0, True),  # the launcher is turning into Java, however long after its start
        ([], 1000, False),  # a kernel's thread has the number now
        (["java", "-Enode.name=theirs"], 1000, False),
    ],
)
def test_the_server_is_told_from_a_stranger(tmp_path, monkeypatch, words, recorded_before, is_ours):
    folder = tmp_path.resolve() / "opensearch"
    folder.mkdir()
    started = psutil.Process().create_time() - recorded_before
    record = {"pid": os.getpid(), "name": "ours", "port": 1, "started": started}
    (folder / "process.json").write_text(json.dumps(record | {"folder": str(folder)}))
    monkeypatch.setattr(psutil.Process, "cmdline", lambda process: words)
    assert bool(EmbeddedOpenSearch(tmp_path).url()) is is_ours
