import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.robot import Robot
from tests.support.web import Web

PACKAGES = ("react@18.3.1", "react-dom@18.3.1", "docsify@5.0.0")


@pytest.fixture(scope="session")
def node_modules():
    folder = Path(__file__).parents[3] / ".build" / "npm-render"
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["--no-save", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    installed = folder / "installed"
    with FileLock(folder / "lock"):
        if not installed.exists() or installed.read_text() != str(PACKAGES):
            command = ["npm", "install", "--no-update-notifier", f"--prefix={folder}"]
            subprocess.run([*command, *flags, *PACKAGES], check=True)
            installed.write_text(str(PACKAGES))
    return folder / "node_modules"


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture
def robot(connections, web):
    robot = Robot(connections, web)
    robot.configure(content={"render": "auto"})
    return robot
