"""Every lesson runs under ``%matplotlib widget``, in a real kernel."""

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COURSE = ROOT / "notebooks"
SETUP = """%matplotlib widget
import mplgames, mplgames.game2048

def shorten(module, name, change):
    usual = getattr(module, name)
    setattr(module, name, lambda *args, **options: change(usual, *args, **options))

for name in ("evaluate", "compare"):
    shorten(mplgames, name, lambda f, *args, games, **more: f(*args, games=min(games, 12), **more))
shorten(mplgames.game2048, "train", lambda f, moves, **more: f(100_000, **more))
"""
# Draw every figure, as a browser would request. Some have not been drawn before.
DRAW = """
import matplotlib.pyplot as plt
assert plt.get_backend() == "widget", plt.get_backend()
for number in plt.get_fignums():
    plt.figure(number).canvas.draw()
"""
RESET = "import matplotlib.pyplot as plt\nplt.close('all')\n%reset -f"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Return a function that runs a cell, checks it for errors and returns what it displayed."""
    # Not imported: ipympl would make itself this process's backend.
    if not find_spec("ipympl"):
        pytest.skip("needs the notebook extra")
    from jupyter_client.manager import start_new_kernel

    folder = str(tmp_path_factory.mktemp("course"))
    env = os.environ | {"PYTHONPATH": str(ROOT), "MPLGAMES_HOME": folder, "IPYTHONDIR": folder}
    env.pop("MPLBACKEND")
    manager, client = start_new_kernel(cwd=folder, env=env)

    def run(code):
        messages = []
        # With allow_stdin, mplgames assumes that a person is there, and shows live games.
        reply = client.execute_interactive(code, output_hook=messages.append, allow_stdin=True)
        assert reply["content"]["status"] == "ok", "\n".join(reply["content"]["traceback"])
        printed = "".join(each["content"].get("text", "") for each in messages)
        assert not re.search("Traceback|Warning|still picture", printed), printed
        return [each["content"]["data"] for each in messages if each["msg_type"] == "display_data"]

    run(SETUP)
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    sorted(COURSE.glob("*.ipynb")) + sorted(COURSE.glob("solutions/*.ipynb")),
    ids=lambda path: str(path.relative_to(COURSE)),
)
def test_it_runs_under_matplotlib_widget(run, path):
    run(RESET)
    shown = []
    for cell in json.loads(path.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            shown += run(
                re.sub(r"matplotlib\.use\(.*", "%matplotlib widget", "".join(cell["source"]))
            )
    run(DRAW)
    assert path.parent != COURSE or any("image/png" in data for data in shown)
