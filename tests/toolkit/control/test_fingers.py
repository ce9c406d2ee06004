"""Touch screens, and hurried hands."""

import runpy

import numpy as np
import pytest
from browser import ROOT
from matplotlib.backend_bases import MouseEvent
from playing import Player

from mplgames import Minesweeper
from mplgames.toolkit.display.base import Display


@pytest.fixture
def touch(monkeypatch):
    monkeypatch.setattr(Display, "uses_touch", True)


@pytest.mark.parametrize("zoom", [1, 2, 4])
def test_a_drag_pans_however_far_the_board_is_zoomed(zoom):
    game = Minesweeper(rows=150, cols=150, mines=900, seed=1)
    player = Player(game)
    game.zoom(20 * zoom / player.scene.geometry.size)
    left = player.scene.geometry.left
    player.drag((75, 75), 80, 0)
    assert (game.board.turn, player.scene.geometry.left - left) == (0, 80)


@pytest.mark.parametrize("apart", [0, 8, 20])
def test_a_double_tap_on_resume_opens_no_cell(timers, apart):
    game = Minesweeper("expert", seed=1)
    player = Player(game)
    player.click((0, 0))
    timers.wait(1)
    player.keys("p")
    where = player.xy("Resume")
    player.click(where)
    timers.wait(0.2)
    player.click(np.add(where, (apart, 0)))
    assert (game.ui.paused, game.history.clicks) == (False, 1)
    timers.wait(0.5)
    player.click(where)
    assert game.history.clicks == 2


def test_the_help_tells_a_finger_what_a_finger_can_do(touch):
    player = Player(Minesweeper(rows=150, cols=150))
    player.keys("?")
    assert [left for left, right in player.panel.rows if right] == [
        "Tap",
        "Long press",
        "Pinch",
        "Drag",
    ]


def test_settings_are_typed_and_chosen_by_tapping(timers, touch):
    game = Minesweeper()
    player = Player(game)
    player.keys(",")
    for label in ["10", "2", "9", "erase", "5", "square", "Apply"]:
        player.click(label)
        timers.wait(0.5)
    assert (game.board.mine_count, game.board.grid.kind) == (25, "hex")


def test_sudoku_is_played_by_touch(touch):
    game = runpy.run_path(ROOT / "examples" / "sudoku.py")["SudokuGame"](seed=1)
    player, cell = Player(game), tuple(np.argwhere(game.board.digits == 0)[0])
    for target, digit in [(cell, 0), ("7", 7), ("8", 8), ("erase", 0)]:
        player.click(target)
        player.leave()
        assert game.board.digits[cell] == digit
    assert player.stale_pixels() == 0


@pytest.mark.parametrize("name", ["sudoku", "nonogram"])
def test_a_timed_game_has_a_button_to_pause(name):
    game = runpy.run_path(ROOT / "examples" / f"{name}.py")[f"{name.title()}Game"](seed=1)
    game.play(*game.board.legal_moves[0])
    Player(game).click("pause")
    assert game.ui.paused


def test_moves_that_a_browser_merged_pan_as_far_as_the_finger_went(monkeypatch):
    def in_three_steps(self, event):
        skipped = (MouseEvent(event.name, event.canvas, event.x + dx, event.y) for dx in (80, 40))
        return [*skipped, event]

    player = Player(Minesweeper(rows=150, cols=150, mines=900, seed=1))
    start, before = player.xy((75, 75)).round(), player.scene.geometry.left
    player.press(start)
    monkeypatch.setattr(Display, "motion_path", in_three_steps)
    player.move(start - (120, 0))
    assert player.scene.geometry.left == before - 120
