"""Settings, records, review, retry and sharing, from the screen."""

import time

import numpy as np
import pytest
from playing import RIGHT, Player

from mplgames import Game2048, Minesweeper, Theme, load
from mplgames.core.records import summaries
from mplgames.minesweeper import Board


@pytest.fixture(autouse=True)
def unknown_seed(monkeypatch):
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 3)


def win(player):
    board = player.game.board
    while not board.over:
        safe = np.argwhere(~board.mines & ~board.clicked)
        player.click(tuple(safe[0]) if board.turn else (3, 3))


def test_settings_by_key_and_by_mouse():
    player = Player(Minesweeper())
    player.keys(",", "1", "2", "down", "right", "down", "backspace", "5", "down", "right")
    player.click("off")  # the last switch is selected, and its buttons are the topmost
    player.keys("up", " ")
    player.click("Apply")
    assert (player.game.board.label, player.game.ui.labels) == ("12x9/15, hex", True)
    assert (player.panel, player.stale_pixels()) == (None, 0)


@pytest.mark.parametrize(
    ("kind", "keys", "words"),
    [
        (Minesweeper, "300", "from 1 to 255"),
        (Minesweeper, ["down", "x"], "Columns must be a whole number"),
        (Minesweeper, ["down", "down", *"64"], "Too many mines"),
        (Game2048, "4x17", "from 2 to 16"),
        (Game2048, ["down", *"1000"], "power of two"),
    ],
)
def test_bad_settings_are_refused_in_words(kind, keys, words):
    player = Player(kind())
    board = player.game.board
    player.keys(",", *keys, "enter")
    assert (words in player.panel.error, player.game.board) == (True, board)


def test_an_option_of_the_figure_starts_no_new_game():
    player = Player(Game2048())
    player.keys("left", "up")
    board = player.game.board
    player.keys(",", "up", "up", "right", "enter")
    assert (player.game.board, player.game.ui.labels) == (board, True)


def test_choosing_a_level_resumes_it_and_the_heading_shows_no_guess():
    player = Player(Minesweeper("expert"))
    player.click((3, 3))
    expert = player.game.board
    player.keys("1", "e")
    assert player.game.heading() == "Beginner · no guess"
    player.keys("e", "3")
    assert player.game.board is expert


@pytest.mark.parametrize("kind", [Minesweeper, Game2048])
def test_a_retry_is_the_same_game_and_sets_no_record(kind):
    player, states = Player(kind()), []
    for _ in range(2):
        player.click((3, 3))
        player.keys("left", "up", "escape")
        states.append(player.game.board.get_state())
        player.click("menu")
        player.click("Retry this board")
    assert (states[0], player.game.history.cursor) == (states[1], 0)
    assert player.game.history.help_used == "a retry"


def test_records_open_a_kept_game_and_leave_the_present_one_alone():
    player = Player(Minesweeper())
    win(player)
    won = player.game.board.get_state()
    player.keys("n")
    player.click((0, 0))
    player.keys("b")
    ((row, date),) = player.panel.menu
    assert ("3BV/s" in row.label, date) == (True, time.strftime("%Y-%m-%d"))
    player.click(row.label)
    player.keys("c")
    assert (player.game.shown.get_state(), "efficiency" in player.words) == (won, True)
    player.keys("escape")
    assert (player.game.board.start, player.game.history.help_used) == ((0, 0), None)
    assert (summaries()[0].played, player.stale_pixels()) == (1, 0)


def test_the_review_marks_each_mistake_and_a_key_goes_through_them():
    game = Minesweeper()
    player = Player(game)
    player.click((3, 3))
    player.click((0, 0), RIGHT)
    player.click(tuple(np.argwhere(game.board.mines)[-1]))
    assert [move.turn for move in game.review().mistakes] == [2, 3]
    player.click("review")
    places = []
    for _ in range(4):
        player.keys("c")
        places.append((game.history.cursor, player.words[:7]))
    assert places == [(1, "Move 2."), (2, "Move 3."), (3, "forced "), (1, "Move 2.")]
    assert game.replayer.toolbar()[1].marks == (1 / 3, 2 / 3)
    game.replayer.review = None
    game.replayer.seek(3)
    assert "Avoidable" in player.words
    assert len(game.review().plot().lines[-1].get_xdata()) == 2


def test_a_long_review_shows_its_progress_and_takes_input_meanwhile(timers):
    game = Game2048(seed=1, animate=False)
    while not game.board.over:
        game.move(game.board.legal_moves[0])
    player = Player(game)
    player.click("Review")
    player.keys("left")
    assert game.history.cursor == game.board.turn - 1
    while game.replayer.review is None:
        assert player.words.startswith("Reviewing")
        timers.wait(0.1)
    assert len(game.replayer.review.moves) == game.board.turn


def test_the_id_and_a_save_can_be_taken_away(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    player = Player(Minesweeper())
    player.click((3, 3))
    for button in ("Copy ID", "Save game"):
        player.keys("m")
        player.click("Share or save")
        player.click(button)
    (path,) = tmp_path.glob("*.json")
    assert path.name in player.words
    for board in (Board.from_id(capsys.readouterr().out), load(path).board):
        assert board.position == player.game.board.position


def test_the_help_gives_the_goal_and_then_the_keys():
    player = Player(Minesweeper())
    player.keys("?")
    assert "chord" in " ".join(left for left, _ in player.panel.rows)
    player.keys("enter")
    assert ("X", "Flag mode") in player.panel.rows


def test_a_screen_reader_hears_the_goal_unwrapped():
    game = Minesweeper()
    Player(game).keys("?")
    assert " ".join(game.goal.split()) in " ".join(game._connection.composer.spoken())


@pytest.mark.parametrize(("key", "button"), [("v", "scrub"), (",", "step_setting")])
def test_a_button_that_goes_while_it_is_held_does_nothing(key, button):
    player = Player(Game2048(seed=1))
    player.keys("left", "up", key)
    where = player.xy(button)
    player.press(where)
    player.keys("escape")
    player.move(where + 1)
    player.release(where + 1)
    assert (player.game.replayer, player.panel, player.game.board.turn) == (None, None, 2)


def test_the_arrows_choose_a_row_of_a_menu_and_never_reach_the_board():
    player = Player(game := Minesweeper())
    player.click((3, 3))
    before, board = player.pixels(), game.board
    player.keys("m", "down", "down", "left", "up", "up")  # past the top, to the last row
    assert (player.panel.title, player.stale_pixels()) == ("Minesweeper", 0)
    player.keys("enter")
    assert (game.theme, player.panel, player.words) == (Theme.named("dark"), None, "")
    assert (game.board, board.turn, game.ui.cursor) == (board, 1, None)
    player.keys("t", "t")
    assert (player.pixels() == before).all()


def test_the_review_button_stays_under_the_pointer_when_a_proof_shows():
    player = Player(game := Minesweeper())
    player.click((3, 3))
    player.click(tuple(np.argwhere(game.board.mines)[0]))
    place, has_proof = player.xy("next_mistake"), []
    for _ in range(3):
        player.click(place)
        has_proof.append(bool(game.ui.remark and game.ui.remark.proof))
        assert (player.xy("next_mistake") == place).all()
    assert any(has_proof)


def test_a_pause_takes_away_the_words_of_a_hint():
    player = Player(Minesweeper())
    player.click((3, 3))
    player.keys("i")
    words = player.words
    player.keys("p")
    assert player.words == "" != words
    player.keys("p")
    assert words == f"{player.words}\nThis game now sets no record."
