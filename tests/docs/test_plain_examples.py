"""The two games in plain matplotlib, played through events and judged by the package's boards."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backend_bases import KeyEvent, MouseButton, MouseEvent

from mplgames import game2048, minesweeper

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


def run(name, monkeypatch):
    seeded = np.random.default_rng(2)
    with monkeypatch.context() as patch:
        patch.setattr(np.random, "default_rng", lambda: seeded)
        names = runpy.run_path(EXAMPLES / f"{name}.py", run_name="__main__")
    names["fig"].canvas.draw()
    monkeypatch.setattr(names["fig"].canvas, "draw_idle", lambda: None)  # slow, and not judged
    return names["board"], names["ax"]


def click(ax, row, col, button=MouseButton.LEFT, name="button_press_event"):
    event = MouseEvent(name, ax.figure.canvas, *ax.transData.transform((col, row)), button)
    ax.figure.canvas.callbacks.process(name, event)


def labels(ax, shape):
    return np.array([text.get_text() for text in ax.texts]).reshape(shape)


@pytest.mark.parametrize("name", ["plain_minesweeper", "plain_2048"])
def test_each_stands_alone_in_about_a_hundred_lines(name):
    source = (EXAMPLES / f"{name}.py").read_text("utf-8")
    assert "mplgames" not in source
    assert len(source.splitlines()) <= 115


def test_minesweeper_can_be_won_restarted_and_lost(monkeypatch):
    board, ax = run("plain_minesweeper", monkeypatch)
    click(ax, 2, 5, "up", "scroll_event")
    assert not board.clicked.any()
    click(ax, 2, 5)
    oracle = minesweeper.Board.from_mines(board.mines)
    oracle.reveal(2, 5)
    assert (oracle.mine_count, oracle.counts[2, 5]) == (10, 0)

    mine = tuple(np.argwhere(board.mines)[0])
    click(ax, *mine, MouseButton.RIGHT)
    click(ax, *mine)
    assert (labels(ax, (8, 8))[mine], ax.get_title()) == ("⚑", "9 mines left")
    for cell in np.argwhere(~board.mines).tolist():
        if not board.clicked[tuple(cell)]:
            click(ax, *cell)
            oracle.reveal(*cell)
        assert np.array_equal(board.clicked, oracle.clicked)
    assert (labels(ax, (8, 8)) == oracle.counts.astype(str))[~board.mines].all()
    assert ax.get_title().startswith("You won")

    click(ax, -0.8, 3)
    assert (board.clicked.any(), ax.get_title()) == (False, "10 mines left")
    click(ax, 0, 0)
    click(ax, *np.argwhere(board.mines)[0])
    assert ax.get_title().startswith("You lost")
    assert np.array_equal(labels(ax, (8, 8)) == "●", board.mines)


@pytest.mark.slow
def test_2048_can_be_played_to_the_end_and_restarted(monkeypatch):
    board, ax = run("plain_2048", monkeypatch)

    def press(key):
        event = KeyEvent("key_press_event", ax.figure.canvas, key)
        ax.figure.canvas.callbacks.process(event.name, event)

    turn = 0
    while not game2048.Board.from_tiles(board.tiles).over:
        assert "No move" not in ax.get_title()
        direction, before, score = game2048.DIRECTIONS[turn % 4], board.tiles.copy(), board.score
        slid, points = game2048.slide(before, direction)
        press(direction)
        added = (board.tiles - slid)[board.tiles != slid].tolist()
        assert added in ([[]] if np.array_equal(slid, before) else [[2], [4]])
        assert board.score == score + points
        turn += 1
    assert ax.get_title() == f"Score {board.score}. No move is left: press N."
    assert np.array_equal(labels(ax, (4, 4)), board.tiles.astype(str))
    press("n")
    assert (np.count_nonzero(board.tiles), board.score) == (2, 0)
