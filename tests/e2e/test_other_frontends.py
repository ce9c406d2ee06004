"""A game in Notebook 7, Voilà and marimo. Install them, and set MPLGAMES_FRONTENDS=1."""

import os
import textwrap

import pytest
from browser import CANVAS, Server, Tab, write_notebook

pytestmark = [
    pytest.mark.may_skip,
    pytest.mark.skipif(
        not os.environ.get("MPLGAMES_FRONTENDS"),
        reason="install notebook, voila and marimo, and set MPLGAMES_FRONTENDS=1",
    ),
]

CELL = """from mplgames import Game2048
game = Game2048(6, seed=1)
game.on("move", lambda game: print("move", game.board.turn))
game"""


def play(tab):
    """Make two moves by key, and let a timer make more."""
    box = tab.box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    before = tab.shown()
    tab.page.keyboard.type("ds")
    tab.page.get_by_text("move 2").wait_for()
    tab.page.keyboard.type("g")
    tab.page.get_by_text("move 6").wait_for()
    assert (tab.page.locator(CANVAS).count(), (tab.shown() != before).any()) == (1, True)


def test_notebook_7(notebook):
    play(notebook(CELL, classic=True))


def test_voila(browser, tmp_path):
    with Server(tmp_path) as server:
        write_notebook(server.root / "game.ipynb", [CELL])
        options = "--no-browser", "--Voila.ip=127.0.0.1", f"--port={server.port}"
        server.start("voila", "game.ipynb", *options, f"--token={server.token}")
        tab = Tab(browser, tmp_path)
        tab.page.goto(f"http://127.0.0.1:{server.port}/?token={server.token}")
        play(tab)


@pytest.mark.parametrize("mode", ["edit", "run"])
def test_marimo(browser, tmp_path, mode):
    with Server(tmp_path) as server:
        cell = f"@app.cell\ndef _():\n{textwrap.indent(CELL, '    ')}\n    return\n"
        (server.root / "game.py").write_text(f"import marimo\napp = marimo.App()\n{cell}")
        (server.root / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true\n")
        options = "--headless", "--host=127.0.0.1", f"--port={server.port}"
        server.start("marimo", mode, "game.py", *options, f"--token-password={server.token}")
        tab = Tab(browser, tmp_path)
        tab.page.goto(f"http://127.0.0.1:{server.port}/?access_token={server.token}")
        play(tab)
