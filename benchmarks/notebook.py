"""Time a click late in an expert game in real JupyterLab, beside a baseline.

    python benchmarks/notebook.py BASELINE.py

BASELINE.py is Jake VanderPlas's Matplotlib Minesweeper of 2012. A time runs from the browser's
mousedown, followed at once by mouseup, until the frame that shows the open cell is on its canvas.
"floor" is an empty figure of the game's size that blits one square, which times Jupyter alone.
"""

import argparse
import random
import runpy
import statistics
import tempfile
from functools import partial
from pathlib import Path

browser = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "support" / "browser.py"))

# Each opens all but 60 safe cells, and lists the data coordinates of the numbers among those.
OURS = """
from mplgames import Minesweeper
game = Minesweeper("expert", seed={seed})
game.reveal(3, 3)
safe = lambda: ~game.board.mines & ~game.board.clicked
with game.updating():
    while safe().sum() > 60:
        game.reveal(*np.argwhere(safe())[0])
left = lambda: np.argwhere(safe() & (game.board.counts > 0))[:, ::-1].tolist()
"""
THEIRS = """
np.random.seed({seed})
game = runpy.run_path({path!r})["MineSweeper"].expert()
game._click_square(3, 3)
safe = lambda: ~game.mines & ~game.clicked
while safe().sum() > 60:
    game._click_square(*np.argwhere(safe())[0])
left = lambda: (np.argwhere(safe() & (game.counts > 0)) + 0.5).tolist()
"""
FLOOR = """
import matplotlib.pyplot as plt, mplgames, types
from mplgames.toolkit.display.notebook import hide_clutter
with plt.ioff():
    sample = mplgames.Minesweeper("expert").fig
    plt.close(sample)
fig = plt.figure(figsize=sample.get_size_inches())
game = types.SimpleNamespace(ax=fig.add_axes((0, 0, 1, 1), xlim=(0, 30), ylim=(0, 16)))
game.ax.axis("off")
hide_clutter(fig)
left = lambda: [[x + 0.5, 8.5] for x in range(len(game.ax.patches), 30)]
def paint(event):
    game.ax.draw_artist(game.ax.add_patch(plt.Rectangle((int(event.xdata), 8), 1, 1)))
    fig.stale = False
    fig.canvas.blit()
fig.canvas.mpl_connect("button_release_event", paint)
"""
# A frame may show only a tick of the clock or a pressed cell, so keep what each shows of the cell.
WATCH_CELL = """([x, y]) => {
    const context = CanvasRenderingContext2D.prototype;
    window.usualDraw ??= context.drawImage;
    window.crops = [];
    context.drawImage = function (...args) {
        usualDraw.apply(this, args);
        if (!this.canvas.closest(".jupyter-matplotlib")) return;
        const {left, top} = this.canvas.getBoundingClientRect();
        crops.push([seen.frames.at(-1), this.getImageData(x - left - 4, y - top - 4, 8, 8).data]);
    };
}"""
TIME_TO_OPEN = """() => {
    const open = crops.at(-1)[1].join();
    return crops.find(([, pixels]) => pixels.join() == open)[0] - seen.inputs[0];
}"""


def time_clicks(lab, code, clicks):
    book = browser["Notebook"](lab, ["%matplotlib widget\nimport runpy, numpy as np", code])
    book.run(0)
    book.run(1)
    page, times = book.page, []
    for cell in book.ask("left()")[:clicks]:
        point = book.point("game.ax", cell)
        page.mouse.move(*point)
        book.settle(450)
        page.evaluate(WATCH_CELL, point)
        page.wait_for_timeout(random.uniform(0, 1000))  # at any phase of the game's clock
        book.frames_after(partial(click, page.mouse), quiet=450)
        times.append(page.evaluate(TIME_TO_OPEN))
        assert times[-1] > 0
        assert cell not in book.ask("left()")
    book.close()
    return times


def click(mouse):
    mouse.down()
    mouse.up()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--games", type=int, default=4)
    parser.add_argument("--clicks", type=int, default=15, help="in each game")
    args = parser.parse_args()
    codes = {"baseline": THEIRS, "mplgames": OURS, "floor": FLOOR}
    path, times = str(args.baseline.resolve()), {name: [] for name in codes}
    with (
        tempfile.TemporaryDirectory() as folder,
        browser["chromium"]() as chromium,
        browser["Lab"](folder, chromium) as lab,
    ):
        for seed in range(args.games):  # in turns, so that all meet the same noise
            for name, code in codes.items():
                times[name] += time_clicks(lab, code.format(seed=seed, path=path), args.clicks)
    for name, clicks in times.items():
        low, median, high = statistics.quantiles(clicks)
        ratio = statistics.median(times["baseline"]) / median
        print(f"{name}: {median:.0f} ms (quartiles {low:.0f} to {high:.0f}), {ratio:.1f}x")


if __name__ == "__main__":
    main()
