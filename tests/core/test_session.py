import numpy as np
import pytest

from mplgames import Game2048, game2048, load, minesweeper
from mplgames.core.history import History
from mplgames.core.rng import nth_raw, raw
from mplgames.core.session import Session
from mplgames.core.storage.saves import read_save, write_save


@pytest.fixture
def now(monkeypatch):
    time = [0.0]
    monkeypatch.setattr("mplgames.core.history.perf_counter", lambda: time[0])
    return time


def test_nth_is_the_raw_stream():
    assert [nth_raw(7, i) for i in range(600)] == raw(7, 600).tolist()


def test_undo_and_redo_retrace_a_game_across_checkpoints():
    session = Session(History(game2048.Board(6, seed=1)))
    board, states = session.board, [session.board.get_state()]
    for i in range(200):
        if board.move(game2048.DIRECTIONS[i % 4]):
            states.append(board.get_state())
    for state in states[-2::-1]:
        assert session.undo()
        assert board.get_state() == state
    assert not session.undo()
    for state in states[1:]:
        assert session.redo()
        assert board.get_state() == state
    assert not session.redo()


def test_a_new_line_of_play_replaces_old_checkpoints():
    session = Session(History(game2048.Board(6, seed=1)))
    for turns, step in ((140, 1), (140, 3)):
        for i in range(turns):
            session.board.move(game2048.DIRECTIONS[i * step % 4])
        end = session.board.get_state()
        session.undo()
        session.redo()
        assert session.board.get_state() == end
        for _ in range(100):
            session.undo()


def test_the_clock_runs_from_the_first_reveal_to_the_end_except_in_a_pause(now):
    session = Session(History(minesweeper.Board(seed=3)))
    board = session.board
    steps = [
        (lambda: board.flag(0, 0), 0),
        (lambda: board.reveal(3, 3), 1),
        (lambda: setattr(session.history, "paused", True), 1),
        (lambda: setattr(session.history, "paused", False), 2),
        (lambda: board.reveal(*np.argwhere(board.mines)[-1]), 2),
        (session.undo, 3),
    ]
    for act, elapsed in steps:
        act()
        now[0] += 1
        assert session.history.clock.elapsed == elapsed


def test_many_restarts_are_undone_at_once_and_for_free():
    session = Session(History(game2048.Board()))
    session.history.play(("move", session.board.legal_moves[0]))
    played = session.board
    for _ in range(30):
        session.restart(session.board.fresh())
    session.undo()
    assert (session.board, session.history.help_used) == (played, None)
    session.undo()
    assert session.history.help_used == "undo"


def test_an_overridden_move_is_recorded_once_as_plain_data():
    class Mirrored(minesweeper.Board):
        def flag(self, row, col):
            super().flag(row, col)
            super().flag(col, row)

    session = Session(History(Mirrored()))
    session.board.flag(np.int64(1), col=2)
    session.undo()
    session.redo()
    assert repr([step.move for step in session.history.steps]) == "[('flag', 1, 2)]"
    assert np.argwhere(session.board.flags).tolist() == [[1, 2], [2, 1]]


def test_views_of_one_board_share_one_history(tmp_path):
    board = game2048.Board(seed=4)
    first = Game2048(board=board)
    first.move("up")
    second = Game2048(board=board)
    second.move("right")
    first.move("down")
    for game in (second, first, second):
        assert game.undo()
    assert board.get_state() == game2048.Board(seed=4).get_state()
    second.move("left")
    first.save(tmp_path / "game.json")
    assert load(tmp_path / "game.json").board.get_state() == board.get_state()


def test_a_save_after_closing_is_up_to_date(tmp_path):
    game = Game2048(seed=4)
    game.close()
    assert game.move("up")
    game.save(tmp_path / "game.json")
    assert load(tmp_path / "game.json").board.get_state() == game.board.get_state()
    assert not game.history.clock.running


def test_coming_back_to_some_settings_resumes_their_unfinished_game():
    session = Session(History(minesweeper.Board("expert")))
    session.history.play(("reveal", 3, 3))
    expert = session.board
    session.change_settings(expert.fresh(level="beginner"))
    for _ in range(12):
        session.history.play(("flag", 0, 0))
        session.restart(session.board.fresh())
    session.change_settings(session.board.fresh(level="expert"))
    assert (session.board, session.history.help_used) == (expert, None)
    session.change_settings(expert.fresh())
    assert session.board is expert
    expert.reveal(*np.argwhere(expert.mines)[0])
    session.change_settings(expert.fresh())
    assert session.board.status == "ready"


def test_joined_moves_are_one_undo_and_one_redo_and_stay_so_in_a_save(tmp_path):
    session = Session(History(minesweeper.Board(seed=1)))
    for col in range(6):
        session.history.play(("flag", 0, col), joins=col in (2, 3, 5))
    write_save(session.history, tmp_path / "game.json")
    for each in (session, Session(read_save(tmp_path / "game.json"))):
        steps = [each.undo] * 3 + [each.redo] * 3
        assert [step() and each.board.flags.sum() for step in steps] == [4, 1, 0, 1, 4, 6]


def test_undo_takes_back_a_change_of_level_that_led_to_an_unfinished_game():
    session = Session(History(minesweeper.Board("expert")))
    games = []
    for level in ("intermediate", "expert"):
        session.history.play(("reveal", 3, 3))
        games.append(session.history)
        session.change_settings(session.board.fresh(level=level))
    assert (session.undo(), session.history) == (True, games[1])
    assert [(game.cursor, game.help_used) for game in games] == [(1, None)] * 2
    assert (session.redo(), session.history) == (True, games[0])
    assert (session.undo(), session.history.cursor) == (True, 0)


def test_observers_hear_first_and_a_listener_that_raises_silences_none():
    session, heard = Session(History(game2048.Board(seed=1))), []
    session.listeners += [lambda event: 1 / 0, lambda event: heard.append("listener")]
    session.observers.append(lambda event: heard.append("observer"))
    with pytest.raises(ZeroDivisionError):
        session.history.play(("move", "left"))
    assert (heard, session.history.cursor) == (["observer", "listener"], 1)
