"""A stand-in for JupyterLite's kernel: no psutil, tornado, threads or ``shell.parent_header``."""

import configparser
import re
import subprocess
import sys

import pytest
from browser import ROOT

KERNEL = """
import asyncio, sys, threading, types
import ipywidgets, matplotlib.pyplot
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

def refuse(thread):
    raise RuntimeError("can't start new thread")

sys.modules.update(psutil=None, tornado=None)
threading.Thread.start = refuse
InteractiveShell.enable_gui = lambda shell, gui=None: None
shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
parent, shown = {}, {}
shell.kernel = types.SimpleNamespace(get_parent=lambda: parent)
shell.display_pub.clear_output = lambda wait: shown.clear()

def publish(data, metadata=None, transient=None, update=False):
    if not update or transient["display_id"] in shown:
        shown[transient["display_id"]] = data

async def run(cell, tells_of_its_end=True):
    parent.update(header={"msg_id": cell, "msg_type": "execute_request"}, content={})
    shown.clear()
    if tells_of_its_end:
        shell.run_cell(cell).raise_error()
    else:
        (await shell.run_cell_async(cell, transformed_cell=cell)).raise_error()
    await asyncio.sleep(0)
    print("\\npictures:", sum("image/png" in data for data in shown.values()))

async def main():
    import scipy.signal
    sys.platform = "emscripten"
    await run("from mplgames import Game2048, Minesweeper, evaluate")
    await run("game = Minesweeper(seed=1)")
    await run("game")
    await run("display(game); game")
    await run("import IPython; display(game); IPython.display.clear_output(); display(game)")
    await run("other = Game2048()", tells_of_its_end=False)
    await run("from mplgames.lab.exercises import check_merge")
    await run("results = evaluate(lambda tiles: 'left', other.board.fresh(), games=2, max_moves=1)")

shell.display_pub.publish = publish
asyncio.run(main())
"""


def test_a_game_shows_once_in_each_cell_that_names_it(monkeypatch):
    pytest.importorskip("anywidget")
    monkeypatch.setenv("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    done = subprocess.run([sys.executable, "-c", KERNEL], cwd=ROOT, capture_output=True, text=True)
    counts = re.findall(r"pictures: (\d)", done.stdout)
    assert counts == list("01111100"), done.stdout + done.stderr


def test_it_installs_without_psutil_and_tornado():
    from packaging.requirements import Requirement

    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    every = [*map(Requirement, setup["options"]["install_requires"].strip().splitlines())]
    for platform, left_out in [("emscripten", {"psutil", "tornado"}), ("linux", set())]:
        marked = [each for each in every if each.marker]
        here = {"sys_platform": platform}
        assert {each.name for each in marked if not each.marker.evaluate(here)} == left_out
