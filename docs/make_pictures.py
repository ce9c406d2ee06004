"""Make every picture in docs/pictures from the real product, or those that are named.

The picture of embed_in_tk.py needs an X display, such as xvfb-run's.
"""

import contextlib
import io
import os
import re
import runpy
import sys
import tempfile
from pathlib import Path
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform
from PIL import Image, ImageGrab

from mplgames import Game2048, Minesweeper
from mplgames.game2048 import Board, agents
from mplgames.game2048.view import MoveAnimation
from mplgames.toolkit import Button, Game, Look, Message, Rules, text
from mplgames.toolkit.draw.animation import Animation
from mplgames.toolkit.movies import GifWriter

DOCS = Path(__file__).resolve().parent
PICTURES = DOCS / "pictures"
MAX_BOARD_SIZE = (720, 480)


def keep(image, name):
    image = image.convert("RGB")
    image.thumbnail(MAX_BOARD_SIZE, Image.Resampling.LANCZOS)
    image.quantize(128, Image.Quantize.FASTOCTREE).save(PICTURES / f"{name}.png", optimize=True)


def picture_of(fig):
    file = io.BytesIO()
    fig.savefig(file, format="png", dpi=100)
    return Image.open(file)


def top_half(image):
    return image.crop((0, 0, image.width, image.height // 2))


def play_a_little(game):
    rng = np.random.default_rng(1)
    if isinstance(game, Minesweeper):
        game.new_game(seed=1)
        game.reveal(3, 3)
    elif isinstance(game, Game2048):
        game.new_game(seed=1)
        for _ in range(200):
            game.move(agents.best(game.board.tiles))
    elif type(game.board).__name__ == "Maze":  # search, and walk a third of the way
        while game.board.turn < 8:
            game.tick()
    elif not game.board.turn:
        game.new_game(seed=1)
        board = game.board
        for _ in range(3 if board.to_move is not None else np.prod(board.shape) // 4):
            move, trial = board.actions[rng.integers(len(board.actions))], board.copy()
            with contextlib.suppress(ValueError):
                if trial.play(move) and not (trial.over or np.any(getattr(trial, "clashes", 0))):
                    board.play(move)


def use_by_hand(fig):
    """Click the middle of a plain figure, and press some arrows."""
    canvas = fig.canvas
    canvas.draw()
    x, y = fig.axes[0].transAxes.transform((0.48, 0.48))
    events = [MouseEvent("button_press_event", canvas, x, y, 1)]
    events += [KeyEvent("key_press_event", canvas, key) for key in ["left", "down", "right"] * 20]
    for event in events:
        canvas.callbacks.process(event.name, event)


def example(path):
    """Run an example as it is, and take its picture where it would wait for the user."""
    games, start = [], Game.__init__

    def note_game(game, *args, **options):
        start(game, *args, **options)
        games.append(game)

    def take(grab):
        for game in games:
            play_a_little(game)
        keep(grab(), path.stem)

    def show(*args, **options):
        if not games:
            use_by_hand(plt.gcf())
        take(lambda: picture_of(plt.gcf()))

    def grab_tk(root):
        root.update()
        x, y = root.winfo_rootx(), root.winfo_rooty()
        return ImageGrab.grab((x, y, x + root.winfo_width(), y + root.winfo_height()))

    def grab_qt(app):
        (window,) = (each for each in app.topLevelWidgets() if each.isVisible())
        app.processEvents()
        window.grab().save("window.png")
        return Image.open("window.png")

    waits = {
        "embed_in_tk": ("tkinter.Tk.mainloop", lambda root: take(lambda: grab_tk(root))),
        "embed_in_qt": ("PySide6.QtWidgets.QApplication.exec", lambda a: take(lambda: grab_qt(a))),
        "worksheet": (
            "matplotlib.backends.backend_pdf.PdfPages.savefig",
            lambda pdf, fig: keep(top_half(picture_of(fig)), path.stem),
        ),
    }
    wait = waits.get(path.stem, ("matplotlib.pyplot.show", show))
    with mock.patch(*wait), mock.patch.object(Game, "__init__", note_game):
        runpy.run_path(str(path), run_name="__main__")


def tutorial(path):
    """Run a tutorial's code, and make each picture from the figure of the block above it."""
    names = {"__name__": "__main__"}
    parts = r"^```python\n(.*?)^```|^!\[[^\]]*\]\(\.\./pictures/([\w-]+)\.png\)"
    with mock.patch("matplotlib.pyplot.show"):
        for code, name in re.findall(parts, path.read_text("utf-8"), re.M | re.S):
            exec(code, names)
            if name:
                keep(picture_of(plt.gcf()), name)


class Sample(Rules):
    shape = (4, 4)
    status = "playing"


class EveryHook(Game):
    """A game that has each part of a figure."""

    rules = Sample
    title = "My game"

    def codes(self, board, view):
        return np.array([[1, 0, 0, 2], [0, 0, 1, 0], [0, 2, 0, 0], [1, 0, 0, 3]])[view]

    def look(self, code):
        theme = self.theme
        return Look(theme.covered if code else theme.opened, (text(str(code or ""), theme.text),))

    def highlights(self):
        return {(1, 3): self.theme.good}

    def borders(self):
        return {"rows": [2], "cols": [2]}

    def edge_labels(self):
        return {"left": "ABCD"}

    def tools(self):
        return (Button("refresh", icon="hint"),)

    def controls(self):
        return (Button("retry", label="Pass"),)

    def message(self):
        return Message("Your move.")


def hooks(path):
    """Label each part of a game's figure with the hook that makes it."""
    fig = plt.figure(figsize=(7.2, 4.8), dpi=100)
    game = EveryHook(ax=fig.add_axes((0.22, 0, 0.56, 1)))
    fig.canvas.draw()
    layout, widgets = game._control.navigation.hits
    button = {each.icon or each.label: box for box, each in widgets.buttons}
    cell, header, footer = layout.geometry.box, layout.frame.header, layout.frame.footer

    def middle(box):
        return (box.top + box.bottom) / 2

    # Each label has the pixel that it points at, and how far below that pixel it stands.
    on_left = {
        "heading\n(opens choices)": (button["menu"].left + 4, middle(button["menu"]), 0),
        "readouts": (header.left, middle(header), 0),
        "edge_labels": (cell(1, 0).left - 24, middle(cell(1, 0)), 0),
        "borders": (cell(2, 0).left + 8, cell(2, 0).top, 0),
        "controls": (button["Pass"].left, middle(footer), 0),
    }
    on_right = {
        "tools": (button["hint"].right - 12, button["hint"].bottom - 4, 8),
        "face": (button["restart"].right - 2, button["restart"].bottom - 4, 10),
        "highlights": (cell(1, 3).right, middle(cell(1, 3)), 0),
        "codes and look": (cell(3, 3).right - 8, middle(cell(3, 3)), 0),
        "message": (footer.right - 112, middle(footer), 0),
    }
    left, top = game.ax.bbox.x0, game.ax.bbox.y1
    for labels, text_x, align in [(on_left, 146, "right"), (on_right, 578, "left")]:
        for name, (x, y, below) in labels.items():
            xs, ys = (text_x, left + x, left + x), (top - y - below, top - y - below, top - y)
            style = {"color": "#b8330a", "transform": IdentityTransform(), "zorder": 9}
            fig.add_artist(Line2D(xs, ys, lw=1, marker="o", ms=4, markevery=[-1], **style))
            gap = 4 if align == "left" else -4
            fig.text(text_x + gap, ys[0], name, ha=align, va="center", family="monospace", **style)
    keep(picture_of(fig), path.stem)


def both_games(path):
    """Minesweeper follows its hints while 2048 plays."""
    fig = plt.figure(figsize=(9.2, 5.2), dpi=100, facecolor="#f3f5f9")
    mines = Minesweeper(
        rows=10, cols=14, mines=22, seed=8, no_guess=True, ax=fig.add_axes((0, 0, 0.56, 1))
    )
    board = Board(seed=2)
    while board.turn < 940:
        board.move(agents.best(board.tiles))
    tiles = Game2048(board=board, ax=fig.add_axes((0.56, 0, 0.44, 1)))

    def frames():
        mines.reveal(5, 6)
        for turn in range(24):
            if turn % 3 == 0:
                hint = mines.hint()
            elif turn % 3 == 2:
                mines.reveal(*hint.cell)
            before, direction = board.copy(), agents.best(board.tiles)
            tiles.move(direction)
            motion = MoveAnimation(before, direction, board)
            for seconds in np.arange(1, 11) * 0.04:
                with tiles.updating():
                    still = Animation(lambda _, m=motion, at=seconds: m(at), 60)
                    tiles._control.animation = still if seconds < 0.2 else None
                yield

    writer = GifWriter(fps=25)
    with writer.saving(fig, path, 100):
        for frame, _ in enumerate(frames()):
            if frame % 20 == 0:
                writer.sample_colors()
        for game in (mines, tiles):
            while game.undo():
                pass
        for _ in frames():
            writer.grab_frame()


def main(names):
    jobs = [(example, path) for path in sorted((DOCS.parent / "examples").glob("*.py"))]
    jobs += [(tutorial, path) for path in sorted((DOCS / "tutorials").glob("*.md"))]
    jobs += [(hooks, PICTURES / "hooks.png"), (both_games, PICTURES / "games.gif")]
    plt.switch_backend("agg")
    for make, path in jobs:
        if path.stem in names or not names:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                os.environ["MPLGAMES_HOME"] = folder
                make(path)
                plt.close("all")


if __name__ == "__main__":
    main(sys.argv[1:])
