"""Both games and a plot in WebKitGTK and Firefox, on a page and in JupyterLab, with real input."""

import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import pytest
from browser import NO_DISPLAY, PANEL, Kernel, Lab, Notebook, Program, wait_until, write_notebook
from engines import RIGHT, WHEEL_UP, Firefox, WebKit

from mplgames.game2048 import Board

SETUP = """import matplotlib
matplotlib.use("module://mplgames.web")
import matplotlib.pyplot as plt
from mplgames import Game2048, Minesweeper"""
MINESWEEPER = "mines = Minesweeper(seed=1)"
GAME2048 = "tiles = Game2048(seed=1)"
PLOT = """fig, ax = plt.subplots(figsize=(5, 3))
ax.set(xlim=(0, 10), ylim=(0, 10))
log = []
for name in ["button_release_event", "figure_leave_event"]:
    fig.canvas.mpl_connect(name, lambda event: log.append(event.name))"""
MOVES = "[step.move for step in mines.history.steps[: mines.history.cursor]]"
VIEW = "[round(each) for each in ax.axis()]"


@pytest.fixture(scope="module", params=[WebKit, Firefox])
def tab(request, display, tmp_path_factory):
    if not shutil.which(request.param.program):
        pytest.skip(f"needs {request.param.program}")
    with request.param(display, tmp_path_factory.mktemp("browser")) as tab:
        yield tab


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if not all(map(find_spec, ("jupyterlab", "anywidget"))):
        pytest.skip("needs the notebook extra")
    with Lab(tmp_path_factory.mktemp("lab"), browser=None) as lab:
        yield lab


def play_minesweeper(tab):
    tab.comes_right("mines.fig")
    tab.click(tab.cell(3, 3, "mines"))
    tab.expect(MOVES, [["reveal", 3, 3]])
    covered = tab.ask("__import__('numpy').argwhere(~mines.board.clicked)[0].tolist()")
    tab.click(tab.cell(*covered, "mines"), RIGHT)
    tab.expect(f"{MOVES}[1:]", [["flag", *covered]])
    tab.xdotool("key", "u")
    tab.expect(f"len({MOVES})", 1)

    # Whether or not the browser allows the copy, the game must tell the truth about it.
    tab.evaluate("void (window.prompt = (words, text) => { window.offered = text })")
    tab.xdotool("key", "m")
    tab.click(tab.button("Share or save", "mines"))
    tab.click(tab.button("Copy ID", "mines"))

    def outcomes():
        return [
            "clipboard" in tab.ask("repr(mines._control.notice)"),
            tab.evaluate("window.offered") == tab.ask("mines.board_id()"),
        ]

    wait_until(lambda: any(outcomes()))
    assert not all(outcomes())
    tab.comes_right("mines.fig")


def play_2048(tab):
    tab.comes_right("tiles.fig")
    tab.click(tab.cell(1, 1, "tiles"))
    board, keys = Board(seed=1), ["Left", "Up", "Right", "Down", "Left"]
    for key in keys:
        board.move(key)
    tab.xdotool("key", *keys)
    tab.expect("tiles.board.get_state()", board.get_state())
    tab.comes_right("tiles.fig")


def pan_the_plot(tab):
    tab.comes_right("fig")
    tab.click(tab.middle("button[name=pan]"))
    tab.expect("fig.canvas.toolbar.mode.name", "PAN")
    tab.drag(*tab.points("ax", [(5, 5), (7, 5)]))
    tab.expect(f"{VIEW}, log[-1:]", [[-2, 8, 0, 10], ["button_release_event"]])

    tab.ask("log.clear()")
    tab.drag(*tab.points("ax", [(3, 5), (11, 5)]))  # which ends beside the figure
    tab.expect(f"{VIEW}, log", [[-10, 0, 0, 10], ["button_release_event", "figure_leave_event"]])

    tab.xdotool("key", "h")
    tab.expect(VIEW, [0, 10, 0, 10])
    tab.move(*tab.point("ax", (5, 5)))
    key = "x" if isinstance(tab, WebKit) else "ctrl"  # MiniBrowser keeps Ctrl+wheel for itself
    tab.xdotool("keydown", key, "click", WHEEL_UP, "sleep", 0.3, "keyup", key)
    tab.expect("0 < float(ax.get_xlim()[0]) < 5", True)
    assert tab.evaluate("devicePixelRatio") == 1
    tab.comes_right("fig")


@contextmanager
def running(script):
    program = Program(str(script), **NO_DISPLAY)
    try:
        yield program
    finally:
        errors = program.close()
    assert "Traceback" not in errors


def test_on_a_page(tab, tmp_path):
    script = tmp_path / "three.py"
    script.write_text("\nplt.show()\n".join([SETUP, MINESWEEPER, GAME2048, PLOT, ""]))
    with running(script) as program:
        tab.ask = program.ask
        tab.open(program.read("Open ").split()[0])
        for play in [play_minesweeper, play_2048]:
            play(tab)
            tab.click(tab.middle("header button"))
            tab.wait_for_address(program.read("Open ").split()[0])
        pan_the_plot(tab)
        tab.xdotool("key", "q")
        assert program.process.wait(30) == 0


def test_in_jupyterlab(tab, lab):
    name = type(tab).__name__
    write_notebook(lab.root / f"{name}.ipynb", [f"{SETUP}\n{MINESWEEPER}", GAME2048, PLOT])
    path = f"lab/workspaces/{name}/tree/{name}.ipynb"
    tab.open(f"http://127.0.0.1:{lab.port}/{path}?token={lab.token}")
    wait_until(lambda: tab.evaluate(Notebook.is_ready), 120)
    with Kernel(lab.folder, tab.evaluate(f"{Notebook.kernel}.id")) as kernel:
        tab.ask = kernel.ask
        tab.ask("None")
        for index, play in enumerate([play_minesweeper, play_2048, pan_the_plot]):
            tab.evaluate(f"{PANEL}.content.activeCellIndex = {index}")
            tab.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
            # Python swaps the widget for a picture, which the live canvas then covers.
            cover = "document.querySelector('.jp-mod-active .jp-RenderedImage + * canvas')"
            wait_until(lambda: tab.evaluate(f"{cover} !== null"), 90)  # noqa: B023
            play(tab)
    tab.evaluate(f"void {PANEL}.sessionContext.shutdown()")
