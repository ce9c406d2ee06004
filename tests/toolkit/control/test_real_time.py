"""Games that move by themselves, and simulations."""

import runpy

import matplotlib.pyplot as plt
import numpy as np
import pytest
from browser import ROOT
from playing import Player

from mplgames.core.records import summaries
from mplgames.toolkit import Game


def example(name, **options):
    return runpy.run_path(ROOT / "examples" / f"{name}.py")[f"{name.title()}Game"](**options)


def test_life_is_drawn_while_paused_and_then_stepped_and_run(timers):
    game = example("life")
    player = Player(game)
    player.click("Clear")
    player.press((9, 4))
    player.release((9, 6))
    game.board.toggle(20, 20)
    timers.wait(1)
    assert (game.board.generation, game.board.score, game.ui.paused) == (0, 4, True)
    player.click("step")
    timers.wait(1)
    assert np.argwhere(game.board.alive).tolist() == [[8, 5], [9, 5], [10, 5]]
    player.click("pause")
    timers.wait(0.31)
    assert np.argwhere(game.board.alive).tolist() == [[9, 4], [9, 5], [9, 6]]
    player.keys(".")
    timers.wait(1)
    assert (game.board.generation, player.stale_pixels()) == (5, 0)


def test_lifes_glider_comes_round_the_torus():
    board = example("life", size=8).board
    start = board.alive.copy()
    for _ in range(4):
        board.advance()
    assert np.array_equal(board.alive, np.roll(start, (1, 1), (0, 1)))
    for _ in range(28):
        board.advance()
    assert np.array_equal(board.alive, start)


def test_one_drag_is_one_undo_even_while_time_runs(timers):
    game = example("life")
    player = Player(game)
    player.keys("p")
    player.press((15, 2))
    for col in range(3, 12):
        player.move((15, col))
        timers.wait(0.08)
    player.release((15, 11))
    player.keys("p")
    assert game.board.score == 15
    player.keys("u")
    assert (game.board.score, game.history.cursor) == (5, 0)
    player.keys("r")
    assert game.board.score == 15


def test_a_stroke_begins_at_the_pressed_cell_even_if_the_board_has_moved():
    game = example("life", size=100)
    player = Player(game)
    player.press((40, 40))
    game.zoom(2)
    player.release((50, 50))
    assert game.history.steps[0].move == ("toggle", 40, 40)


def test_a_game_with_no_ending_shows_its_score_and_no_clock_or_records(timers):
    game = example("life")
    player = Player(game)
    player.keys("p")
    timers.wait(0.21)
    assert [each[:2] for each in Game.readouts(game)] == [("SCORE", "5"), ("MOVES", "2")]
    player.keys("b")
    assert player.panel is None
    player.keys("m")
    assert "Records" not in [row.label for row, _ in player.panel.menu]
    game.close()
    assert summaries() == []


def test_a_big_board_starts_whole_and_has_buttons_to_zoom():
    player = Player(example("life", size=100))
    assert not player.scene.geometry.cropped
    player.click("zoom_in")
    assert player.scene.geometry.cropped
    player.click("zoom_out")
    player.click("zoom_out")
    assert not player.scene.geometry.cropped


def test_a_game_in_real_time_pauses_when_the_keys_go_elsewhere(timers):
    _, (ours, other) = plt.subplots(1, 2)
    game = example("snake", ax=ours)
    player = Player(game)
    player.click((0, 0))
    player.keys("right")
    timers.wait(0.16)
    player.click(other.transAxes.transform((0.5, 0.5)))
    timers.wait(10)
    assert (game.board.body[0], game.ui.paused) == ((7, 4), True)
    player.click((0, 0))
    player.keys("up")
    timers.wait(0.16)
    assert (game.board.body[0], game.history.help_used) == ((6, 4), None)


def test_a_simulation_pauses_when_the_keys_go_elsewhere_too(timers):
    _, (ours, other) = plt.subplots(1, 2)
    player = Player(example("life", ax=ours))
    player.click("pause")
    timers.wait(0.21)
    player.click(other.transAxes.transform((0.5, 0.5)))
    timers.wait(10)
    assert (player.game.board.generation, player.game.ui.paused) == (2, True)


def test_stepping_through_a_game_sets_no_record(timers):
    player = Player(example("snake"))
    player.keys("right")
    player.click("step")
    assert (player.game.board.body[0], player.game.history.help_used) == (
        (7, 4),
        "moves in a pause",
    )


@pytest.mark.parametrize("name", ["life", "snake", "sudoku", "nonogram"])
def test_the_examples_list_their_actions_and_speak_in_words(name):
    game = example(name, seed=1)
    board = game.board.copy()
    assert board.play(board.legal_moves[-1])
    assert set(board.legal_moves) <= set(board.actions)
    words = {game.describe(*cell) for cell in np.ndindex(board.shape)}
    assert all(any(map(str.isalpha, each)) for each in words)
