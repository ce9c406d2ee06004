"""Time a click late in an expert game in real JupyterLab, beside a baseline.

    python benchmarks/notebook.py BASELINE.py

BASELINE.py is Jake VanderPlas's Matplotlib Minesweeper of 2012. A time runs from the browser's
mousedown, followed at once by mouseup, until the frame that shows the open cell is on its canvas.
"""

import argparse
import random
import runpy
import statistics
import tempfile
from functools import partial
from pathlib import Path

browser = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "browser.py"))

# Each opens all but 60 safe cells, and lists the data coordinates of those.
OURS = """
from mplgames import Minesweeper
game = Minesweeper("expert", seed=7)
game.reveal(3, 3)
safe = lambda: np.argwhere(~game.board.mines & ~game.board.clicked)
with game.updating():
    while len(safe()) > 60:
        game.reveal(*safe()[0])
left = lambda: safe()[:, ::-1].tolist()
"""
THEIRS = """
game = runpy.run_path({path!r})["MineSweeper"].expert()
game._click_square(3, 3)
safe = lambda: np.argwhere(~game.mines & ~game.clicked)
while len(safe()) > 60:
    game._click_square(*safe()[0])
left = lambda: (safe() + 0.5).tolist()
"""


def time_clicks(lab, code):
    book = browser["Notebook"](lab, ["%matplotlib widget\nimport runpy, numpy as np", code])
    book.run(0)
    book.run(1)
    mouse, times = book.page.mouse, []
    while len(cells := book.ask("left()")) > 1 and len(times) < 40:
        mouse.move(*book.point("game.ax", cells[0]))
        book.settle(450)
        book.page.wait_for_timeout(random.uniform(0, 1000))  # at any phase of the game's clock
        frames = book.frames_after(partial(click, mouse), quiet=150)
        if len(frames) == 1:  # with a tick of the clock as well, either could be the click's
            times += frames
        assert cells[0] not in book.ask("left()")
    book.close()
    return statistics.median(times)


def click(mouse):
    mouse.down()
    mouse.up()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("baseline", type=Path)
    theirs = THEIRS.format(path=str(parser.parse_args().baseline.resolve()))
    with tempfile.TemporaryDirectory() as folder, browser["Lab"](folder) as lab:
        new, old = time_clicks(lab, OURS), time_clicks(lab, theirs)
    print(f"JupyterLab: baseline {old:.0f} ms, mplgames {new:.0f} ms, {old / new:.1f}x")


if __name__ == "__main__":
    main()
