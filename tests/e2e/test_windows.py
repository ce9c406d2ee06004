"""Real Tk and Qt windows on a virtual screen, played with xdotool."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from browser import ROOT, Program, wait_until
from PIL import ImageGrab

from mplgames.core.storage.journal import resume
from mplgames.game2048 import Board

TOOLKITS = {"TkAgg": "tkinter", "QtAgg": "PySide6"}


@pytest.fixture(params=TOOLKITS)
def backend(request):
    require(request.param)
    return request.param


def require(backend):
    pytest.importorskip(TOOLKITS[backend], exc_type=ImportError)
    if backend == "QtAgg":
        ask = (
            "from mplgames.toolkit.display.command_line import *; print(why_qt_cannot_show() or '')"
        )
        env = os.environ | {"QT_QPA_PLATFORM": "xcb"}
        answer = subprocess.check_output([sys.executable, "-c", ask], cwd=ROOT, env=env, text=True)
        if answer.strip():
            pytest.skip(answer.strip())


class Window(Program):
    """A program on the virtual screen."""

    def __init__(self, display, backend, *arguments, **variables):
        self.display = display
        usual = {"DISPLAY": display, "MPLBACKEND": backend, "QT_QPA_PLATFORM": None}
        super().__init__(*arguments, **usual | variables)

    def expect(self, expression, value):
        with suppress(AssertionError):
            wait_until(lambda: self.ask(expression) == value)
            return
        assert self.ask(expression) == value

    def do(self, *words):
        env = os.environ | {"DISPLAY": self.display}
        subprocess.run(["xdotool", *map(str, words)], env=env, check=True)

    def point(self, row, col, game=0):
        self.do("mousemove", "--", *self.ask(f"on_screen(games()[{game}], {row}, {col})"))

    def stale_pixels(self):
        left, top, right, bottom = self.ask("canvas_box()")
        shown = np.asarray(ImageGrab.grab((left, top, right, bottom), xdisplay=self.display))
        drawn = np.load(self.ask("full_redraw()"))[: bottom - top, : right - left, :3]
        return int((shown != drawn).any(axis=-1).sum())


@contextmanager
def window(display, backend, *arguments, **variables):
    opened = Window(display, backend, *arguments, **variables)
    try:
        opened.expect("all(game._connection.artist.was_drawn for game in games())", True)
        time.sleep(0.3)
        opened.point(0, 0)
        opened.do("mousemove_relative", 1, 1)
        opened.ask("focus()")
        yield opened
    finally:
        errors = opened.close()
    assert "Traceback" not in errors


def test_minesweeper_with_a_real_mouse(display, backend):
    with window(display, backend, "-m", "mplgames.minesweeper", "--level=expert", "--seed=1") as w:
        w.expect("'scipy.signal' in sys.modules", True)
        w.point(3, 3)
        w.do("mousedown", 1)
        w.expect("game().ui.pressed", [[3, 3], "left"])
        assert w.ask("game().board.status") == "ready"
        w.do("mouseup", 1)
        w.expect("game().board.start", [3, 3])
        for cell in [(1, 1), (1, 7)]:
            w.point(*cell)
            w.do("click", 3)
        w.point(2, 2)
        w.do("mousedown", 3, "mousedown", 1, "mouseup", 3, "mouseup", 1)
        w.point(2, 1)
        w.do("click", "--repeat", 2, "--delay", 60, 1)
        w.point(9, 9)
        w.do("keydown", "ctrl", "click", 1, "keyup", "ctrl")
        w.expect("game().history.steps[-1].move", ["flag", 9, 9])
        assert ["chord", 2, 1] in w.ask("[step.move for step in game().history.steps]")
        w.expect("game().elapsed > 1", True)
        w.ask("setattr(game().history.clock, 'running', False), game().say('Stopped')")
        wait_until(lambda: w.stale_pixels() == 0, 5)
        w.do("key", "ctrl+b")
        w.expect("game().board.shape, canvas_box()[2] - canvas_box()[0] < 450", [[8, 8], True])
        w.do("key", "ctrl+z")
        w.expect("game().board.start", [3, 3])


@pytest.mark.parametrize(("backend", "scale"), [("TkAgg", "1"), ("QtAgg", "1.5"), ("QtAgg", "2")])
def test_2048_takes_a_burst_of_keys_and_survives_being_killed(display, backend, scale):
    require(backend)
    keys = np.random.default_rng(1).choice(["Up", "Right", "Down", "Left"], 50).tolist()
    with window(
        display, backend, "-m", "mplgames.game2048", "--size=5", QT_SCALE_FACTOR=scale
    ) as w:
        board = Board(5, seed=w.ask("game().board.seed"))
        for key in keys:
            board.move(key)
        w.do("key", "--delay", 0, *keys)
        w.expect("game().board.get_state()", board.get_state())
        w.expect("game()._control.animation is None", True)
        wait_until(lambda: w.stale_pixels() == 0, 5)
        w.process.send_signal(signal.SIGKILL)
        w.process.wait()
    assert resume(Board(5)).board.get_state() == board.get_state()


def test_each_notch_of_the_wheel_zooms(display, backend):
    with window(display, backend, "-m", "mplgames.minesweeper", "--rows=99", "--cols=99") as w:
        w.point(50, 50)
        size = "game()._connection.artist.scene.geometry.size"
        for _ in range(2):
            before = w.ask(size)
            w.do("click", 4)
            w.expect(f"{size} > {before}", True)


def test_closing_and_starting_again_resumes_a_paused_game(display, backend):
    with window(display, backend, "-m", "mplgames.minesweeper", "--level=expert") as w:
        w.point(3, 3)
        w.do("click", 1)
        w.expect("game().board.turn", 1)
        state = w.ask("game().board.get_state()")
        w.do("key", "ctrl+w")
        assert w.process.wait(30) == 0
    with window(display, backend, "-m", "mplgames.minesweeper", "--level=EXPERT") as w:
        assert w.ask("game().board.get_state(), game().ui.paused") == [state, True]
    with window(display, backend, "-m", "mplgames.minesweeper", "--level=expert", "--new") as w:
        assert w.ask("game().board.status") == "ready"


def test_both_games_in_one_window(display, backend):
    with window(display, backend, str(ROOT / "examples" / "dashboard.py")) as w:
        w.point(1, 1, game=1)
        w.do("click", 1, "key", "Left", "Down", "s", "l")
        w.do("mousemove", *(edge - 150 for edge in w.ask("canvas_box()")[2:]), "key", "q")
        w.expect("games()[1].board.turn >= 2", True)
        w.point(3, 3, game=0)
        w.do("click", 1)
        w.expect("games()[0].board.turn", 1)
        turns = w.ask("games()[1].board.turn")
        w.do("key", "Up", "u")
        w.expect("[game.board.turn for game in games()]", [0, turns])


def test_snake_pauses_when_its_window_loses_the_keys(display, backend):
    with window(display, backend, str(ROOT / "examples" / "snake.py")) as w:
        w.ask("setattr(game(), 'tick_seconds', 60)")
        w.do("key", "Up")
        w.expect("game().board.status, game().ui.paused", ["playing", False])
        with window(display, backend, str(ROOT / "examples" / "life.py")):
            w.expect("game().ui.paused", True)


def test_the_embedding_examples(display, backend):
    example = {"TkAgg": "embed_in_tk.py", "QtAgg": "embed_in_qt.py"}[backend]
    with window(display, backend, str(ROOT / "examples" / example)) as w:
        w.point(1, 1)
        w.do("click", 1, "key", "Left", "Down")
        w.expect("game().board.turn > 0", True)


@pytest.mark.parametrize("inherited", [None, "module://matplotlib_inline.backend_inline"])
def test_the_command_opens_a_window_that_shows_when_qt_cannot(display, tmp_path, inherited):
    require("TkAgg")
    (tmp_path / "libxcb-cursor.so.0").touch()
    with window(
        display, inherited, "-m", "mplgames.minesweeper", LD_LIBRARY_PATH=str(tmp_path)
    ) as w:
        assert w.ask("type(game().fig.canvas).__name__") == "FigureCanvasTkAgg"
