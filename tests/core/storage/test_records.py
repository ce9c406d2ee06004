import sqlite3
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sessions import course, lose, mines, slide, start, tiles, unseen, win

from mplgames import game2048, minesweeper
from mplgames.core import records
from mplgames.core.history import Source
from mplgames.core.records import Recorder, kept_game, records_path, summaries
from mplgames.core.rules import Rules, move
from mplgames.core.session import Session
from mplgames.core.storage import record_store
from mplgames.core.storage import records_db as database
from mplgames.core.storage.journal import Journal, resume


def recorded(board, warn=pytest.fail):
    session = start(board)
    return session, Recorder(session, warn)


def win_in(seconds, session, now):
    session.history.play(("reveal", 0, 0))
    now[0] += seconds
    win(session)


def sql(statement):
    with closing(sqlite3.connect(records_path())) as connection, connection:
        connection.execute(statement)


def test_times_streaks_and_new_records(now):
    session, recorder = recorded(mines())
    marks = []
    for seconds in (30, 40, 20, None, 20):
        session.restart(mines())
        assert recorder.new_record is None
        win_in(seconds, session, now) if seconds else lose(session)
        marks.append(recorder.new_record)
    assert marks == ["time", None, "time", None, None]
    summary = recorder.summary()
    assert summaries() == [summary]
    assert (summary.game, summary.label, summary.played) == ("minesweeper", "beginner", 5)
    assert (summary.won, summary.win_rate, summary.streak, summary.best_streak) == (4, 0.8, 1, 3)
    assert (summary.best_time, summary.top_times) == (20, (20, 20, 30, 40))
    assert [game.seconds for game in summary.games] == [30, 40, 20, None, 20]


def test_each_set_of_settings_has_its_own_records():
    session, recorder = recorded(mines())
    win(session)
    session.restart(mines(grid="hex"))
    assert recorder.summary().played == 0
    lose(session)
    assert [(s.label, s.won) for s in summaries()] == [("beginner", 1), ("beginner, hex", 0)]


def test_undoing_a_loss_does_not_erase_it():
    session, recorder = recorded(mines())
    lose(session)
    session.undo()
    win(session)
    assert session.board.status == "won"
    assert [(s.played, s.won, s.best_time) for s in summaries()] == [(1, 0, None)]
    assert recorder.new_record is None


def test_undoing_a_restart_is_free(now):
    session, recorder = recorded(mines())
    session.history.play(("reveal", 0, 0))
    session.restart(mines(2))
    session.undo()
    win_in(5, session, now)
    assert (recorder.new_record, summaries()[0].best_time) == ("time", 5)


def test_a_first_click_win_sets_no_time():
    session, recorder = recorded(mines(rows=3, cols=3, mines=8))
    session.history.play(("flag", 2, 2))
    win(session)
    assert (summaries()[0].won, summaries()[0].best_time, recorder.new_record) == (1, None, None)


@pytest.mark.parametrize(
    ("board", "aid"),
    [
        (minesweeper.Board(seed=1), lambda session: None),
        (minesweeper.Board(head_start=3), lambda session: None),
        (mines(), lambda session: session.history.note_help("a hint")),
        (mines(), lambda session: session.board.flag(0, 0) and session.board.flag(0, 0)),
    ],
)
def test_aided_play_and_reading_write_nothing(home, board, aid):
    session, recorder = recorded(board)
    aid(session)
    win(session)
    assert board.over
    assert (recorder.summary().played, recorder.best_score, recorder.new_record) == (0, None, None)
    session.close()
    assert summaries() == []
    assert not home.exists()


def test_the_best_score_is_written_as_it_rises_with_no_thread_and_stops_at_undo(monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", lambda thread: pytest.fail("began a thread"))
    session, recorder = recorded(tiles())
    slide(session, 20)
    reached = session.board.score
    assert (recorder.best_score, recorder.new_record) == (reached, "score")
    assert summaries()[0].best_score == reached
    session.undo()
    slide(session)
    session.close()
    assert session.board.score > reached == recorder.best_score
    assert [(s.best_score, s.played) for s in summaries()] == [(reached, 1)]


def test_the_best_score_is_written_if_python_exits_without_closing(python):
    script = """if True:
        from sessions import *
        from mplgames.core.records import Recorder
        Recorder(session := start(tiles(target=16)), print)
        slide(session, 30)
        print(session.board.score)"""
    assert int(python(script).communicate()[0]) == summaries()[0].best_score
    assert kept_game(summaries()[0].games[0].id).cursor == 30


@pytest.mark.slow
def test_a_kept_game_opens_with_no_other_import(python):
    lose(recorded(mines())[0])
    script = """if True:
        from mplgames.core.records import kept_game, summaries
        print(kept_game(summaries()[0].games[0].id).board.status)"""
    assert python(script).communicate()[0] == "lost\n"


def test_a_2048_win_is_recorded_once_and_scores_on_after_a_resume():
    session, _ = recorded(tiles(target=16))
    Journal(session, pytest.fail)
    slide(session, 30)
    session.close()
    (before,) = summaries()
    session = resume(tiles(target=16))
    recorder = Recorder(session, pytest.fail)
    assert (recorder.best_score, recorder.new_record) == (before.best_score, "score")
    slide(session)
    (after,) = summaries()
    assert (after.played, after.won, after.best_time) == (1, 1, before.best_time)
    assert after.top_scores == (session.board.score,)
    session.restart(tiles(target=16))
    slide(session, 5)
    assert (recorder.best_score, recorder.new_record) == (after.best_score, None)


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.slow
def test_eight_processes_finishing_at_once_lose_no_record(python, home, damaged):
    script = """if True:
        from sessions import *
        from mplgames.core.records import Recorder
        Recorder(session := start(tiles(size=2)), print)
        print("ready", flush=True)
        input()
        for seed in range(10):
            session.restart(tiles(seed, size=2))
            slide(session)
        session.close()"""
    if damaged:
        home.mkdir()
        records_path().write_bytes(b"junk" * 1000)
    processes = [python(script) for _ in range(8)]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 8
    for process in processes:
        print(file=process.stdin, flush=True)
    warnings = "".join(process.communicate()[0] for process in processes).splitlines()
    assert summaries()[0].played == 80
    assert len(warnings) == len(list(home.glob("*damaged*"))) == damaged


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")),
        lambda path: sql("DROP TABLE games"),
        lambda path: sql("PRAGMA user_version = 0"),
        lambda path: sql("UPDATE games SET seconds = 'fast'"),
    ],
)
def test_a_damaged_database_is_set_aside_whole(home, damage):
    lose(recorded(mines())[0])
    damage(records_path())
    contents, warnings = records_path().read_bytes(), []
    with pytest.raises(ValueError, match="is damaged"):
        summaries()
    win(recorded(mines(), warnings.append)[0])
    (aside,) = home.glob("*damaged*")
    assert aside.read_bytes() == contents
    assert [str(aside) in text for text in warnings] == [True]
    assert [(s.played, s.won) for s in summaries()] == [(1, 1)]


def test_a_newer_database_is_left_alone():
    lose(recorded(mines())[0])
    sql("PRAGMA user_version = 2")
    contents, warnings = records_path().read_bytes(), []
    win(recorded(mines(), warnings.append)[0])
    assert ["newer version" in text for text in warnings] == [True]
    assert records_path().read_bytes() == contents


def test_a_read_only_database_keeps_records_in_memory_until_it_can_be_written(monkeypatch):
    lose(recorded(mines())[0])
    warnings, connect = [], sqlite3.connect
    session, recorder = recorded(mines(), warnings.append)

    def read_only(address, *args, **kwargs):  # permissions would not stop root
        return connect(address.partition("?")[0] + "?mode=ro", *args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", read_only)
        for _ in range(2):
            session.restart(mines())
            win(session)
        assert (recorder.summary().played, summaries()[0].played) == (3, 1)
        assert (recorder.new_record, recorder.outcome[:9]) == (None, "Not kept:")
    assert ["readonly" in text for text in warnings] == [True]
    session.close()
    assert summaries()[0].played == 3


def test_an_odd_folder_name(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLGAMES_HOME", str(tmp_path / "Zoë's 100% #1"))
    lose(recorded(mines())[0])
    assert summaries()[0].played == 1
    assert (tmp_path / "Zoë's 100% #1" / "records.sqlite").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems would look for a server")
def test_a_folder_that_begins_like_a_network_path(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLGAMES_HOME", f"/{tmp_path}")
    lose(recorded(mines())[0])
    assert summaries()[0].played == 1


def test_the_outcome_says_what_was_kept(now):
    session, recorder = recorded(mines())
    said = []
    for seconds in (12.4, 20, None):
        session.restart(mines())
        win_in(seconds, session, now) if seconds else lose(session)
        said.append(recorder.outcome)
        session.undo()
        now[0] += 3
        assert recorder.new_record is None
        session.redo()
        assert recorder.new_record is None
        said.append(recorder.outcome)
    session.restart(minesweeper.Board(seed=1))
    win(session)
    assert [*said, recorder.outcome] == [
        "New best time!",
        "Kept: the first result, a win in 12.40 s.",
        "Kept: your best is 12.40 s.",
        "Kept: the first result, a win in 20.00 s.",
        "Kept as a loss.",
        "Kept: the first result, a loss.",
        "Not a record: it used a known board.",
    ]


@pytest.mark.parametrize(
    "take_help",
    [
        lambda session: session.undo(),
        lambda session: session.history.note_help("a hint"),
        lambda session: session.board.move(session.board.legal_moves[0]),
    ],
)
def test_points_after_help_are_not_called_a_record(take_help):
    session, recorder = recorded(tiles())
    slide(session, 20)
    reached = session.board.score
    take_help(session)
    slide(session)
    assert (recorder.new_record, summaries()[0].top_scores) == (None, (reached,))
    assert recorder.outcome == f"Kept: {reached} points, from before the help."


def test_a_record_score_is_one_only_while_it_is_on_the_board():
    session, recorder = recorded(tiles())
    slide(session)
    final = session.board.score
    while session.board.score == final:
        session.undo()
    assert recorder.new_record is None
    while session.redo():
        pass
    assert (recorder.new_record, recorder.outcome) == ("score", "New best score!")
    session.restart(tiles())
    slide(session)
    assert recorder.outcome == f"Kept: your best is {final:,} points."


@pytest.mark.parametrize("finish", [win, lose, lambda session: None])
def test_help_on_the_way_counts_as_played_and_ends_a_streak(finish, now):
    session, recorder = recorded(mines())
    win_in(5, session, now)
    session.restart(mines())
    session.history.play(("reveal", 0, 0))
    unaided = course(session.history)
    session.history.note_help("a hint")
    finish(session)
    assert recorder.outcome == "Counts as played, not won: it used a hint."
    session.close()
    (summary,) = summaries()
    assert (summary.played, summary.won, summary.streak, len(summary.top_times)) == (2, 1, 0, 1)
    assert course(kept_game(summary.games[-1].id)) == unaided


class Pass(Rules):
    shape = (1, 1)

    @property
    def status(self):
        return "drawn" if self.turn == 3 else "playing"

    @move
    def wait(self):
        pass


def test_a_draw_is_played_and_neither_an_opponent_nor_the_clock_is_help():
    session, recorder = recorded(Pass())
    for source in (Source.HAND, Source.OPPONENT, Source.CLOCK):
        session.history.play(("wait",), source)
    assert [(s.played, s.won) for s in summaries()] == [(1, 0)]
    assert recorder.outcome == "Kept as a draw."


def test_a_finished_game_is_kept_with_its_date_and_figures(now):
    session, recorder = recorded(mines())
    win_in(4, session, now)
    (entry,), played = recorder.summary().games, course(session.history)
    bbbv, clicks = session.board.bbbv, session.history.clicks
    efficiency = round(100 * bbbv / clicks)
    assert entry.figures == {"3BV": bbbv, "3BV/s": bbbv / 4, "Efficiency %": efficiency}
    assert entry.kept
    assert abs(entry.date.timestamp() - time.time()) < 60
    session.undo()
    lose(session)
    session.open(kept := kept_game(entry.id))
    assert (course(kept), kept.clock.elapsed) == (played, 4)
    session.undo()
    lose(session)
    session.close()
    assert summaries()[0].games == (entry,)


def test_a_2048_game_is_kept_as_far_as_it_went_unaided():
    session, _ = recorded(tiles(target=16))
    slide(session, 40)
    session.undo()
    slide(session)
    session.close()
    (entry,) = summaries()[0].games
    assert (entry.result, entry.figures["Moves"]) == ("won", 40)
    assert kept_game(entry.id).board.score == entry.score


def test_old_games_give_up_their_moves_but_not_their_records(monkeypatch, now):
    monkeypatch.setattr(database, "KEPT_MEGABYTES", 0.003)
    session, _ = recorded(mines())
    for seconds in (9, 1, *range(10, 22)):
        session.restart(mines())
        win_in(seconds, session, now)
    games = summaries()[0].games
    assert [game.kept for game in (*games[:3], games[-1])] == [False, True, False, True]
    with closing(sqlite3.connect(records_path())) as connection:
        assert 2000 < connection.execute("SELECT sum(length(data)) FROM saves").fetchone()[0] < 3000
    assert (len(games), kept_game(games[1].id).clock.elapsed) == (14, 1)
    with pytest.raises(ValueError, match="not kept"):
        kept_game(games[0].id)
    sql("UPDATE saves SET data = 'junk'")
    with pytest.raises(ValueError, match="damaged"):
        kept_game(games[1].id)


class Ruled(game2048.Board):
    def __init__(self, rule=None, **settings):
        super().__init__(**settings)


@pytest.mark.parametrize("rule", [max, lambda: 0, {1, "a"}, {(0, 1): 2}, np.eye(2), object(), sys])
def test_a_setting_that_json_cannot_hold(rule):
    session, _ = recorded(unseen(Ruled(rule, size=2)))
    Journal(session, lambda words: None)
    for _ in range(2):
        slide(session)
        session.change_settings(session.board.fresh())
    session.close()
    (summary,) = summaries()
    assert summary.played == 2
    assert " at 0x" not in summary.label + summary.games[0].settings


def test_a_time_is_judged_against_what_another_window_has_since_done(now):
    (first, recorder), (second, _) = recorded(mines()), recorded(mines())
    assert recorder.summary().played == 0
    win_in(5, second, now)
    win_in(9, first, now)
    assert (recorder.new_record, recorder.outcome) == (None, "Kept: your best is 5.00 s.")


def test_a_helped_game_that_is_left_shows_as_kept():
    session, recorder = recorded(tiles())
    slide(session, 20)
    session.undo()
    session.restart(tiles(2))
    assert [(game.result, game.kept) for game in recorder.summary().games] == [("helped", True)]


ACTIONS = {
    "slide": lambda session: slide(session, 7),
    "finish": slide,
    "undo": lambda session: session.undo(),
    "redo": lambda session: session.redo(),
    "hint": lambda session: session.history.note_help("a hint"),
    "code": lambda session: [session.board.move(way) for way in ("left", "up")],
    "restart": lambda session: session.restart(tiles(session.board.turn, size=3, target=16)),
    "retry": lambda session: session.retry(session.history),
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(st.sampled_from(list(ACTIONS)), max_size=12))
def test_a_row_and_its_replay_are_always_of_one_moment(tmp_path_factory, monkeypatch, actions):
    monkeypatch.setenv("MPLGAMES_HOME", str(tmp_path_factory.mktemp("home")))
    session, recorder = recorded(tiles(size=3, target=16))
    for action in actions:
        ACTIONS[action](session)
        for entry in recorder.summary().games:
            if entry.kept:
                game = kept_game(entry.id)
                assert (game.board.score, game.figures) == (entry.score or 0, entry.figures)
                assert recorder.outcome_of(game).startswith(("Kept", "Counts"))
        has_row = any(entry.id == session.history.id for entry in recorder.summary().games)
        assert not (has_row and recorder.outcome.startswith("Not"))
    session.close()
    assert all(entry.kept for each in summaries() for entry in each.games)


class Corridor(Rules):
    """Each step costs a little, and each end of the corridor has its reward."""

    shape = (1, 5)

    def __init__(self, seed=None):
        super().__init__(seed)
        self.col, self.score = 2, 0.0

    @property
    def status(self):
        return {0: "lost", 4: "won"}.get(self.col, "playing")

    @move
    def step(self, way):
        self.col += way
        self.score += {0: -1, 4: 1}.get(self.col, 0) - 0.04


def test_scores_may_be_fractions_or_negative():
    session, recorder = recorded(Corridor())
    said = []
    for ways in ([1], [-1, -1], [1, -1, 1, -1, 1, 1], [-1, -1], [1, 1]):
        session.restart(Corridor())
        for way in ways:
            session.history.play(("step", way))
        said.append(recorder.outcome)
    assert said == [
        "It counts once it is finished.",
        "Kept: your best is -1.08 points.",
        "New best score!",
        "Kept: your best is 0.76 points.",
        "New best score!",
    ]
    assert summaries()[0].top_scores == pytest.approx((0.92, 0.76, -1.08, -1.08))


def killed(session, journal):
    session.observers.clear()
    records._recorders.clear()
    for slot in journal._held:
        slot._lock.release()


@pytest.mark.parametrize("then", [Session.undo, lambda session: session.restart(tiles(2))])
def test_a_best_score_keeps_its_replay_and_figures_through_a_kill(then):
    session, _ = recorded(tiles(target=16))
    journal = Journal(session, pytest.fail)
    slide(session, 40)
    score = session.board.score
    killed(session, journal)
    (entry,) = summaries()[0].games
    assert (kept_game(entry.id).board.score, entry.score) == (score, score)

    Recorder(session := resume(tiles(target=16)), pytest.fail)
    then(session)
    (entry,) = summaries()[0].games
    assert (kept_game(entry.id).cursor, entry.figures["Moves"], entry.score) == (40, 40, score)


def test_a_game_whose_journal_lost_moves_does_not_shorten_its_record(home):
    session, _ = recorded(tiles())
    journal = Journal(session, pytest.fail)
    slide(session, 10)
    session.observers.remove(journal._observe)  # as if a power cut took the rest of the file
    slide(session, 30)
    session.close()
    killed(session, journal)
    before = summaries()

    Recorder(session := resume(tiles()), pytest.fail)
    slide(session, 20)
    assert summaries() == before
    slide(session, 20)
    session.close()
    assert kept_game(session.history.id).cursor == 50


def test_a_rising_score_tries_the_disk_again(monkeypatch):
    def full(*args, **options):
        raise OSError("database or disk is full")

    session, _ = recorded(tiles(), lambda words: None)
    slide(session, 10)
    with monkeypatch.context() as patch:
        patch.setattr(database, "write", full)
        slide(session, 10)
    slide(session, 1)
    assert kept_game(session.history.id).board.score == session.board.score


@pytest.mark.parametrize("lock", ["EXCLUSIVE", "IMMEDIATE"])
def test_a_win_outlasts_its_process_while_the_records_are_locked(lock, home, now, monkeypatch):
    def connect(*args, timeout, real=sqlite3.connect, **options):
        waits.append(timeout)
        return real(*args, timeout=0, **options)

    lose(recorded(mines())[0])
    waits = []
    with closing(sqlite3.connect(records_path())) as other, monkeypatch.context() as patch:
        session, recorder = recorded(mines())
        recorder.summary()
        other.execute(f"BEGIN {lock}")
        patch.setattr(sqlite3, "connect", connect)
        win_in(5, session, now)
        assert recorder.outcome == "Kept, though the records were busy."
        session.close()
        records._recorders.clear()
    assert sum(waits) == record_store.LOCK_WAIT_SECONDS
    assert [(s.played, s.best_time) for s in summaries()] == [(2, 5)]
    assert course(kept_game(session.history.id)) == course(session.history)
    assert not (home / "records-queue").exists()


def test_a_queued_score_never_replaces_a_later_one(monkeypatch):
    monkeypatch.setattr(record_store, "LOCK_WAIT_SECONDS", 0.01)
    session, recorder = recorded(tiles())
    slide(session, 10)
    with closing(sqlite3.connect(records_path())) as other:
        other.execute("BEGIN EXCLUSIVE")
        slide(session, 10)
    assert kept_game(session.history.id).board.score == session.board.score
    slide(session)
    assert recorder.outcome == "New best score!"
    assert course(kept_game(session.history.id)) == course(session.history)


@pytest.mark.parametrize("where", ["this session", "another window", "a journal"])
def test_a_look_at_the_record_of_an_unfinished_game_bars_it_wherever_it_is(where):
    session, recorder = recorded(tiles())
    Journal(session, pytest.fail)
    slide(session, 12)
    score, record = session.board.score, kept_game(session.history.id)
    if where == "this session":
        session.restart(tiles(2))
        session.disqualify(record, "a retry")
        session.undo()
    elif where == "another window":
        recorded(tiles(2))[0].retry(record)
    else:
        session.close()
        recorded(tiles(2))[0].retry(record)
        recorder = Recorder(session := resume(tiles()), pytest.fail)
    slide(session)
    assert (session.history.help_used, recorder.new_record) == ("a retry", None)
    assert recorder.best_score == summaries()[0].best_score == score
    assert kept_game(record.id).board.score == score
