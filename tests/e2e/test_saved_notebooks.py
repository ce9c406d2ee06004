"""A saved notebook holds each game as it was left.

No cell is run and no mouse is moved between an action and the save. Questions to the kernel come
only afterwards, since they too would renew the picture.
"""

import zlib

import numpy as np
from browser import CANVAS, PANEL, decode, holds_the_game, pictures, wait_until

SETUP = """import io, ipywidgets, itertools, matplotlib.pyplot as plt
from mplgames import Game2048, Minesweeper"""
GAME = "game = Game2048(seed=1)"
BOXED = """boxed = Game2048(seed=2)
display(ipywidgets.HBox([boxed.fig.canvas, ipywidgets.Label("Good luck")]))
boxed.fig.canvas.keep_picture()"""


def renewed(book, index, action):
    """Do something, and wait until a cell's picture is new and has caught up with the screen."""
    before = book.outputs(index)
    action()
    wait_until(lambda: book.outputs(index) != before, note="a new picture")
    book.settle(1000)

    def has_caught_up():  # but for the last rows, where only the screen says "Click to play"
        screen = book.area(index).locator(CANVAS).evaluate("canvas => canvas.toDataURL()")
        (picture,) = pictures(book.outputs(index))
        return np.array_equal(picture[:-80], decode(screen.split(",")[1])[:-80])

    wait_until(has_caught_up)


def reopen_tab(book):
    book.save()
    book.page.evaluate(f"{PANEL}.dispose()")
    command = f"jupyterapp.commands.execute('docmanager:open', {{path: {book.path.name!r}}})"
    book.page.evaluate(f"{command}.then(() => null)")
    book.connect()


def play(book, keys, index):
    book.area(index).locator(CANVAS).focus()
    book.page.keyboard.type(keys)


def test_moves_by_another_widget_and_by_keys_just_before_ctrl_s(notebook):
    book = notebook(
        SETUP,
        GAME,
        "ways, button = itertools.cycle(['left', 'down']), ipywidgets.Button(description='Go')\n"
        "button.on_click(lambda button: game.move(next(ways)))\nbutton",
    )
    book.run(1)
    book.run(2)
    renewed(book, 1, lambda: book.area(2).get_by_role("button").click(click_count=5))
    assert holds_the_game(book, book.save().cells[1].outputs)
    assert book.ask("game.board.turn") == 5

    play(book, "wdsa", 1)
    assert holds_the_game(book, book.save_by_keys().cells[1].outputs)
    assert book.ask("game.board.turn") == 9


def test_games_play_on_and_are_saved_after_reopening_and_reloading(notebook):
    book = notebook(SETUP, GAME, BOXED, "game")
    book.run(1)
    book.run(2)
    reopen_tab(book)
    renewed(book, 1, lambda: play(book, "asd", 1))
    assert holds_the_game(book, book.save().cells[1].outputs)
    assert book.ask("game.board.turn") == 3
    book.run(3)
    play(book, "w", 3)
    book.expect("game.board.turn", 4)
    book.comes_right()

    book.save()
    book.open()
    play(book, "as", 2)
    first_slide = pictures(book.outputs(1))
    renewed(book, 3, lambda: play(book, "asd", 1))
    cells = book.save().cells
    assert np.array_equal(pictures(cells[1].outputs), first_slide)
    assert holds_the_game(book, cells[3].outputs)
    assert holds_the_game(book, cells[2].outputs, "boxed.fig")
    assert book.ask("game.board.turn, boxed.board.turn") == [7, 2]

    book.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
    book.area(2).get_by_text("has stopped").wait_for()
    assert book.area(2).locator("img:visible").count() == 1
    reopen_tab(book)
    for index in (1, 2):
        book.area(index).locator("img:visible").wait_for()
    assert not book.page.locator(CANVAS).count()


def test_each_slide_keeps_its_own_picture_until_the_later_ones_are_deleted(notebook):
    slides = [f"game.move({way!r}); game" for way in ["left", "down", "right", "up", "left"]]
    book = notebook(SETUP, GAME, *slides)
    book.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    wait_until(lambda: "widget-view" not in str([book.outputs(index) for index in range(7)]))

    def saved():
        return [pictures(cell.outputs) for cell in book.save().cells[1:]]

    before = saved()
    assert len({picture.tobytes() for (picture,) in before}) == 6
    book.run(6)
    renewed(book, 6, lambda: play(book, "sd", 6))
    assert np.array_equal(saved()[:5], before[:5])
    assert holds_the_game(book, book.outputs(6))

    book.page.evaluate(f"{PANEL}.model.sharedModel.deleteCellRange(3, 7)")
    book.area(2).locator(CANVAS).click()
    renewed(book, 2, lambda: book.page.keyboard.type("wa"))
    assert np.array_equal(saved()[0], before[0])
    assert holds_the_game(book, book.outputs(2))


def test_autoplay_is_saved_at_rest_and_a_restart_leaves_pictures(notebook):
    book = notebook(
        SETUP,
        "game, stills = Game2048(6, seed=1), []\n"
        "def keep(game):\n"
        "    game.fig.savefig(file := io.BytesIO(), format='rgba')\n"
        "    stills.append(zlib.crc32(file.getvalue()))\n"
        "import zlib; game.on('move', keep)\n"
        "pilot = game.autoplay(game.agents()['random'], interval=0.06)",
        "waiting = Game2048(seed=1)\nipywidgets.HBox([waiting.fig.canvas])",
    )
    book.run(1, quiet=0)
    first = book.outputs(1)
    wait_until(lambda: not np.array_equal(pictures(book.outputs(1)), pictures(first)))
    (saved,) = pictures(book.save().cells[1].outputs)
    book.ask("None", "pilot.pause()")
    assert zlib.crc32(saved.tobytes()) in book.ask("stills")

    book.run(2, quiet=1500)
    live = book.shown()
    assert holds_the_game(book, book.outputs(1))
    book.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    wait_until(lambda: not book.page.locator(CANVAS).count())
    assert book.area(1).locator("img").is_visible()
    assert all("has stopped" in book.area(index).inner_text() for index in (1, 2))
    still = book.area(2).locator("img:visible").get_attribute("src").split(",")[1]
    (still,) = pictures([{"data": {"image/png": still}}])
    assert still.shape == live.shape
    assert 0 < (still != live).any(axis=-1).mean() < 0.1  # it no longer says "Click to play"


def test_a_running_clock_leaves_the_notebook_saved(notebook):
    book = notebook(SETUP, "game = Minesweeper(seed=1)")
    book.run(1)
    renewed_from = book.outputs(1)
    book.page.mouse.click(*book.cell(3, 3))
    wait_until(lambda: book.outputs(1) != renewed_from)
    book.save_by_keys()
    for _ in range(5):  # ticks, which last longer than a figure that never rests has to wait
        before = book.shown()
        wait_until(lambda: (book.shown() != before).any(), note="the clock")  # noqa: B023
    assert not book.page.evaluate(f"{PANEL}.context.model.dirty")


def test_each_cell_starts_a_new_figure_and_callbacks_keep_theirs(notebook):
    plot = "plt.plot([2, 1, 3]); plt.show()"
    book = notebook(
        f"{SETUP}\nimport matplotlib\nmatplotlib.use('module://mplgames.web')",
        "fig, ax = plt.subplots(figsize=(3, 2))\n"
        "fig.canvas.mpl_connect('key_press_event', lambda event: plt.title(event.key));",
        plot,
        f"{plot}\n{plot}",
        "plt.imshow([[1, 2]]);",
        "@ipywidgets.interact(top=(1, 5))\ndef plot(top=1):\n    plt.cla(); plt.plot([0, top])",
    )
    for index, count in [(1, 1), (2, 1), (2, 1), (3, 2), (4, 1), (5, 1)]:
        book.run(index, quiet=0)
        wait_until(lambda: book.area(index).locator(CANVAS).count() == count, note=index)  # noqa: B023
    for _ in range(2):
        before = book.shown()
        book.area(5).get_by_role("slider").press("ArrowRight")
        wait_until(lambda: not np.array_equal(book.shown(), before))  # noqa: B023
    renewed(book, 1, lambda: play(book, "x", 1))
    assert book.ask("ax.get_title(), len(ax.images), len(ax.lines)") == ["x", 0, 0]
    assert book.area(5).locator(CANVAS).count() == 1

    for call in ["plt.ginput(1)", "fig.ginput(timeout=0)", "plt.waitforbuttonpress()"]:
        attempt = f"try: said = {call}\nexcept RuntimeError as error: said = str(error)"
        assert "mpl_connect" in book.ask("said", attempt)
    book.ask("plt.close('all')")
    wait_until(lambda: not book.page.locator(CANVAS).count())
    assert book.ask("matplotlib._pylab_helpers.Gcf.destroy_all.__qualname__") == "Gcf.destroy_all"
