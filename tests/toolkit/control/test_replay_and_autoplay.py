import runpy
import sys
import threading

import numpy as np
import pytest
from browser import ROOT
from PIL import Image
from playing import Player
from scipy.signal import convolve2d

from mplgames import Game2048, Minesweeper, game2048, load, minesweeper
from mplgames.game2048 import DIRECTIONS
from mplgames.minesweeper import agents
from mplgames.minesweeper.view import FLAG_CUE
from mplgames.toolkit import cues


@pytest.fixture
def played():
    game, states = Game2048(seed=4), []
    for direction in DIRECTIONS * 3:
        states.append(game.board.get_state())
        assert game.move(direction)
    return game, [*states, game.board.get_state()]


def test_a_replay_steps_scrubs_and_leaves_the_game_alone(played):
    game, states = played
    player = Player(game)
    player.keys("v", "right", "right", "left")
    assert game.shown.get_state() == states[1]
    player.click("scrub")
    assert game.shown.get_state() == states[6]
    player.drag("scrub", 150, 0)
    assert game.shown.get_state() == states[12]
    player.keys("left", "escape")
    assert (game.shown, game.history.cursor, player.stale_pixels()) == (game.board, 12, 0)


def test_a_replay_plays_to_the_end_and_stops(timers, played):
    game, states = played
    Player(game.replay())
    timers.wait(0.8)
    assert 0 < game.history.cursor < 12
    timers.wait(2)
    assert (game.shown.get_state(), game.replayer.running) == (states[-1], False)


@pytest.mark.parametrize("doublings", [0, 2, 5])
def test_a_replay_keeps_to_its_speed(timers, doublings):
    game = Game2048(size=8, seed=1, animate=False)
    for direction in DIRECTIONS * 80:
        game.move(direction)
    Player(game).keys("v", *["up"] * doublings)
    timers.wait(1)
    assert game.history.cursor == pytest.approx(2**doublings / 0.12, rel=0.15)


def test_a_loaded_game_shows_and_plays_on_identically(played, tmp_path):
    game, _ = played
    game.save(tmp_path / "game.json")
    twin = load(tmp_path / "game.json")
    for each in (game, twin):
        each.undo()
        each.move("down")
        each.move("right")
    assert np.array_equal(Player(game).pixels(), Player(twin).pixels())


@pytest.mark.parametrize(("most", "frames"), [(300, 13), (4, 4)])
def test_gif(played, tmp_path, capsys, most, frames):
    game, states = played
    game.save_gif(tmp_path / "game.gif", max_frames=most)
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.n_frames, gif.size) == (frames, game.fig.canvas.get_width_height())
    assert "100%" in capsys.readouterr().err
    assert game.board.get_state() == states[-1]


def test_autoplay_moves_by_the_clock_and_can_pause_and_step(timers):
    game = Game2048(seed=1)
    player = Player(game)
    pilot = game.autoplay(lambda tiles: game.board.legal_moves[0], interval=0.25)
    assert game.board.turn == 0
    timers.wait(1.1)
    player.click("toggle_autoplay")
    turn = game.board.turn
    timers.wait(1)
    assert 3 <= game.board.turn == turn <= 5
    player.click("step_autoplay")
    assert (game.board.turn, pilot.running) == (turn + 1, False)


def test_a_slow_agent_does_not_hold_up_input_and_its_stale_answer_is_dropped(timers):
    game, go_on = Minesweeper(seed=3), threading.Event()
    player = Player(game)
    game.autoplay(lambda position: go_on.wait(20) and (0, 0))
    timers.wait(0.1)
    player.click((3, 3))
    go_on.set()
    timers.wait(1)
    assert (game.board.start, game.board.turn) == ((3, 3), 1)


def test_autoplay_sees_through_wrong_flags_and_stops_at_the_end():
    game = Minesweeper(seed=5, no_guess=True)
    game.reveal(3, 3)
    game.flag(*np.argwhere(~game.board.mines & ~game.board.clicked)[0])
    game.autoplay(agents.best).finish()
    assert (game.board.status, game.ui.autoplaying) == ("won", False)


@pytest.mark.parametrize(("answer", "cause"), [((3, 3), "no progress"), ((9, 9), "off the")])
def test_a_bad_agent_is_stopped_with_the_reason(timers, answer, cause):
    game = Minesweeper(seed=3)
    player = Player(game)
    game.autoplay(lambda position: answer)
    with pytest.raises(ValueError, match=cause):
        timers.wait(5)
    assert not game.ui.autoplaying
    assert cause in player.words


def test_an_agent_that_exits_is_not_awaited_for_ever(timers):
    game = Minesweeper(seed=3)
    Player(game)
    game.autoplay(lambda position: sys.exit("no idea"))
    with pytest.raises(SystemExit, match="no idea"):
        timers.wait(5)
    assert not game.ui.autoplaying


def test_a_paused_autoplay_ends_when_the_opponent_wins():
    kind = runpy.run_path(ROOT / "examples" / "connect_four.py")["ConnectFourGame"]
    game, columns = kind(opponent=lambda board: ("drop", 6)), iter([0, 1, 0, 1])
    autoplay = game.autoplay(lambda board: ("drop", next(columns)))
    for _ in range(4):
        autoplay.step()
    assert (game.board.status, game.ui.autoplaying) == ("lost", False)
    assert Player(game).words.startswith("Yellow wins.")


def test_an_opponent_that_fails_is_asked_again_only_after_a_change(timers):
    kind = runpy.run_path(ROOT / "examples" / "connect_four.py")["ConnectFourGame"]
    answers = iter([("drop", 99), ("drop", 6)])
    player = Player(kind(opponent=lambda board: next(answers)))
    player.click((0, 0))
    with pytest.raises(ValueError, match="99"):
        timers.wait(1)
    timers.wait(5)
    assert player.game.board.turn == 1
    player.keys("u")
    player.click((0, 1))
    timers.wait(1)
    assert player.game.board.turn == 2


def test_sounds_follow_moves(monkeypatch):
    heard = []
    monkeypatch.setattr("mplgames.toolkit.sound.Sound.play", lambda self, cue: heard.append(cue))
    game = Minesweeper(seed=3, sound=True)
    game.reveal(3, 3)
    game.flag(0, 0)
    game.reveal(*np.argwhere(game.board.mines)[-1])
    game.close()
    assert heard == [cues.MOVE, FLAG_CUE, cues.LOSS]


class Threes(game2048.Board):
    def spawn(self, rows):
        row, col, _ = super().spawn(rows)
        return row, col, 3


class NoDiagonals(minesweeper.Board):
    def count_neighbours(self, mines):
        return convolve2d(mines, [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="same")


@pytest.mark.parametrize(("kind", "variant"), [(Game2048, Threes), (Minesweeper, NoDiagonals)])
def test_autoplay_that_a_variant_defeats_says_so_and_raises_nothing(timers, kind, variant):
    player = Player(kind(board=variant(seed=1)))
    player.keys("g")
    timers.wait(1)
    while player.game.ui.autoplaying:  # the agent thinks on a thread
        timers.wait(0.1)
    assert player.words.startswith("With these rules, autoplay has to stop: ")
