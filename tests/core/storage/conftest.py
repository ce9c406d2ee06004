import os
import subprocess
import sys
from pathlib import Path

import pytest
from browser import ROOT


@pytest.fixture
def now(monkeypatch):
    """A clock that moves only when a test adds to ``now[0]``."""
    time = [0.0]
    monkeypatch.setattr("mplgames.core.history.perf_counter", lambda: time[0])
    return time


@pytest.fixture
def python():
    """Start a script in another process, where it can import `sessions`."""
    processes = []

    def start(script, *arguments):
        command = [sys.executable, "-c", script, *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        env = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'tests' / 'support'}"}
        processes.append(subprocess.Popen(command, cwd=Path(__file__).parent, env=env, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
