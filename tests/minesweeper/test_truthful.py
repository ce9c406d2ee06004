"""Records tell the truth, and advice is never false."""

import numpy as np
import pytest
from playing import Player
from scipy.signal import convolve2d

from mplgames import Game2048, Minesweeper, game2048
from mplgames.core.records import summaries
from mplgames.minesweeper import Board


@pytest.fixture
def player(monkeypatch, timers):
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 3)
    return Player(Minesweeper())


def win(player, timers):
    board = player.game.board
    while not board.over:
        timers.wait(0.5)
        player.click(tuple(np.argwhere(~board.mines & ~board.clicked)[0]) if board.turn else (3, 3))


def test_a_redone_win_claims_no_record(player, timers):
    win(player, timers)
    assert "New best time!" in player.words
    seconds = player.game.elapsed
    player.keys("u")
    timers.wait(5)
    player.keys("r")
    assert ("New best" in player.words, summaries()[0].best_time) == (False, seconds)


@pytest.mark.parametrize(("keys", "won"), [("oo", [1]), ("o", [])])
def test_odds_count_as_help_only_from_the_first_click(player, timers, keys, won):
    player.keys(*keys)
    win(player, timers)
    assert [each.won for each in summaries()] == won
    assert ("it used the odds" in player.words) == (not won)


def test_a_hint_before_a_loss_does_not_hide_it(player, timers):
    win(player, timers)
    player.keys("n")
    player.click((3, 3))
    player.keys("i")
    player.click(tuple(np.argwhere(player.game.board.mines)[0]))
    (summary,) = summaries()
    assert (summary.played, summary.won, summary.streak) == (2, 1, 0)


def test_a_replay_from_a_pause_holds_the_clock_and_goes_back_to_the_pause(player, timers):
    player.click((3, 3))
    timers.wait(2)
    player.keys("p")
    assert [tool.enabled for tool in player.game.tools() if tool.action == "hint"] == [False]
    player.keys("v")
    timers.wait(9)
    player.keys("escape")
    assert (player.game.elapsed, player.panel.title) == (2, "Paused")
    assert "replay" in player.game.history.help_used  # it showed the board for free


def test_2048_claims_no_record_after_help():
    player = Player(Game2048((2, 3)))
    while not player.game.board.over:
        player.keys(player.game.board.legal_moves[0])
        if player.game.board.turn == 3:
            player.keys("u", "r")
    assert "New best" not in str(player.panel.rows)
    assert (summaries()[0].best_score or 0) < player.game.board.score


class SidesOnly(Board):
    def count_neighbours(self, mines):
        return convolve2d(mines, [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="same")

    def flood(self, row, col):
        return [(row, col)]


class BottomHeavy(Board):
    def lay_mines(self, row, col):
        return np.arange(64).reshape(8, 8) >= 54


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rules", [SidesOnly, BottomHeavy])
def test_other_rules_get_no_false_advice(rules, seed):
    game = Minesweeper(board=rules(seed=seed))
    player = Player(game)
    player.click((6, 5))
    player.keys("o")
    assert player.scene.cells.layers == {}
    hint = game.hint()
    assert hint is None or (rules is BottomHeavy and not game.board.mines[hint.cell])
    player.click(tuple(np.argwhere(game.board.mines)[0]))
    assert (game.board.status, game.highlights(), game.reviewer()) == ("lost", {}, None)
    assert ("%" in player.words, "3BV" in player.words) == (False, rules is BottomHeavy)


def test_a_students_own_usual_count_keeps_its_hints():
    class Counted(Board):
        def count_neighbours(self, mines):
            return convolve2d(mines, np.ones((3, 3)), mode="same")

    game = Minesweeper(board=Counted(seed=3))
    game.reveal(3, 3)
    assert game.hint().kind == "safe"


def test_2048_with_other_odds_offers_no_hint_or_review():
    game = Game2048(board=game2048.Board(four_odds=0.5))
    assert (game.hint(), game.history.help_used) == ({}, None)
    with pytest.raises(ValueError, match="no review"):
        game.review()


def test_a_retry_cannot_be_used_to_peek(player, timers):
    player.click((3, 3))
    player.game.retry()
    player.click(tuple(np.argwhere(player.game.board.mines)[0]))
    player.keys("u", "u")
    win(player, timers)
    assert ("it used a retry" in player.words, summaries()) == (True, [])


def test_no_guess_is_claimed_only_where_it_holds():
    game = Minesweeper(no_guess=True, seed=1)
    game.reveal(3, 3)
    opening = game.board.position
    game.retry()
    assert game.board.position == opening
    game.new_game(BottomHeavy(no_guess=True))
    assert "guess" not in game.heading() + game.message().words


def test_a_head_start_is_not_the_players_work():
    game = Minesweeper(head_start=53, seed=1)
    game.reveal(*np.argwhere(~game.board.mines & ~game.board.clicked)[0])
    assert "1 click · 3BV 1 · 100% efficiency" in game.message().words


def test_a_kept_games_replay_is_what_retry_and_undo_mean(player, timers):
    win(player, timers)
    mines = player.game.board.mines
    player.keys("n")
    player.click((0, 0))
    live = player.game.history
    player.keys("b")
    player.click(player.panel.menu[0][0].label)
    player.keys("u")
    player.game.retry()
    assert (np.array_equal(player.game.board.mines, mines), live.cursor, live.help_used) == (
        True,
        1,
        None,
    )
