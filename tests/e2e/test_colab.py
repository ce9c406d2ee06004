"""Colab's package versions, in the classic Notebook that they bring. .ci/run installs them.

Colab's own page cannot be run. Like it and VS Code, this one keeps a widget in its output.
"""

import runpy
import shutil
from importlib.metadata import distributions

import pytest
from browser import CANVAS, ROOT, Classic, ClassicNotebook, holds_the_game, wait_until

__test__ = any(each.version < "7" for each in distributions(name="notebook"))

# Colab runs the first two lines before any cell.
SETUP = """%matplotlib inline
import ipywidgets, matplotlib, matplotlib.pyplot as plt
from IPython.display import clear_output
from mplgames import Game2048, Minesweeper"""


@pytest.fixture
def classic(browser, tmp_path):
    with Classic(tmp_path, browser) as server:

        def start(*cells):
            book = ClassicNotebook(server, cells)
            server.callback(book.close)
            book.run(0, quiet=0)
            return book

        yield start


def test_both_games_play_and_are_saved_as_they_were_left(classic):
    book = classic(SETUP, "mines = Minesweeper(seed=1)\nplt.plot([1]);", "game = Game2048(seed=1)")
    book.run(1)
    book.page.mouse.click(*book.cell(3, 3, "mines"))
    book.expect("mines.board.turn", 1)
    book.comes_right("mines.fig")

    book.run(2)
    book.page.mouse.click(*book.cell(0, 0))
    first = book.outputs(2)
    book.page.keyboard.type("asd")
    wait_until(lambda: book.outputs(2) != first, note="a new picture")
    book.page.keyboard.type("wasd", delay=50)  # the output was rebuilt, and must keep the keys
    outputs = book.save_by_keys().cells[2].outputs
    assert holds_the_game(book, outputs)
    assert set(outputs[0].data) == {"image/png", "text/plain"}
    assert book.ask("game.board.turn") == 7
    assert book.page.locator(CANVAS).count() == 2

    book.open()
    book.page.mouse.click(*book.cell(0, 0))
    book.page.keyboard.type("wa")
    assert holds_the_game(book, book.save_by_keys().cells[2].outputs)
    assert book.ask("game.board.turn") == 9

    book.ask("None", "game.autoplay(interval=0.01)")  # so that frames are still on their way
    book.page.evaluate("Jupyter.notebook.kernel.restart()")
    book.area(2).locator("img:visible").wait_for()
    book.settle()
    assert not book.page.locator(CANVAS).count()


def test_each_way_to_show_a_figure_shows_it_once(classic):
    cells = [
        "game = Minesweeper()\ndisplay(game)\ngame",
        "for _ in range(3):\n    clear_output()\n    display(game)",
        "ipywidgets.HBox([Game2048().fig.canvas])",
        "@ipywidgets.interact(size=(3, 6))\ndef play(size=4):\n    return Game2048(size)",
        "matplotlib.use('module://mplgames.web')\nplt.plot([2, 1, 3]); plt.show()",
        "plt.plot([2, 1, 3]); plt.show()",
    ]
    book = classic(SETUP, *cells)
    for index, cell in enumerate(cells, 1):
        book.run(index)
        wait_until(lambda: book.area(index).locator(CANVAS).count() == 1, note=cell)  # noqa: B023


def test_a_lesson_runs_in_the_kernel(tmp_path):
    rebuild = runpy.run_path(ROOT / "notebooks" / "rebuild.py")["rebuild"]
    copy = tmp_path / "lesson.ipynb"
    shutil.copy(ROOT / "notebooks" / "3-arrays.ipynb", copy)
    rebuild(copy)
    assert copy.read_text("utf-8").count('"image/png": "') >= 5


def test_grade_runs_in_the_kernel(classic):
    book = classic(
        "from pathlib import Path\n"
        "from mplgames import grade\n"
        "from mplgames.game2048 import Board\n"
        "Path('ada.py').write_text('from mplgames.game2048.agents import greedy as play')\n"
        "table = grade('ada.py', Board(3), games=2).to_pandas()"
    )
    assert book.ask("table[['games', 'forfeits']].values.tolist()") == [[2, 0]]
