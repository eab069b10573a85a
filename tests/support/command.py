"""Runs the `otsing` command as a user would, in a folder and on an index of its own."""

import json
import os
import subprocess
import sys
import time

import tomli_w


class Otsing:
    def __init__(self, folder, opensearch_url, index_prefix, python=sys.executable):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data = folder, folder / "otsing-data"
        self.python = python
        self.env = os.environ | {
            "OTSING_OPENSEARCH_URL": opensearch_url,
            "OTSING_INDEX": index_prefix,
        }

    def configure(self, **sections):
        (self.folder / "otsing.toml").write_text(tomli_w.dumps(sections))

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [self.python, "-m", "otsing_cli", *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate()
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def __call__(self, *arguments):
        """The output of a command that must succeed."""
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments):
        """The one line of a command that must fail."""
        done = self.run(*arguments)
        assert done.returncode != 0, done.stdout
        [line] = done.stderr.splitlines()
        return line

    def status(self):
        return json.loads(self("status", "--json"))

    def found(self, query):
        answer = json.loads(self("search", query, "--json", "--size", 100, "--per-site", 0))
        return {result["url"] for result in answer["results"]}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
