"""Games in the user's own figure under ``%matplotlib widget``, in real JupyterLab."""

import os
from contextlib import closing

import numpy as np
import pytest
from browser import PANEL, ROOT, decode, holds_the_game, pictures, wait_until
from frontend import Frontend
from PIL import Image

pytestmark = pytest.mark.slow

SETUP = """%matplotlib widget
import time, ipywidgets, matplotlib.pyplot as plt
from mplgames import Game2048, Minesweeper"""
FIGURE = "fig, ax = plt.subplots(figsize=(5, 5))"
MINES = "game = Minesweeper(ax=ax, seed=3)\ngame.readouts = lambda: ()  # no clock in the pictures"
TILES = "game = Game2048(ax=ax, seed=3)"
BOX = """with plt.ioff():
    fig, ax = plt.subplots(figsize=(5, 5))
box = ipywidgets.VBox([ipywidgets.HBox([fig.canvas, ipywidgets.Label("Good luck")])])
display(box)"""
WIDGET = ".jupyter-matplotlib"
# ipympl encodes the picture for its widget's state from a canvas that is not on the page.
NOTE_ENCODING = """() => {
    window.encoded = [];
    const usual = HTMLCanvasElement.prototype.toDataURL;
    HTMLCanvasElement.prototype.toDataURL = function () {
        const url = usual.call(this);
        if (!this.isConnected) encoded.push(url.split(",")[1]);
        return url;
    };
}"""


def is_only_a_picture(outputs):
    return [set(output["data"]) for output in outputs] == [{"image/png", "text/plain"}]


@pytest.mark.parametrize(
    "cells",
    [(f"{FIGURE}\n{MINES}",), (FIGURE, MINES), (f"{BOX}\n{MINES}",)],
    ids=["one cell", "shown before", "in a box"],
)
def test_play_save_reload_and_play_on(notebook, cells):
    book = notebook(SETUP, *cells, scale=2)
    for index in range(len(cells)):
        book.run(index + 1)
    book.comes_right()
    book.page.mouse.click(*book.cell(3, 3))
    saved = book.save_by_keys().cells[1].outputs
    assert book.ask("game.board.turn, type(fig.canvas).__module__") == [1, "ipympl.backend_nbagg"]
    assert is_only_a_picture(saved)
    assert holds_the_game(book, saved)

    wait_until(lambda: not book.page.evaluate(f"{PANEL}.context.model.dirty"))  # the save has ended
    book.page.keyboard.press("u")  # the game still has the keys
    book.expect("game.board.turn", 0)
    assert book.page.evaluate(f"{PANEL}.context.model.dirty")  # so an export saves first
    assert holds_the_game(book, book.save().cells[1].outputs)

    book.open()
    book.comes_right()
    assert book.area(1).get_by_text("Good luck").count() == (BOX in cells[0])
    book.page.mouse.click(*book.cell(5, 5))
    book.expect("game.board.turn", 1)
    assert holds_the_game(book, book.save().cells[1].outputs)


def test_each_output_keeps_its_picture_and_outlives_the_kernel(notebook):
    book = notebook(SETUP, f"{FIGURE}\n{TILES}", "game.move('up')\ngame", "time.sleep(5)")
    book.run(1)
    book.comes_right()
    book.page.mouse.click(*book.cell(1, 1))
    book.page.keyboard.press("ArrowLeft")
    first = book.save_by_keys().cells[1].outputs  # while the tiles slide
    assert book.ask("game.board.turn") == 1
    assert holds_the_game(book, first)

    book.run(2)
    book.comes_right()
    book.start(3)
    while_busy = book.save().cells
    book.page.evaluate("async () => { await ran }")
    assert np.array_equal(pictures(while_busy[2].outputs), [book.shown()])
    assert np.array_equal(pictures(while_busy[1].outputs), pictures(first))

    book.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    assert np.array_equal(pictures(book.save().cells[2].outputs), [book.shown()])
    book.open()
    book.area(1).locator(".jp-RenderedImage img").wait_for()
    assert book.page.locator(WIDGET).count() == 0
    assert book.page.get_by_text("model not found").count() == 0


def test_a_slide_ends_right_in_a_browser_that_drops_frames(notebook):
    count = "sent = []\nusual = fig.canvas.send_binary\n"
    count += "fig.canvas.send_binary = lambda png: (sent.append(png), usual(png))"
    book = notebook(SETUP, f"{FIGURE}\n{TILES}\n{count}")
    book.run(1)
    book.comes_right()
    book.page.mouse.click(*book.cell(1, 1))
    book.comes_right()
    book.ask("sent.clear()")
    book.devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    book.page.keyboard.press("ArrowLeft")
    book.expect("game.board.turn, game._control.animation is None", [1, True])
    book.comes_right()
    assert book.ask("len(sent)") > 1
    assert book.stale_pixels() == 0


def test_the_state_of_the_widget_keeps_the_latest_picture(notebook):
    book = notebook(SETUP, f"{FIGURE}\n{MINES}")
    book.run(1)
    book.comes_right()
    book.page.evaluate(NOTE_ENCODING)
    book.page.mouse.click(*book.cell(3, 3))
    book.expect("game.board.turn", 1)
    book.comes_right()
    wait_until(lambda: book.page.evaluate("encoded.length"))

    def has_encoded_the_screen():
        return np.array_equal(decode(book.page.evaluate("encoded.at(-1)")), book.shown())

    wait_until(has_encoded_the_screen)


def test_figures_that_close_during_run_all_leave_their_pictures(notebook):
    moves = "for way in ['left', 'down', 'right']: game.move(way)"
    book = notebook(
        SETUP,
        f"{FIGURE}\n{TILES}",
        f"{moves}\nplt.close('all')",
        f"{FIGURE}\n{TILES}\nplt.show()\n{moves}\nplt.close(fig)",
        "game.board.plot()\nplt.show()\nplt.close()",
        f"{FIGURE}\n{TILES}\n{moves}",
    )
    book.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    book.comes_right()
    cells = book.save().cells
    for index in (1, 3):  # the last game has had the same moves
        assert is_only_a_picture(cells[index].outputs)
        assert holds_the_game(book, cells[index].outputs)
    assert is_only_a_picture(cells[4].outputs)


def test_a_box_of_two_games_is_saved_as_two_pictures(notebook):
    book = notebook(
        SETUP,
        "with plt.ioff():\n    axes = [plt.figure(figsize=(3, 4)).add_subplot() for _ in 'ab']\n"
        "other, game = (Game2048(ax=ax, seed=seed) for seed, ax in enumerate(axes))\n"
        "ipywidgets.HBox([ax.figure.canvas for ax in axes])",
    )
    book.run(1)
    book.comes_right()
    first, second = book.save().cells[1].outputs
    assert holds_the_game(book, [first], "other.fig")
    assert holds_the_game(book, [second])
    book.open()
    wait_until(lambda: (book.page.locator(WIDGET).count(), len(book.outputs(1))) == (2, 1))
    book.comes_right()
    book.page.evaluate(f"{PANEL}.sessionContext.shutdown()")  # which closes the figures
    assert [is_only_a_picture([each]) for each in book.save().cells[1].outputs] == [True, True]


def test_a_later_plot_has_its_own_figure_and_closing_leaves_the_picture(notebook):
    book = notebook(SETUP, f"{FIGURE}\n{MINES}", "plt.plot([1, 2]);", "plt.close('all')")
    book.run(1)
    book.comes_right()
    book.page.mouse.click(*book.cell(3, 3))  # which makes it pyplot's current figure
    book.expect("game.board.turn", 1)
    book.comes_right()
    played = book.drawn()
    assert len(pictures(book.run(2))) == 1
    assert book.ask("len(ax.lines), len(plt.get_fignums())") == [0, 2]
    book.run(3)
    wait_until(lambda: is_only_a_picture(book.outputs(1)))
    assert np.array_equal(pictures(book.save().cells[1].outputs), [played])


def test_closing_a_figure_straight_after_a_move_leaves_the_last_board(notebook):
    close = "fig.savefig('last.png')\nplt.close(fig)"
    start = f"{FIGURE}\n{TILES}"
    book = notebook(SETUP, start, close, start, f"game.move('left')\ngame.move('up')\n{close}")
    for index, by_keys in [(1, True), (3, False)]:
        book.run(index)
        book.comes_right()
        if by_keys:
            book.page.mouse.click(*book.cell(1, 1))
            book.page.keyboard.press("ArrowLeft")
            book.expect("game.board.turn", 1)
        book.run(index + 1)
        wait_until(lambda index=index: is_only_a_picture(book.outputs(index)))
        saved = pictures(book.save().cells[index].outputs)
        assert np.array_equal(saved, [Image.open(book.path.with_name("last.png"))])


def test_a_still_and_a_plot_beside_a_game_are_saved_as_pictures(notebook):
    book = notebook(
        SETUP,
        "with plt.ioff():\n    plot, fig = plt.figure(figsize=(3, 2)), plt.figure(figsize=(3, 4))\n"
        "plot.add_subplot().plot([1, 2])\ngame = Game2048(ax=fig.add_subplot(), seed=3)\n"
        "ipywidgets.HBox([plot.canvas, fig.canvas])",
        "still = game.board.plot(annotate=game.board.tiles).figure",
    )
    for index in (1, 2):
        book.run(index)
        book.settle()
    _, box, still = book.save().cells
    assert holds_the_game(book, box.outputs[:1], "plot")
    assert holds_the_game(book, box.outputs[1:])
    assert is_only_a_picture(still.outputs)
    assert holds_the_game(book, still.outputs, "still")
    book.open()
    wait_until(lambda: (book.page.locator(WIDGET).count(), len(book.outputs(1))) == (3, 1))


def test_the_toolbar_is_clear_of_the_game_and_pan_is_explained(notebook):
    book = notebook(SETUP, f"ax = plt.figure(figsize=(5, 5)).add_axes((0, 0, 1, 1))\n{MINES}")
    book.run(1)
    book.comes_right()
    cell, canvas = book.cell(3, 3), book.box()
    book.page.mouse.move(*cell)
    toolbar = book.page.locator(".jupyter-matplotlib-toolbar").first
    assert toolbar.bounding_box()["y"] >= canvas["y"] + canvas["height"] - 2
    pan = toolbar.locator("button[title*='pan' i]")
    words = "game._control.advice"
    pan.click()
    book.page.mouse.click(*cell)
    book.expect(f"{words} and {words}.words", "Turn off the toolbar's Pan to play")
    pan.click()
    book.page.mouse.move(*cell)
    book.expect(words, None)
    book.page.mouse.click(*cell)
    book.expect("game.board.turn", 1)
    book.ask("None", "game.close()")
    assert book.ask("ax.figure.canvas.toolbar_position") == "left"


def test_pyplot_reaches_a_game_only_in_its_own_cell_or_when_asked(tmp_path):
    with closing(Frontend(tmp_path)) as book:
        book.run(SETUP)
        book.run(FIGURE)
        book.run(f"{MINES}\nplt.title('Mines');")
        assert book.ask("ax.get_title(), len(plt.get_fignums())") == ["Mines", 1]
        assert len(book.run("display(fig)\ndisplay(fig.canvas)\ngame")) == 1
        book.run("plt.figure(fig)\nplt.title('Asked');")
        book.run("plt.title('Elsewhere')\nplt.close()")
        assert book.ask("ax.get_title(), len(plt.get_fignums())") == ["Asked", 1]
        book.run("game.close()")
        book.run("plt.plot([1, 2]);")
        assert book.ask("len(ax.lines)") == 1
        assert book.ask("len(__import__('pickle').dumps(fig)) > 0")


def test_a_figure_that_fails_to_draw_still_closes(tmp_path):
    with closing(Frontend(tmp_path)) as book:
        book.run(SETUP)
        book.run(f"{FIGURE}\n{MINES}")
        book.run("fig.text(0, 0, '$^$')\nplt.close(fig)")
        assert book.ask("plt.get_fignums(), game._connection.is_open") == [[], False]


def test_nbconvert_gives_each_slide_its_own_picture(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    steps = [
        f"{FIGURE}\n{MINES}",
        "game.reveal(3, 3)\ndisplay(game)",
        "display(game)",
        "game.undo()",
    ]
    cells = [f"{step}\nfig.savefig('{index}.png')" for index, step in enumerate(steps)]
    book = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [SETUP, *cells])])
    env = os.environ | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(tmp_path)}
    NotebookClient(book).execute(cwd=tmp_path, env=env)
    # The last output follows a later cell that shows nothing.
    for cell, index in zip(book.cells[1:4], [0, 1, 3], strict=True):
        assert is_only_a_picture(cell.outputs)
        assert np.array_equal(pictures(cell.outputs), [Image.open(tmp_path / f"{index}.png")])
