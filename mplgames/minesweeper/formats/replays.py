"""Games that other Minesweeper programs recorded, read by ms_toollib."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...core.storage.files import FilePath, read_bytes

#: The class of ms_toollib that reads each suffix.
READERS = {".avf": "AvfVideo", ".evf": "EvfVideo", ".rmv": "RmvVideo", ".mvf": "MvfVideo"}
MAX_MEGABYTES = 10
MAX_SECONDS = 30


def parse_replay(path: FilePath) -> dict[str, Any]:
    """Return what `replay_script` prints. It runs apart, because a bad file makes it abort."""
    data, suffix = read_bytes(path, MAX_MEGABYTES), Path(path).suffix.lower()
    if not importlib.util.find_spec("ms_toollib"):
        raise ValueError('replays of other programs need an extra: pip install "mplgames[replays]"')
    script = Path(__file__).with_name("replay_script.py")
    command = [sys.executable, "-P", str(script), READERS[suffix]]
    try:
        with TemporaryDirectory() as folder:  # for the crash.log that an abort leaves
            result = subprocess.run(
                command, input=data, capture_output=True, timeout=MAX_SECONDS, cwd=folder
            )
    except subprocess.TimeoutExpired:
        raise ValueError(f"the replay takes too long to read: over {MAX_SECONDS} s") from None
    if result.returncode:
        kind = suffix[1:].upper()
        raise ValueError(f"this is no {kind} replay of a known version, or it is cut short")
    return dict(json.loads(result.stdout.splitlines()[-1]))
