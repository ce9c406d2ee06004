import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from playing import Player

from mplgames import Game2048
from mplgames.core.records import summaries
from mplgames.game2048 import DIRECTIONS, Board
from mplgames.game2048.view import tile_paths


def moves(game):
    return [step.move[1] for step in game.history.steps]


@pytest.mark.parametrize("keys", [DIRECTIONS, "wdsa", "kljh", "WDSA"])
def test_keys_slide_and_no_default_key_fires(keys, monkeypatch):
    game = Game2048(seed=4)
    monkeypatch.setattr(game.fig, "savefig", pytest.fail)
    Player(game).keys(*keys, "q", "f", "o", over=(1, 1))
    assert moves(game) == list(DIRECTIONS)
    assert (game.ax.get_xscale(), game.ax.get_yscale()) == ("linear", "linear")
    assert plt.fignum_exists(game.fig.number)


def test_swipes_and_arrows_slide_but_a_click_does_not():
    game = Game2048(seed=4)
    player = Player(game)
    for dx, dy in [(5, 60), (70, -20), (0, -40), (-50, 0), (3, 4)]:
        player.drag((1, 1), dx, dy)
    for direction in DIRECTIONS:
        player.click(direction)
    assert moves(game) == [*DIRECTIONS, *DIRECTIONS]


def test_tiles_slide_then_settle_by_the_clock(timers):
    game = Game2048(board=Board.from_tiles([[0, 0, 0, 8], [0, 0, 0, 0]], seed=1))
    player = Player(game)
    player.keys("left")
    lefts = []
    for _ in range(5):
        row = player.pixels()[int(len(player.pixels()) - player.xy((0, 0))[1]) + 35, :, :3]
        lefts.append(np.flatnonzero([to_hex(rgb / 255) == game.theme.tiles[2] for rgb in row])[0])
        assert player.stale_pixels() == 0
        timers.wait(0.02)
    assert lefts == sorted(set(lefts), reverse=True)
    timers.wait(0.15)
    assert np.array_equal(player.scene.cells.codes, game.board.tiles)
    assert (player.scene.animated, player.stale_pixels()) == (False, 0)


@pytest.mark.parametrize("animate", [True, False])
def test_a_burst_of_keys_is_played_in_order(timers, animate):
    game, board = Game2048(6, seed=2, animate=animate), Board(6, seed=2)
    keys = np.random.default_rng(0).choice(DIRECTIONS, 50).tolist()
    player = Player(game)
    player.keys(*keys)
    for key in keys:
        board.move(key)
    assert game.board.get_state() == board.get_state()
    assert player.scene.animated == animate


def test_journeys_follow_the_merge_rule():
    board = Board.from_tiles([[2, 2, 2, 0], [4, 0, 2, 2]])
    assert dict(tile_paths(board, "right")) == {
        **{(0, 2): (0, 3), (0, 1): (0, 3), (0, 0): (0, 2)},
        **{(1, 3): (1, 3), (1, 2): (1, 3), (1, 0): (1, 2)},
    }


@pytest.mark.parametrize("answer", ["Keep going", "enter", "escape"])
def test_a_win_waits_for_an_answer_and_comes_once(answer):
    game, wins = Game2048(board=Board.from_tiles(np.pad([[1024] * 4], ((0, 3), (0, 0))))), []
    game.on("win", wins.append)
    player = Player(game)
    player.keys("left", "down")
    assert (player.panel.title, game.board.turn) == ("You win!", 1)
    assert game.readouts()[0][1:] == ("4,096", "+4,096")
    player.click(answer) if " " in answer else player.keys(answer)
    player.keys("right")
    assert (player.panel, game.board.turn, len(wins)) == (None, 2, 1)


def test_game_over_offers_undo_and_the_score_is_recorded():
    game = Game2048((2, 3))
    player = Player(game)
    while not game.board.over:
        player.keys(game.board.legal_moves[0])
    assert player.panel.title == "Game over"
    score = game.board.score
    player.click("Undo")
    assert not game.board.over
    assert (summaries()[0].played, summaries()[0].best_score) == (1, score)
    assert Game2048((2, 3)).readouts()[1].value == f"{score:,}"


def test_a_stray_restart_is_undone():
    game = Game2048(seed=4)
    player = Player(game)
    player.keys(*DIRECTIONS)
    before = player.game.board.get_state()
    player.keys("n", "5", "n", "u")
    assert (game.board.get_state(), player.stale_pixels()) == (before, 0)


def test_the_hint_values_each_legal_direction():
    game = Game2048(board=Board.from_tiles(np.pad([[2, 4, 8]], ((0, 3), (0, 1)))))
    values = game.hint()
    assert sorted(values) == ["down", "right"]
    assert [each.args for each in game.controls() if each.lit] == [(max(values, key=values.get),)]


@pytest.mark.parametrize("power", range(1, 55, 3))
def test_a_tiles_number_fits(power):
    (number,) = Game2048().look(2**power).glyph
    assert np.abs(number.path.vertices).max() < 0.45


@pytest.mark.parametrize("colors", [["red", "blue"], {2: "red", 4: "blue", 8: "red"}])
def test_own_colours(colors):
    game = Game2048(board=Board.from_tiles([[2, 4], [8, 0]]), colors=colors)
    player = Player(game)
    shown = [player.color_at(cell, 0, 35) for cell in [(0, 0), (0, 1), (1, 0)]]
    assert shown == [(255, 0, 0), (0, 0, 255), (255, 0, 0)]
