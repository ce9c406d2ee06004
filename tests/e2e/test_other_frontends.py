"""A game in Notebook 7, Voilà, marimo and Firefox. Install them, and set MPLGAMES_FRONTENDS=1."""

import os
import textwrap

import pytest
from browser import CANVAS, Program, Server, Tab, wait_until, write_notebook
from firefox import Firefox

__test__ = bool(os.environ.get("MPLGAMES_FRONTENDS"))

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


def middle(firefox):
    find = "document.querySelector('.mplgames canvas')?.getBoundingClientRect()"
    box = wait_until(lambda: (box := firefox.evaluate(find)) and box["width"] and box)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_page_in_firefox(tmp_path):
    program = Program("-m", "mplgames.minesweeper", "--seed=1", "--backend=module://mplgames.web")
    try:
        with Firefox(tmp_path, program.read("Open ").split()[0]) as firefox:
            x, y = middle(firefox)
            for buttons in [(2,), (2,), (0,)]:
                firefox.click(x + 15, y, *buttons)
            firefox.type("u")
            moves = "game().history.cursor, [step.move[0] for step in game().history.steps]"
            wait_until(lambda: program.ask(moves) == [2, ["flag", "flag", "reveal"]])
    finally:
        assert "Traceback" not in program.close()


def test_jupyterlab_in_firefox(lab, tmp_path):
    write_notebook(lab.root / "firefox.ipynb", [CELL])
    address = f"http://127.0.0.1:{lab.port}/lab/tree/firefox.ipynb?token={lab.token}"
    with Firefox(tmp_path, address) as firefox:
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        wait_until(lambda: firefox.evaluate(f"{kernel}?.status == 'idle'"), 90)
        firefox.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        wait_until(lambda: firefox.evaluate("!!document.querySelector('div + .mplgames')"))
        firefox.click(*middle(firefox), 0)
        firefox.type("dsg")
        wait_until(lambda: "move 6" in firefox.evaluate("document.body.innerText"))
