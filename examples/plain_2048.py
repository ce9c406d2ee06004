"""2048 in plain matplotlib. The arrow keys slide the tiles, and N starts a new game."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import RegularPolygon

QUARTER_TURNS = {"left": 0, "up": 1, "right": 2, "down": 3}
rng = np.random.default_rng()


def merge(line):
    waiting = [int(tile) for tile in line if tile]
    merged, points = [], 0
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
            points += tile
        merged.append(tile)
    return merged + [0] * (len(line) - len(merged)), points


def slide(tiles, direction):
    turns = QUARTER_TURNS[direction]
    lines, points = zip(*map(merge, np.rot90(tiles, turns)), strict=True)
    return np.rot90(np.array(lines), -turns), sum(points)


def add_tile(tiles):
    row, col = rng.choice(np.argwhere(tiles == 0))
    tiles[row, col] = 4 if rng.random() < 0.1 else 2


def restart(board):
    board.tiles, board.score = np.zeros((4, 4), int), 0
    add_tile(board.tiles)
    add_tile(board.tiles)


def make_move(board, direction):
    slid, points = slide(board.tiles, direction)
    if (slid != board.tiles).any():
        add_tile(slid)
        board.tiles, board.score = slid, board.score + points


def is_over(tiles):
    return all((slide(tiles, direction)[0] == tiles).all() for direction in QUARTER_TURNS)


def make_view(ax):
    ax.set(xlim=(-0.5, 3.5), ylim=(3.5, -0.5), aspect="equal")
    ax.set_axis_off()
    squares, labels = {}, {}
    for row, col in np.ndindex(4, 4):
        square = RegularPolygon((col, row), 4, radius=0.65, orientation=np.pi / 4)
        squares[row, col] = ax.add_patch(square)
        labels[row, col] = ax.text(col, row, "", ha="center", va="center_baseline", size=18)
    return SimpleNamespace(ax=ax, squares=squares, labels=labels)


def show(board, view):
    for cell, tile in np.ndenumerate(board.tiles):
        color = plt.colormaps["YlOrRd"](np.log2(tile) / 11) if tile else "gainsboro"
        view.squares[cell].set_facecolor(color)
        view.labels[cell].set(text=tile or "", color="black" if tile < 128 else "white")
    title = f"Score {board.score}"
    if board.tiles.max() >= 2048:
        title += ". You won!"
    elif is_over(board.tiles):
        title += ". No move is left: press N."
    view.ax.set_title(title)
    view.ax.figure.canvas.draw_idle()


def play(ax):
    board, view = SimpleNamespace(), make_view(ax)

    def on_key(event):
        if event.key in QUARTER_TURNS:
            make_move(board, event.key)
        elif event.key in ("n", "N"):
            restart(board)
        show(board, view)

    canvas = ax.figure.canvas
    canvas.mpl_disconnect(canvas.manager.key_press_handler_id)  # matplotlib's own shortcuts
    canvas.mpl_connect("key_press_event", on_key)
    restart(board)
    show(board, view)
    return board


if __name__ == "__main__":
    fig, ax = plt.subplots(figsize=(4, 4.3), layout="constrained")
    board = play(ax)
    plt.show()
