"""Time the games in real JupyterLab, beside a baseline and ipympl.

    python benchmarks/notebook.py BASELINE.py
    python benchmarks/notebook.py BASELINE.py --only clicks --ratios 1 --games 1 --clicks 4  # quick

BASELINE.py is Jake VanderPlas's Matplotlib Minesweeper of 2012. A click holds the button for 90 ms,
late in an expert game, and its time ends when the open cell is on the browser's canvas. mplgames
acts on the release, but the baseline on the press, so the baseline is timed from both. The
first speed-up on each line compares the events on which they act, and the second the releases.
"""

import argparse
import random
import runpy
import statistics
import tempfile
from base64 import b64decode
from collections import defaultdict
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

browser = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "support" / "browser.py"))

HELD_MS = 90
SETUP = """%matplotlib widget
import runpy, numpy as np, matplotlib.pyplot as plt
from mplgames import Game2048, Minesweeper
"""
OWN_FIGURE = 'game = Minesweeper("expert", seed={seed})'
IN_IPYMPL = """
kind, size = type(game), game.fig.get_size_inches()
game.close()
game = kind(board=game.board.copy(), ax=plt.figure(figsize=size).add_axes((0, 0, 1, 1)))
"""
# Each opens all but 60 safe cells, and lists the data coordinates of the numbers among those.
LATE = """
game.reveal(3, 3)
safe = lambda: ~game.board.mines & ~game.board.clicked
with game.updating():
    while safe().sum() > 60:
        game.reveal(*np.argwhere(safe())[0])
left = lambda: np.argwhere(safe() & (game.board.counts > 0))[:, ::-1].tolist()
"""
BASELINE = """
np.random.seed({seed})
game = runpy.run_path({path!r})["MineSweeper"].expert()
game._click_square(3, 3)
safe = lambda: ~game.mines & ~game.clicked
while safe().sum() > 60:
    game._click_square(*np.argwhere(safe())[0])
left = lambda: (np.argwhere(safe() & (game.counts > 0)) + 0.5).tolist()
"""
FIGURES = {
    "baseline": BASELINE,
    "on ipympl": OWN_FIGURE + IN_IPYMPL + LATE,
    "mplgames": OWN_FIGURE + LATE,
}
TILES = "game = Game2048(seed=1)"
SLIDING = {"on ipympl": TILES + IN_IPYMPL, "mplgames": TILES}
# A frame may show only a tick of the clock or a pressed cell, so keep what each shows of the cell.
WATCH_CELL = """([x, y]) => {
    seen.inputs.length = 0;
    window.crops = [];
    seen.onFrame = context => {
        const {left, top} = context.canvas.getBoundingClientRect();
        const corner = [x - left - 4, y - top - 4].map(length => length * devicePixelRatio);
        const side = 8 * devicePixelRatio;
        crops.push([seen.frames.at(-1), context.getImageData(...corner, side, side).data]);
    };
}"""
TIMES_TO_OPEN = """() => {
    const open = crops.at(-1)[1].join();
    const [time] = crops.find(([, pixels]) => pixels.join() == open);
    return seen.inputs.map(input => time - input);
}"""
ARROWS = ["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"]


def open_game(lab, code, **options):
    """Run `code` in a new notebook, and return a context manager for that notebook."""
    book = browser["Notebook"](lab, [SETUP, code], **options)
    book.run(0)
    book.run(1, quiet=700)
    return closing(book)


def click(book):
    book.page.mouse.down()
    book.page.wait_for_timeout(HELD_MS)
    book.page.mouse.up()


def time_clicks(book, clicks):
    """Return the milliseconds from the press and from the release, for each click."""
    times = []
    cells = book.ask("left()")[:clicks]
    for point in book.points("game.ax", cells):
        book.page.mouse.move(*point)
        book.page.wait_for_timeout(random.uniform(400, 700))  # at any phase of the game's clock
        book.page.evaluate(WATCH_CELL, point)
        click(book)
        book.page.wait_for_function("() => crops.length")
        book.settle(600)
        times.append(book.page.evaluate(TIMES_TO_OPEN))
    assert not [cell for cell in book.ask("left()") if cell in cells]
    return times


def clicks(lab, args):
    """Print the time of a click for the baseline, a game on ipympl and a game's own figure."""
    for scale in args.ratios:
        times = defaultdict(list)
        for seed in range(args.games):  # interleaved, so that noise affects all figures alike
            for name, code in FIGURES.items():
                code = code.format(seed=seed, path=str(args.baseline.resolve()))
                with open_game(lab, code, scale=scale) as book:
                    pressed, released = zip(*time_clicks(book, args.clicks), strict=True)
                if name == "baseline":
                    times["baseline, from the press"] += pressed
                times[f"{name}, from the release"] += released
        medians = [statistics.median(each) for each in times.values()]
        for name, each in times.items():
            low, median, high = statistics.quantiles(each)
            ratios = f"{medians[0] / median:.1f}x and {medians[1] / median:.1f}x"
            print(f"ratio {scale}, {name}: {median:.1f} ms ({low:.0f} to {high:.0f}), {ratios}")


def frame_rate(book):
    """Return the median frames a second of 2048's slides."""
    book.page.mouse.click(*book.cell(0, 0))
    book.settle()
    rates = []
    for key in islice(cycle(ARROWS), 24):
        frames = book.frames_after(partial(book.page.keyboard.press, key))
        if len(frames) > 1:
            rates.append(1000 * (len(frames) - 1) / (frames[-1] - frames[0]))
    return statistics.median(rates)


def slides(lab, args):
    """Print the frame rate of 2048's slides, on ipympl and in the game's own figure."""
    for scale in args.ratios:
        for name, code in SLIDING.items():
            with open_game(lab, code, scale=scale) as book:
                rate = frame_rate(book)
            print(f"ratio {scale}, {name}: 2048 slides at {rate:.0f} frames a second")


def measure_clicks(book, link, clicks):
    """Return each click's bytes: our messages, all from the kernel, and all on the link."""
    messages = []
    sizes = []
    book.devtools.send("Network.enable")
    book.devtools.on("Network.webSocketFrameReceived", messages.append)
    for point in book.points("game.ax", book.ask("left()")[:clicks]):
        book.page.mouse.move(*point)
        book.settle(200)
        messages.clear()
        before = link.downloaded
        click(book)
        book.page.wait_for_timeout(80)
        binary = [each["response"] for each in messages if each["response"]["opcode"] == 2]
        received = [b64decode(each["payloadData"]) for each in binary]
        ours = sum(len(each) for each in received if b'"runs"' in each)
        sizes.append((ours, sum(map(len, received)), link.downloaded - before))
    return sizes


def remote(lab, args):
    """Print the bytes that a click downloads, and how far frames lag on a slow link."""
    for scale in args.ratios:
        with browser["SlowLink"](lab.port) as link:
            code = FIGURES["mplgames"].format(seed=0)
            with open_game(lab, code, scale=scale, port=link.port) as book:
                sizes = np.median(measure_clicks(book, link, args.clicks), axis=0)
            words = "{:.0f} bytes of frames, {:.0f} with the kernel's status, {:.0f} with HTTP"
            print(f"ratio {scale}, a click downloads {words.format(*sizes)}")
            with open_game(lab, "game = Game2048(5, seed=1)", scale=scale, port=link.port) as book:
                link.delay = 0.1  # seconds
                link.rate = 2e6 / 8  # 2 Mbit/s, in bytes
                book.page.mouse.click(*book.cell(0, 0), delay=HELD_MS)
                book.settle()
                for gap in (0, 30):
                    for key in islice(cycle(ARROWS), 50):
                        book.page.keyboard.press(key, delay=gap)
                    book.settle(1000)
                    late = book.page.evaluate("seen.frames.at(-1) - seen.inputs.at(-1)")
                    assert book.stale_pixels() == 0
                    print(f"ratio {scale}, 50 keys {gap} ms apart: right {late:.0f} ms later")


def main():
    parts = {part.__name__: part for part in (clicks, slides, remote)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--games", type=int, default=3)
    parser.add_argument("--clicks", type=int, default=12, help="in each game")
    parser.add_argument("--ratios", type=int, nargs="+", default=[1, 2], help="pixel ratios")
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        browser["chromium"]() as chromium,
        browser["Lab"](folder, chromium) as lab,
    ):
        for name in [args.only] if args.only else parts:
            parts[name](lab, args)


if __name__ == "__main__":
    main()
