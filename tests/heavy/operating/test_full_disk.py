"""A disk that really fills: a small tmpfs, in a namespace that needs no privilege."""

import random
import subprocess
import sys

import pytest

from tests.support.command import wait_until
from tests.support.serving import serving, total
from tests.support.web import page

A, B = "http://a.test/", "http://b.test/"
PAGES = 40
FREE = "import shutil; free = shutil.disk_usage('otsing-data').free"


@pytest.fixture
def resize(otsing, tmp_path):
    """Puts the data folder on the tmpfs, and gives a function that sets its size in MB."""
    otsing.data.mkdir()
    script = f"mount -t tmpfs -o size=8m tmpfs {otsing.data} && echo && cat"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-Urm", "sh", "-c", script], **pipes) as holder:
        assert holder.stdout.readline()
        enter = f"nsenter -t {holder.pid} -U -m --preserve-credentials"
        otsing.python = tmp_path / "python"
        otsing.python.write_text(
            f'#!/bin/sh\nexec {enter} env -C {otsing.folder} {sys.executable} "$@"\n'
        )
        otsing.python.chmod(0o755)
        remount = [*enter.split(), "mount", "--options-mode=ignore", otsing.data, "-o"]
        yield lambda size, how="rw": subprocess.run(
            [*remount, f"remount,{how},size={size}m"], check=True
        )


@pytest.fixture(autouse=True)
def large_site(web):
    """16 MB that no compression shrinks."""
    web[B] = page("Walls", "brick", *(f"/{number}" for number in range(PAGES)))
    for number in range(PAGES):
        noise = random.Random(number).randbytes(400_000).hex()
        web[f"{B}{number}"] = page(f"Wall {number}", f"brick {number} <!--{noise}-->")


def test_a_crawl_says_so_and_search_goes_on(otsing, resize):
    otsing("crawl", A)
    done = otsing.run("crawl", B)
    assert (done.returncode, "disk is full" in done.stderr.splitlines()[-1]) == (1, True)
    assert len(otsing.found("shared")) == 2

    resize(100)
    otsing("crawl")
    assert len(otsing.found("brick")) == PAGES + 1


def test_an_import_says_so(otsing, resize, tmp_path):
    otsing("crawl", B, "--data", "elsewhere")
    otsing("export", "all.warc", "--data", "elsewhere")
    otsing.env["OTSING_INDEX"] += "own"  # that index is the other folder's
    done = otsing.run("import", "all.warc")
    assert (done.returncode, "disk is full" in done.stderr.splitlines()[-1]) == (1, True)


def test_up_serves_on_and_crawls_again_when_there_is_room(otsing, resize):
    otsing("crawl", A)
    with serving(otsing, "up", B) as (site, process):
        assert any("is full" in line for line in process.stderr)
        assert total(site, "shared") == 2
        resize(100)
        wait_until(lambda: total(site, "brick") == PAGES + 1)


def in_its_namespace(otsing, script):
    return subprocess.check_output([otsing.python, "-c", script], text=True)


def test_searches_leave_the_reserve(otsing, resize):
    otsing("crawl", A)
    in_its_namespace(
        otsing, f"{FREE}; open('otsing-data/filler', 'wb').write(bytes(free - 900_000))"
    )
    with serving(otsing, "serve") as (site, _):
        for number in range(300):
            assert total(site, f"shared+-{'x' * 400}{number}") == 2
    assert int(in_its_namespace(otsing, f"{FREE}; print(free)")) > 800_000  # a tenth of the disk


@pytest.mark.parametrize("state", ["full", "read-only"])
def test_a_backup_needs_no_room_and_no_write_in_the_folder(otsing, resize, state):
    otsing("crawl", A)
    # As the last process to close the table leaves it, with no file for shared memory.
    closing = (
        "d = sqlite3.connect('otsing-data/otsing.db'); d.execute('PRAGMA user_version'); d.close()"
    )
    filling = "open('otsing-data/filler.part', 'wb').write(bytes(free))"
    in_its_namespace(otsing, f"import sqlite3; {closing}; {FREE}; {filling}")
    if state == "read-only":
        resize(100, "ro")
    otsing("backup", "backup.tar.gz")
    assert "2 pages can be searched" in otsing(
        "restore", "backup.tar.gz", "--data", "new", "--take-over"
    )
