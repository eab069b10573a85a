"""The programs that `make test-stack` installs."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".build" / "aws"


def tool(name, program=None):
    path = TOOLS / name / "bin" / (program or name)
    assert path.exists(), f"{name} is not installed: run these tests with `make test-stack`."
    return path


def sam(*arguments, **variables):
    done = subprocess.run(
        [tool("sam"), *arguments],
        cwd=ROOT,
        env=os.environ | {"SAM_CLI_TELEMETRY": "0"} | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
