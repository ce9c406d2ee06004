"""The games in real JupyterLab, in Chromium."""

import re
import subprocess
import sys
from base64 import b64encode
from contextlib import closing

import numpy as np
import pytest
from browser import (
    CANVAS,
    PANEL,
    PHONE,
    Lab,
    Notebook,
    Server,
    SlowLink,
    decode,
    holds_the_game,
    pictures,
    wait_until,
    write_notebook,
)

from mplgames.game2048 import Board

SETUP = """import gc, pathlib, time, weakref
import ipywidgets, matplotlib.pyplot as plt
from IPython.display import clear_output
from mplgames import Game2048, Minesweeper, evaluate"""
IPYMPL = f"%matplotlib widget\n{SETUP}"
# How many games each cell shows, and how many other pictures.
CELLS = {
    "Minesweeper()": (1, 0),
    "Minesweeper();": (1, 0),
    "game = Minesweeper()": (1, 0),
    "game": (1, 0),
    "game = Game2048()\nplt.show()": (1, 0),
    "game = Minesweeper()\ndisplay(game)\nplt.show()\ngame": (1, 0),
    "Minesweeper()\nGame2048()": (2, 0),
    "Minesweeper().fig": (1, 0),
    "Minesweeper().fig.canvas": (1, 0),
    "Minesweeper().close()": (0, 0),
    "with plt.ioff():\n    hidden = Minesweeper()": (0, 0),
    "ipywidgets.VBox([hidden.fig.canvas])": (1, 0),
    "ipywidgets.HBox([Minesweeper().fig.canvas, Game2048().fig.canvas])": (2, 0),
    "for _ in range(3):\n    clear_output(wait=True)\n    display(game)": (1, 0),
    "game = Minesweeper()\nplt.plot([1, 2]);": (1, 1),
    "plt.subplot().plot([1, 2]);": (0, 1),
}


SUBSHELL_CELLS = [
    f"{SETUP}\nimport matplotlib, threading\nmatplotlib.use('module://mplgames.web')\n"
    # ipykernel 7.4 would move some messages to the main shell. Leave them where they were sent.
    "import ipykernel.comm.comm\nipykernel.comm.comm.BaseComm._reply_subshell_for = None",
    "game, threads = Game2048(5, seed=2), set()\n"
    "note_thread = lambda event: threads.add(threading.current_thread().name)\n"
    "game.fig.canvas.mpl_connect('key_press_event', note_thread);",
    "fig, ax = plt.subplots(figsize=(2, 1))\nslider = ipywidgets.IntSlider()\n"
    "slider.observe(lambda change: plt.title(change.new), 'value')\nslider",
    "pathlib.Path('started').touch()\n"
    "while not ax.get_title():\n    time.sleep(0.05)\nplt.plot([1, 2]);",
]


def random_keys(count):
    return np.random.default_rng(1).choice(["Up", "Right", "Down", "Left"], count).tolist()


@pytest.mark.parametrize("setup", [SETUP, IPYMPL], ids=["no magic", "widget"])
def test_a_game_appears_once_however_the_cell_is_written(notebook, setup):
    book = notebook(setup, *CELLS)
    for index, (cell, wanted) in enumerate(CELLS.items(), 1):
        if "plt.subplot" in cell:
            book.ask("[plt.close(number) for number in plt.get_fignums()]")
        book.run(index, quiet=0)
        games = book.area(index).locator(".mplgames canvas")
        others = book.area(index).locator(".jp-RenderedImage:visible, .jupyter-matplotlib")
        wait_until(lambda: (games.count(), others.count()) == wanted, note=cell)  # noqa: B023
    assert book.ask("len(game.ax.lines), game.fig.canvas.closed") == [0, False]
    book.ask("plt.close('all')")
    wait_until(lambda: not book.page.locator(".mplgames").count())


def test_minesweeper_with_a_real_mouse(notebook):
    book = notebook(SETUP, "game = Minesweeper('expert', seed=1)", scale=2)
    book.run(1)
    mouse = book.page.mouse
    plain = wait_until(lambda: book.stale_pixels() == 0) and book.shown()
    mouse.move(*book.cell(3, 3))
    wait_until(lambda: (book.shown() != plain).any(), note="hover")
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
    book.expect("[step.move for step in game.history.steps]", moves)

    book.settle(300)
    for _ in range(3):  # nothing is asked of the kernel, so only its timer can move the clock
        before = book.shown()
        wait_until(lambda: (book.shown() != before).any(), note="the clock")  # noqa: B023

    book.ask("None", "game.fig.savefig(__import__('io').BytesIO(), dpi=50); game.flag(0, 0)")
    book.comes_right()
    assert book.shown()[..., 3].min() == 255
    book.page.set_viewport_size({"width": 700, "height": 1000})
    wait_until(lambda: book.box()["width"] < 600 and book.stale_pixels() == 0)
    mouse.click(*book.cell(8, 15), button="right")
    book.expect("game.history.steps[-1].move", ["flag", 8, 15])

    book.ask("None", "old = weakref.ref(game); plt.close(game.fig); del game")
    book.expect("[gc.collect(), old() is None][1]", True)


def test_the_game_takes_only_its_own_keys(notebook):
    book = notebook(SETUP, "game = Game2048(seed=1)", "pass")
    book.run(1)
    keyboard, file = book.page.keyboard, book.path.read_bytes()
    book.page.mouse.click(*book.cell(0, 0))
    for key in ["d", "d", "x", "Meta+s", "F5", "Control+s"]:
        keyboard.press(key)
    wait_until(lambda: book.path.read_bytes() != file, note="Ctrl+S")
    board = Board(seed=1)
    board.move("right")
    board.move("right")
    book.expect("game.board.get_state()", board.get_state())
    assert book.page.locator(".jp-CodeCell").count() == 3

    keyboard.press("m")
    book.settle(300)
    keyboard.press("Escape")  # closes the menu
    book.settle(300)
    assert book.ask("game.fig.canvas.focused")
    for leave in ["Escape", "Tab"]:
        book.canvas().focus()
        book.expect("game.fig.canvas.focused", True)
        keyboard.press(leave)
        book.expect("game.fig.canvas.focused", False)
    book.page.mouse.click(*book.cell(0, 0))
    keyboard.press("Shift+Enter")
    book.expect("game.board.turn", 0)


def test_stray_keys_in_a_shared_figure_cost_no_cell_and_no_game(notebook):
    code = (
        "import matplotlib; matplotlib.use('module://mplgames.web')\n"
        "fig, (left, right) = plt.subplots(1, 2, figsize=(8, 4))\n"
        "game = Game2048(seed=1, ax=left)"
    )
    book = notebook(SETUP, code, "pass")
    book.run(1)
    keyboard, board = book.page.keyboard, Board(seed=1)
    book.page.mouse.click(*book.cell(0, 0))
    for key in ["m", "Escape", "Shift+ArrowDown", "d", "d"]:
        keyboard.press(key)
        book.settle(300)
    board.move("right")
    board.move("right")
    book.expect("game.board.get_state()", board.get_state())
    assert book.page.locator(".jp-CodeCell").count() == 3

    box = book.canvas().bounding_box()
    book.page.mouse.click(box["x"] + 0.75 * box["width"], box["y"] + box["height"] / 2)
    keyboard.press("q")
    book.settle(300)
    assert not book.ask("fig.canvas.closed")
    keyboard.press("Escape")
    book.expect("fig.canvas.focused", False)


def test_frames_merge_on_a_slow_link(lab, notebook):
    with SlowLink(lab.port) as link:
        book = notebook(SETUP, "game = Game2048(5, seed=2)", port=link.port, scale=2)
        book.run(1)
        book.canvas().focus()
        link.delay, link.rate = 0.1, 2e6 / 8
        board = Board(5, seed=2)
        for key in random_keys(50):
            book.page.keyboard.press(f"Arrow{key}")
            board.move(key)
        book.expect("game.board.get_state()", board.get_state())
        book.settle(700)
        book.comes_right()
        link.delay, link.rate = 0, float("inf")
        book.close()


def test_a_saved_notebook_holds_each_game_as_it_was_left(lab, notebook):
    book = notebook(
        SETUP,
        "boxed = Game2048(seed=1)\n"
        "display(ipywidgets.HBox([boxed.fig.canvas]))\n"
        "boxed.fig.canvas.keep_picture()",
        "game = Game2048(seed=2)",
        "boxed.move('left')\n"
        "slow = lambda tiles: time.sleep(0.3) or 'left'\n"
        "evaluate(slow, game.board.fresh(), games=4, max_moves=1);",
    )
    for index in (1, 2, 3):
        book.run(index)
    assert book.area(1).locator("img:visible").count() == 0
    book.page.mouse.click(*book.cell(0, 0))
    book.page.keyboard.type("asd")
    book.settle(700)  # nothing is asked of the kernel, which would renew the picture
    wait_until(lambda: np.array_equal(pictures(book.outputs(2)), [book.shown()]))
    assert book.ask("game.board.turn") == 3
    cells = book.save().cells
    assert holds_the_game(book, cells[1].outputs, "boxed.fig")
    assert [set(each.data) for each in cells[2].outputs] == [{"image/png", "text/plain"}]
    assert [each.data for each in cells[3].outputs] == [{"text/plain": ""}]

    address = f"http://127.0.0.1:{lab.port}/nbconvert/html/{book.path.name}"
    export = book.page.request.get(address, params={"sanitize_html": "true", "token": lab.token})
    assert export.text().count('src="data:image/png') == 2
    book.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
    book.open()
    book.area(2).locator("img").wait_for()
    assert book.area(2).inner_text().strip() == ""


KEEP = "numpy.save('slide{}.npy', game.fig.canvas.buffer_rgba())"
LECTURE = [
    f"{SETUP}\nimport numpy",
    "game = Minesweeper(seed=1)",
    KEEP.format(0),
    "game.reveal(3, 3); game",
    KEEP.format(1),
    "game.flag(0, 0); game",
    f"game.reveal(7, 7)\n{KEEP.format(2)}",  # which the last slide goes on to show
]


def assert_is_the_lecture(files, folder):
    """Check that PNG files in base 64 are the three slides that `LECTURE` has left in a folder."""
    slides = [np.load(folder / f"slide{number}.npy") for number in range(3)]
    assert len({slide.tobytes() for slide in slides}) == 3
    assert np.array_equal([*map(decode, files)], slides)


def test_nbconvert_gives_each_slide_its_own_picture(tmp_path):
    with Server(tmp_path) as place:
        path = place.root / "lecture.ipynb"
        write_notebook(path, LECTURE)
        command = [sys.executable, "-m", "nbconvert", "--execute", "--to=html", "--stdout", path]
        html = subprocess.check_output(command, env=place.env, text=True)
        assert_is_the_lecture(re.findall('src="data:image/png;base64,([^"]*)', html), place.root)


def test_sphinx_gives_each_slide_its_own_picture(tmp_path):
    pytest.importorskip("myst_nb")
    with Server(tmp_path) as place:
        write_notebook(place.root / "index.ipynb", LECTURE)
        (place.root / "conf.py").write_text("extensions = ['myst_nb']; nb_execution_timeout = 120")
        site = tmp_path / "site"
        subprocess.run(
            [sys.executable, "-m", "sphinx", place.root, site], env=place.env, check=True
        )
        names = re.findall('src="(_images/[^"]*)', (site / "index.html").read_text("utf-8"))
        files = [b64encode((site / name).read_bytes()) for name in names]
        assert_is_the_lecture(files, place.root)


def test_widget_messages_on_a_subshell(browser, tmp_path):
    lab = Lab(tmp_path, browser)
    path = tmp_path / "config/lab/user-settings/@jupyterlab/apputils-extension"
    path = path / "kernels-settings.jupyterlab-settings"
    path.write_text('{"commsOverSubshells": "perCommTarget"}')
    with lab, closing(Notebook(lab, SUBSHELL_CELLS)) as book:
        for index in range(3):
            book.run(index)
        board = Board(5, seed=2)
        book.area(1).locator(CANVAS).focus()
        for key in random_keys(20):
            book.page.keyboard.press(f"Arrow{key}")
            board.move(key)
        book.expect("game.board.get_state()", board.get_state())
        assert [name.split("-")[0] for name in book.ask("list(threads)")] == ["subshell"]

        # On a subshell, events arrive while a cell runs. Only that cell has no current figure.
        book.start(3)
        wait_until(book.path.with_name("started").exists)
        book.area(1).locator(CANVAS).focus()
        book.page.keyboard.type("ad")
        book.area(2).get_by_role("slider").press("ArrowRight")
        board.move("left")
        board.move("right")
        book.expect("ax.get_title(), len(ax.lines), plt.get_fignums()", ["1", 0, [1, 2]])
        book.expect("game.board.get_state()", board.get_state())
        book.area(1).locator(CANVAS).focus()
        assert holds_the_game(book, book.save_by_keys().cells[1].outputs)


def test_a_game_that_nothing_shows_rests_and_is_freed(notebook):
    book = notebook(
        f"{SETUP}\nmade = []",
        "game = Game2048(8)\ngame.autoplay(interval=0.01, agent=game.agents()['random'])\n"
        "made.append(weakref.ref(game))",
    )
    book.run(1, quiet=0)
    book.expect("game.board.turn > 3", True)
    book.ask("None", "first = game")
    for _ in range(3):
        book.run(1, quiet=0)
        book.expect("game.board.turn > 3", True)
    book.expect("[gc.collect(), [bool(each()) for each in made]][1]", [True, False, False, True])
    turns = book.ask("first.board.turn, game.board.turn")
    book.expect(f"game.board.turn > {turns[1] + 10}", True)
    assert book.ask("first.board.turn, plt.get_fignums()") == [turns[0], []]


def test_running_cells_interact_and_callbacks(notebook):
    wait = "\nwhile not pathlib.Path('{}').exists():\n    time.sleep(0.05)"
    keep = "\nimport numpy; numpy.save('{}.npy', game.fig.canvas.buffer_rgba())"
    book = notebook(
        SETUP,
        "game = Game2048(seed=1)\nfor way in ['left', 'down', 'right'] * 5:\n"
        "    game.move(way)\n    time.sleep(0.02)" + keep.format("loop") + wait.format("loop"),
        "import gymnasium, mplgames.envs\n"
        "env = gymnasium.make('mplgames/2048-v0', render_mode='human')\nenv.reset(seed=1)\n"
        "for action in range(4):\n    env.step(action)\n"
        "game = env.unwrapped._game" + keep.format("gym") + wait.format("gym"),
        "@ipywidgets.interact(size=(3, 6))\ndef play(size=4):\n    global game\n"
        "    game = Game2048(size)\n    game.on('move', lambda game: print('moved') or 1 / 0)",
    )
    for index, name in enumerate(["loop", "gym"], 1):
        book.start(index)
        book.area(index).locator(CANVAS).wait_for()
        file = book.path.with_name(f"{name}.npy")
        wait_until(file.exists)
        book.settle(300)
        wait_until(lambda: np.array_equal(book.shown(), np.load(file)))  # noqa: B023
        file.with_suffix("").touch()

    book.run(3)
    book.area(3).get_by_role("slider").press("ArrowRight")
    book.expect("game.board.shape", [5, 5])
    book.comes_right()
    assert book.area(3).locator(CANVAS).count() == 1
    book.page.mouse.click(*book.cell(0, 0))
    book.page.keyboard.type("ad")
    wait_until(lambda: "ZeroDivisionError" in book.area(3).inner_text())
    assert "moved" in book.area(3).inner_text()


def test_a_swipe_leaves_the_notebook_still(notebook):
    book = notebook(SETUP + "\n" * 30, "game = Game2048(seed=1)", "\n" * 30, scale=3, **PHONE)
    book.run(1)
    box = book.box()
    book.swipe([book.cell(3, 1)], [book.cell(0, 1)])
    book.expect("[step.move for step in game.history.steps]", [["move", "up"]])
    assert book.canvas().bounding_box() == box
    assert box["x"] + box["width"] <= 390


def test_guests_in_an_ipympl_figure(notebook):
    book = notebook(
        IPYMPL,
        "fig, (left, right) = plt.subplots(1, 2, figsize=(9, 5))\n"
        "mines, game = Minesweeper(ax=left, seed=3), Game2048(5, ax=right, seed=4)\n"
        "mines.on('move', lambda game: 1 / 0)\ngame",
    )
    assert len(pictures(book.run(1))) == 1
    book.page.mouse.click(*book.cell(1, 1))
    book.devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})  # so that it drops frames
    board = Board(5, seed=4)
    for key in random_keys(20):
        book.page.keyboard.press(f"Arrow{key}")
        board.move(key)
    book.expect("game.board.get_state()", board.get_state())
    book.devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    book.comes_right()
    book.page.mouse.dblclick(*book.cell(3, 3, "mines"))
    book.page.keyboard.type("l")
    wait_until(lambda: "ZeroDivisionError" in str([each.get("text") for each in book.outputs(1)]))
    assert book.ask("[mines.board.turn, left.get_yscale()]") == [1, "linear"]
    book.ask("None", "pilot = game.autoplay()")
    book.expect(f"game.board.turn > {board.turn + 5}", True)
    book.ask("None", "pilot.pause()")
    book.comes_right()
