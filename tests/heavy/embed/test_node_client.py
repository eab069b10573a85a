"""Google's own Node client, unchanged but for the address."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from otsing_local.invoke import bound
from tests.support.serving import fronting

PACKAGES = ("@googleapis/customsearch@7.0.1",)
SCRIPT = """
const { customsearch } = require("@googleapis/customsearch");
const [rootUrl, underStage] = process.argv.slice(1);
const { cse } = customsearch({ version: "v1", auth: "any key", rootUrl });
// The client drops the path of its own rootUrl, and keeps that of a call's.
const restricted = customsearch("v1").cse.siterestrict;
(async () => {
  const found = await cse.list({ cx: "0123:abc", q: "šokloaad", num: 1 });
  const part = await restricted.list({ q: "torm", fields: "items/link" }, { rootUrl: underStage });
  const refused = await cse.list({ q: "katus", searchType: "image" }).catch((error) => error);
  console.log(JSON.stringify([found.data, part.data, refused.status, refused.message]));
})();
"""


@pytest.fixture(scope="module")
def project():
    folder = Path(__file__).parents[3] / ".build" / "npm-customsearch"
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["--no-save", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    command = ["npm", "install", "--no-update-notifier", f"--prefix={folder}", *flags]
    subprocess.run([*command, *PACKAGES], check=True)
    return folder


def test_it_searches_and_reads_an_error(project, site):
    with fronting(bound("search", site.connections), "127.0.0.1", 0) as url:
        command = ["node", "-e", SCRIPT, url, site.url]
        printed = subprocess.check_output(command, cwd=project, env={"PATH": os.environ["PATH"]})
    found, part, status, message = json.loads(printed)
    assert found["spelling"]["correctedQuery"] == "šokolaad"
    assert found["queries"]["nextPage"][0]["startIndex"] == 2
    assert "<b>" in found["items"][0]["htmlSnippet"]
    assert part["items"][0]["link"].endswith(".test/torm")
    assert (status, "searchType" in message) == (400, True)
