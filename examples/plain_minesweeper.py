"""Minesweeper in plain matplotlib. Click to open a cell, and right-click to flag it."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backend_bases import MouseButton
from matplotlib.patches import RegularPolygon
from scipy.signal import convolve2d

KERNEL = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
INKS = ["none", "blue", "green", "red", "navy", "maroon", "teal", "black", "gray"]
rng = np.random.default_rng()


def new_board(shape, mine_count):
    mines, flags, clicked = np.zeros((3, *shape), bool)
    return SimpleNamespace(mines=mines, flags=flags, clicked=clicked, mine_count=mine_count)


def count_neighbours(mask):
    return convolve2d(mask, KERNEL, mode="same")


def lay_mines(board, first_cell):
    near = np.zeros_like(board.mines)
    near[first_cell] = True
    allowed = np.flatnonzero(~near & (count_neighbours(near) == 0))
    board.mines.flat[rng.choice(allowed, board.mine_count, replace=False)] = True


def status(board):
    if (board.clicked & board.mines).any():
        return "lost"
    return "won" if (board.clicked | board.mines).all() else "playing"


def reveal(board, cell):
    if status(board) != "playing" or board.flags[cell]:
        return
    if not board.clicked.any():
        lay_mines(board, cell)
    blanks = (count_neighbours(board.mines) == 0) & ~board.mines
    opening = np.zeros_like(board.clicked)
    opening[cell] = True
    while opening.any():  # open one ring of cells, then whatever its blanks touch
        board.clicked |= opening
        opening = (count_neighbours(opening & blanks) > 0) & ~board.clicked & ~board.flags


def toggle_flag(board, cell):
    if status(board) == "playing" and not board.clicked[cell]:
        board.flags[cell] = not board.flags[cell]


def make_view(ax, shape):
    ax.set(xlim=(-0.5, shape[1] - 0.5), ylim=(shape[0] - 0.5, -0.5), aspect="equal")
    ax.set_axis_off()
    squares, labels = {}, {}
    for row, col in np.ndindex(shape):
        square = RegularPolygon((col, row), 4, radius=0.65, orientation=np.pi / 4, picker=True)
        squares[row, col] = ax.add_patch(square)
        labels[row, col] = ax.text(col, row, "", ha="center", va="center_baseline", weight="bold")
    return SimpleNamespace(ax=ax, squares=squares, labels=labels)


def show(board, view):
    counts, state = count_neighbours(board.mines), status(board)
    for cell, square in view.squares.items():
        if board.mines[cell] and state == "lost":
            color, text, ink = "tomato" if board.clicked[cell] else "silver", "●", "black"
        elif board.clicked[cell]:
            color, text, ink = "#ececec", str(counts[cell]), INKS[counts[cell]]
        else:
            color, text, ink = "lightsteelblue", "⚑" if board.flags[cell] else "", "red"
        square.set_facecolor(color)
        view.labels[cell].set(text=text, color=ink)
    if state == "playing":
        view.ax.set_title(f"{board.mine_count - board.flags.sum()} mines left")
    else:
        view.ax.set_title(f"You {state}. Click here to play again.")
    view.ax.figure.canvas.draw_idle()


def play(ax, shape=(8, 8), mine_count=10):
    board, view = new_board(shape, mine_count), make_view(ax, shape)

    def on_pick(event):
        if event.artist.axes is ax and event.mouseevent.button == MouseButton.LEFT:
            col, row = event.artist.xy
            reveal(board, (row, col))
            show(board, view)

    def on_press(event):
        if event.inaxes is ax and event.button == MouseButton.RIGHT:
            if (cell := (round(event.ydata), round(event.xdata))) in view.squares:
                toggle_flag(board, cell)
                show(board, view)
        elif event.inaxes is None and status(board) != "playing":
            board.mines[:] = board.flags[:] = board.clicked[:] = False
            show(board, view)

    canvas = ax.figure.canvas
    if canvas.manager:  # turn off matplotlib's own keys: L makes an axis logarithmic, Q closes
        canvas.mpl_disconnect(canvas.manager.key_press_handler_id)
    canvas.mpl_connect("pick_event", on_pick)
    canvas.mpl_connect("button_press_event", on_press)
    show(board, view)
    return board


if __name__ == "__main__":
    fig, ax = plt.subplots(figsize=(4, 4.3), layout="constrained")
    board = play(ax)
    plt.show()
