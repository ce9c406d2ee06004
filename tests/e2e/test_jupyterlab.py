"""Real JupyterLab in Chromium."""

import numpy as np
import pytest
from browser import CANVAS, Notebook, wait_until

from mplgames.game2048 import Board

SETUP = """%matplotlib widget
import gc, weakref
import matplotlib.pyplot as plt
from mplgames import Game2048, Minesweeper"""


@pytest.fixture
def notebook(lab):
    opened = []

    def start(*cells, scale=1, setup=SETUP):
        opened.append(Notebook(lab, [setup, *cells], scale))
        opened[-1].run(0)
        return opened[-1]

    yield start
    for each in opened:
        each.close()


def pictures(outputs):
    assert not [each for each in outputs if each["output_type"] == "error"]
    return sum("image/png" in each.get("data", {}) for each in outputs)


def comes_right(book, fig="game.fig"):
    return wait_until(lambda: book.stale_pixels(fig) == 0, 15)


CELLS = {
    "Minesweeper()": 1,
    "Minesweeper();": 1,
    "game = Minesweeper()": 1,
    "game": 1,
    "game = Minesweeper()\ngame": 1,
    "game = Game2048()\ndisplay(game)": 1,
    "game = Game2048()\nplt.show()": 1,
    "fig, ax = plt.subplots()\nMinesweeper(ax=ax)": 1,
    "Minesweeper()\nGame2048()": 2,
}


def test_a_game_appears_once_however_the_cell_is_written(notebook):
    cells = CELLS | {
        "Minesweeper().fig": 1,
        "Minesweeper().fig.canvas": 1,
        "game = Minesweeper()\ndisplay(game)\nplt.show()\ngame": 1,
        "plt.plot([1, 2]);": 1,
    }
    book = notebook(*cells)
    assert {cell: pictures(book.run(i)) for i, cell in enumerate(cells, 1)} == cells
    assert book.ask("len(game.ax.lines)") == 0


def test_inline_shows_a_picture_and_says_how_to_play(notebook):
    book = notebook(*CELLS, setup=SETUP.replace("%matplotlib widget", ""))
    assert {cell: pictures(book.run(i)) for i, cell in enumerate(CELLS, 1)} == CELLS
    (words,) = (each["text"] for each in book.outputs(1) if "text" in each)
    assert (words.count("\n"), "%matplotlib widget" in words) == (1, True)


def test_minesweeper_with_a_real_mouse(notebook):
    book = notebook("game = Minesweeper('expert', seed=1)")
    book.run(1)
    mouse = book.page.mouse
    assert book.page.locator(CANVAS).count() == 1
    mouse.dblclick(*book.cell(3, 3))
    mouse.click(*book.cell(1, 1), button="right")
    mouse.move(*book.cell(2, 1))
    for act, button in [("down", "left"), ("down", "right"), ("up", "left"), ("up", "right")]:
        getattr(mouse, act)(button=button)
    mouse.move(*book.cell(15, 29))
    mouse.down()
    mouse.move(1390, 990, steps=4)
    mouse.up()
    book.page.keyboard.down("Control")
    mouse.click(*book.cell(9, 9))
    book.page.keyboard.up("Control")
    moves = [["reveal", 3, 3], ["flag", 1, 1], ["chord", 2, 1], ["flag", 9, 9]]
    wait_until(lambda: book.ask("[step.move for step in game.history.steps]") == moves)
    comes_right(book)

    shown = book.ask("game.readouts()[1].value")
    wait_until(lambda: book.ask("game.readouts()[1].value") != shown)
    book.ask("None", "game.fig.savefig(__import__('io').BytesIO(), dpi=50); game.flag(0, 0)")
    comes_right(book)
    assert book.ask("int(__import__('numpy').asarray(game.fig.canvas.buffer_rgba())[..., 3].min())")

    book.ask("None", "host = weakref.ref(game._connection); plt.close(game.fig); del game")
    wait_until(lambda: book.ask("host() is None", "gc.collect()"))


def test_2048_leaves_no_ghosts_in_a_slow_browser(notebook):
    book = notebook("game = Game2048(5, seed=2)", scale=2)
    book.run(1)
    assert book.ask("game._connection.lacks_keys")
    book.page.mouse.click(*book.cell(0, 0))
    book.context.new_cdp_session(book.page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    board = Board(5, seed=2)
    for key in np.random.default_rng(1).choice(["Up", "Right", "Down", "Left"], 50).tolist():
        book.page.keyboard.press(f"Arrow{key}")
        board.move(key)
    wait_until(lambda: book.ask("game.board.get_state()") == board.get_state(), 60)
    book.settle(1500)
    comes_right(book)
    assert book.ask("game._connection.artist.scene.cells.codes.tolist()") == board.tiles.tolist()


def test_two_games_autoplay_and_errors_in_one_figure(notebook):
    book = notebook(
        "fig, (left, right) = plt.subplots(1, 2, figsize=(9, 5))\n"
        "mines, game = Minesweeper(ax=left, seed=3), Game2048(ax=right, seed=4)\n"
        "mines.on('move', lambda game: 1 / 0)"
    )
    book.run(1)
    book.page.mouse.click(*book.cell(1, 1))
    for key in "wdsa":
        book.page.keyboard.press(key)
    book.page.mouse.click(*book.cell(3, 3, "mines"))
    book.page.keyboard.press("ArrowUp")
    wait_until(lambda: "ZeroDivisionError" in str([each.get("text") for each in book.outputs(1)]))
    assert book.ask("[mines.board.turn, game.board.turn, right.get_yscale()]") == [1, 4, "linear"]
    book.ask("None", "pilot = game.autoplay()")
    wait_until(lambda: book.ask("game.board.turn") > 10)
    book.ask("None", "pilot.pause()")
    comes_right(book)
