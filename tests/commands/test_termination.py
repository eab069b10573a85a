"""SIGTERM at awkward moments."""

import subprocess
import sys

# `make` and `timeout` pass on a SIGTERM that the whole group got, so a command gets two.
TWICE = """
import importlib, signal, sys
from otsing_cli import termination

def again(frame, event, argument):
    global steps
    if (steps := steps - 1) == 0:
        signal.raise_signal(signal.SIGTERM)
    return again

for moment in range(1, 30):
    importlib.reload(termination).listen()
    steps = moment
    try:
        sys.settrace(again)
        signal.raise_signal(signal.SIGTERM)
    except KeyboardInterrupt:
        sys.settrace(None)
        signal.raise_signal(signal.SIGTERM)
        print("interrupted")
"""

INSIDE_EXEC = """
import signal, sys
from otsing_cli import termination

termination.listen()
try:
    exec("signal.raise_signal(signal.SIGTERM)")
except KeyboardInterrupt:
    sys.exit(7)
"""


def test_a_second_sigterm_at_any_moment_neither_hangs_nor_cuts_the_ending_short():
    command = [sys.executable, "-c", TWICE]
    assert subprocess.check_output(command, text=True, timeout=60) == "interrupted\n" * 29


def test_a_sigterm_inside_exec_leaves_the_exit_status_to_the_command(tmp_path):
    (tmp_path / "program.py").write_text(INSIDE_EXEC)
    done = subprocess.run([sys.executable, "-m", "program"], cwd=tmp_path, timeout=60, check=False)
    assert done.returncode == 7
