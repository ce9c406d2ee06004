import io
import threading

import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image
from playing import Player

from mplgames import Game2048, Minesweeper

MAGENTA = (255, 0, 255)


def color(game, cell):
    return to_hex(game.squares[cell].get_facecolor())


def one_cell(position):
    values = np.full(position.shape, np.nan)
    values[0, 0] = position.covered.sum() / 64
    return values


@pytest.mark.parametrize("grid", ["square", "hex"])
def test_a_function_is_called_once_for_each_change(grid):
    game, seen = Minesweeper(seed=3, grid=grid), []
    player = Player(game)
    game.annotate(lambda position: seen.append(position) or one_cell(position), "gray", 0, 1)
    assert (color(game, (0, 0)), color(game, (0, 1))) == ("#ffffff", game.theme.covered)
    player.click((4, 4))
    player.keys("t", "m", "escape")
    game.fig.savefig(io.BytesIO())
    assert (len(seen), seen[-1], player.stale_pixels()) == (2, game.board.position, 0)
    player.keys("u")
    game.annotate(None)
    assert (len(seen), color(game, (0, 0)), player.stale_pixels()) == (3, game.theme.covered, 0)


def test_a_number_keeps_its_own_background():
    game = Minesweeper(seed=3)
    game.reveal(3, 3)
    game.annotate(np.ones((8, 8)), cmap="spring", vmin=1, vmax=2)
    number = tuple(np.argwhere(game.board.clicked & (game.board.counts > 0))[0])
    player = Player(game)
    assert (color(game, number), player.color_at(number, 11, 12)) == (game.theme.opened, MAGENTA)


def test_values_appear_in_files_and_replays(tmp_path):
    game = Minesweeper(seed=3)
    game.reveal(3, 3)
    game.annotate(one_cell, cmap="spring", vmin=1, vmax=2)
    game.save_gif(tmp_path / "game.gif", progress=False)
    game.replay(play=False).fig.savefig(tmp_path / "game.png")
    for name in ("game.gif", "game.png"):
        with Image.open(tmp_path / name) as picture:
            distance = np.abs(np.asarray(picture.convert("RGB"), int) - MAGENTA).max(axis=-1)
            assert (distance < 8).sum() > 1000  # a GIF's palette is approximate


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (np.ones((3, 3)), {}, r"shape \(3, 3\)"),
        (lambda tiles: None, {}, "2-D array"),
        ("high", {}, "2-D array"),
        (np.ones((4, 4)), {"fmt": "q"}, "fmt"),
        (np.ones((4, 4)), {"cmap": "nope"}, "nope"),
        (np.ones((4, 4)), {"vmin": 2, "vmax": 1}, "vmin"),
    ],
)
def test_bad_values_are_refused_and_the_old_ones_stay(values, options, cause):
    game = Game2048(seed=1)
    game.annotate(np.eye(4))
    player = Player(game)
    before = player.pixels()
    with pytest.raises(ValueError, match=cause):
        game.annotate(values, **options)
    assert np.array_equal(player.pixels(), before)


def test_an_array_goes_when_the_board_changes_size():
    game = Game2048(seed=1)
    game.annotate(np.eye(4))
    player = Player(game)
    player.keys("5")
    assert (game.board.shape, player.scene.cells.layers) == ((5, 5), {})


def test_slow_odds_hold_up_no_click_and_stale_ones_never_show(timers, monkeypatch):
    from mplgames.minesweeper import solver

    game, go_on, usual = Minesweeper(seed=3), threading.Event(), solver.probabilities
    player = Player(game)
    monkeypatch.setattr(solver, "probabilities", lambda seen: go_on.wait(20) and usual(seen))
    player.keys("o")
    player.click((3, 3))
    assert (game.board.turn, player.words) == (1, "Working out the odds…")
    go_on.set()
    while "Working" in player.words:
        # In real time, or the game's clock would run on for as long as the thread takes.
        game._control.annotator._running.result(20)
        timers.wait(0.05)
    safe = tuple(np.argwhere(game.board.position.covered & (usual(game.board.position) == 0))[0])
    assert (color(game, safe), player.stale_pixels()) == ("#8fe3c2", 0)


def test_a_format_that_fails_leaves_the_odds_and_the_game_alone():
    game = Minesweeper(seed=3)
    player = Player(game)
    game.show_odds = True
    with pytest.raises(ZeroDivisionError):
        game.annotate(np.eye(8), fmt=lambda value: f"1 in {1 / value}")
    player.click((3, 3))
    assert (game.show_odds, game.board.turn, player.stale_pixels()) == (True, 1, 0)
