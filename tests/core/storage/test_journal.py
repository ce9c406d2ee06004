import os
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sessions import course, lose, mines, slide, start, tiles, win

from mplgames import game2048
from mplgames.core.records import Recorder, kept_game, summaries
from mplgames.core.rules import Rules, move
from mplgames.core.storage import game_file, slots
from mplgames.core.storage.journal import Journal, resume

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def kept(session, warn=pytest.fail):
    session.journal = Journal(session, warn)
    return session


def played(count, seed=1, **settings):
    session = kept(start(tiles(seed, **settings)))
    slide(session, count)
    return session


def die(session):
    """Do what the operating system does for a killed process, and no more."""
    for slot in session.journal._held:
        slot._lock.release()


def files(home):
    return sorted(home.glob("unfinished/*/*.jsonl"))


def test_nothing_is_written_before_a_move_or_left_after_the_end(home):
    assert resume(mines()) is None
    session = kept(start(mines()))
    session.restart(mines())
    assert not home.exists()
    lose(session)
    session.close()
    assert list((home / "unfinished").iterdir()) == []


def test_a_game_comes_back_with_its_clock_and_undo_history(now):
    session = played(70)
    now[0] += 7
    session.undo()
    now[0] += 2
    session.close()
    now[0] += 1000
    assert resume(tiles(size=5)) is None
    again = resume(tiles(2))
    assert course(again.history) == course(session.history)
    assert (again.history.clock.elapsed, again.history.help_used) == (9, "undo")
    assert again.history.id == session.history.id
    assert again.redo()


def test_a_killed_game_keeps_the_time_since_its_last_move(now):
    session = played(3)
    now[0] += 9
    session.journal.write_clock()
    die(session)
    assert resume(tiles()).history.clock.elapsed == 9


def test_an_unaided_game_stays_unaided_and_a_hint_is_not_forgotten():
    die(played(5))
    session = kept(resume(tiles()))
    assert session.history.help_used is None
    session.history.note_help("a hint")
    die(session)
    assert resume(tiles()).history.help_used == "a hint"


def test_a_resumed_seed_does_not_decide_the_games_after_it():
    session = kept(start(game2048.Board(seed=1)))
    slide(session, 5)
    session.close()
    session = resume(tiles())
    assert session.history.help_used == "a known board"
    session.restart(session.board.fresh())
    assert session.history.help_used is None


ACTIONS = {
    "move": lambda session: slide(session, 3),
    "undo": lambda session: session.undo(),
    "redo": lambda session: session.redo(),
    "restart": lambda session: session.restart(tiles(len(session.earlier))),
    "pause": lambda session: setattr(session.history, "paused", True),
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*ACTIONS, "die"]), max_size=25))
def test_death_at_any_point_changes_nothing(tmp_path_factory, monkeypatch, actions):
    monkeypatch.setenv("MPLGAMES_HOME", str(tmp_path_factory.mktemp("home")))
    session = played(1)
    for action in [*actions, "die"]:
        if action in ACTIONS:
            ACTIONS[action](session)
            continue
        die(session)
        games = [course(game) for game in (*session.earlier, session.history) if game.steps]
        session = kept(resume(tiles(), pytest.fail) or start(tiles()))
        assert games == [course(g) for g in (*session.earlier, session.history) if g.steps]


def test_a_blank_board_never_hides_an_unfinished_game():
    session = played(50)
    long_game = course(session.history)
    for seed in range(15):
        session.restart(tiles(seed))
    die(session)
    session = resume(tiles())
    assert (course(session.history), session.history.help_used) == (long_game, None)


@pytest.mark.parametrize("come_back", ["restart", "change_settings"])
@pytest.mark.slow
def test_play_at_other_settings_never_costs_a_game(come_back):
    session = played(50)
    long_game = course(session.history)
    for seed in range(40):
        session.restart(tiles(seed, size=2))
        slide(session)
    getattr(session, come_back)(tiles(2))
    session.close()
    for seed in range(40):
        played(60, seed, size=6).close()
    assert course(resume(tiles()).history) == long_game


def test_a_game_that_is_opened_replaces_none():
    finished = start(tiles(2))
    slide(finished)
    session = played(50)
    session.open(finished.history.copy())
    session.undo()
    session.redo()
    session.restart(tiles(3))
    session.close()
    assert resume(tiles()).history.cursor == 50


def test_choosing_settings_resumes_their_stored_game_and_keeps_it_on():
    played(9, size=5).close()
    session = played(3)
    session.change_settings(tiles(size=5))
    assert (session.history.cursor, session.history.help_used) == (9, None)
    assert resume(tiles(size=5)) is None
    slide(session, 2)
    for size, cursor in ((5, 11), (4, 3), (5, 11)):
        session.change_settings(tiles(size=size))
        assert session.history.cursor == cursor
    slide(session, 1)
    die(session)
    assert [resume(tiles(size=size)).history.cursor for size in (4, 5)] == [3, 12]


def test_a_seed_is_played_though_a_game_is_stored():
    played(9, size=5).close()
    session = played(3)
    session.change_settings(game2048.Board(5, seed=7))
    assert (session.board.seed, session.history.cursor) == (7, 0)


def test_a_replaced_game_stays_gone_once_the_next_is_finished(home):
    session = played(5)
    session.restart(tiles(2))
    slide(session)
    session.restart(tiles(3))
    die(session)
    assert resume(tiles()) is None
    assert files(home) == []


def test_a_change_of_level_leaves_a_game_to_resume_at_each():
    session = played(5)
    session.restart(tiles(size=5))
    slide(session, 7)
    die(session)
    assert [resume(tiles(size=size)).history.cursor for size in (4, 5)] == [5, 7]


def test_a_new_game_leaves_the_old_one_and_the_latest_comes_first():
    played(5).close()
    time.sleep(0.05)  # file times are coarse
    played(3).close()
    windows = [resume(tiles()) for _ in range(3)]
    assert [window and window.history.cursor for window in windows] == [3, 5, None]


def test_a_game_open_in_another_process_is_passed_over_until_it_dies(python):
    script = """if True:
        from sessions import *
        from mplgames.core.storage.journal import Journal
        Journal(session := start(tiles()), print)
        slide(session, 9)
        print("playing", flush=True)
        input()"""
    process = python(script)
    assert process.stdout.readline() == "playing\n"
    assert resume(tiles()) is None
    process.kill()
    process.wait()
    assert resume(tiles()).history.cursor == 9


def test_old_games_do_not_pile_up_or_push_out_a_long_or_open_one(home):
    played(60).close()
    played(1, size=5).close()
    still_open = played(1, size=6)
    for seed in range(50):
        played(2, seed).close()
    most = slots.KEPT_RECENT + slots.KEPT_LARGE + 3
    assert len(files(home)) <= most
    assert len(list((home / "unfinished").iterdir())) <= 2 * most
    still_open.close()
    assert [resume(tiles(size=size)).history.cursor for size in (5, 6)] == [1, 1]
    assert any(path.read_text().count("\n") > 50 for path in files(home))


@pytest.mark.parametrize("tail", [b'[[["move","le', bytes(100), bytes(100) + b"\n"])
def test_a_half_written_end_is_cut_off_and_play_goes_on(home, tail):
    die(played(5))
    (path,) = files(home)
    path.write_bytes(path.read_bytes() + tail)
    session = kept(resume(tiles()))
    slide(session, 2)
    die(session)
    assert resume(tiles(), pytest.fail).history.cursor == 7


@pytest.mark.parametrize(
    ("line", "old", "new", "moves"),
    [(0, b"{", b"?", 0), (5, b"[", b"?", 5), (5, b",6,", b",2,", 5), (5, b"move", b"move_", 5)],
)
def test_a_damaged_journal_is_set_aside_whole_and_mentioned(home, line, old, new, moves):
    die(played(600, size=6))
    (path,) = files(home)
    lines = path.read_bytes().splitlines(keepends=True)
    lines[line] = lines[line].replace(old, new, 1)
    path.write_bytes(damaged := b"".join(lines))
    warnings = []
    session = resume(tiles(size=6), warnings.append)
    (aside,) = home.glob("*damaged*")
    assert aside.read_bytes() == damaged
    assert [str(aside) in text for text in warnings] == [True]
    assert (session.history.cursor if session else 0) == moves
    assert not session or session.history.help_used == "a damaged file"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.integers(0, 1300), st.integers(0, 30), st.text('0123456789[]{},"\n-e', max_size=3))
@pytest.mark.slow
def test_a_damaged_journal_gives_a_sound_game_or_none(tmp_path_factory, monkeypatch, at, cut, junk):
    monkeypatch.setenv("MPLGAMES_HOME", str(home := tmp_path_factory.mktemp("home")))
    die(played(9))
    (path,) = files(home)
    data = path.read_bytes()
    path.write_bytes(data[:at] + junk.encode() + data[at + cut :])
    if session := resume(tiles()):
        board = session.history.start.copy()
        for step in session.history.steps[: session.history.cursor]:
            assert board.play(step.move, step.outcomes)
        assert board.get_state() == session.board.get_state()


def test_a_drag_is_still_one_undo_after_a_resume():
    session = kept(start(mines()))
    for col in range(4):
        session.history.play(("flag", 0, col), joins=col > 0)
    session.undo()
    for col in range(5):
        session.history.play(("flag", 1, col), joins=col in (1, 4))
    die(session)
    again, stops = resume(mines(), pytest.fail), []
    while again.undo():
        stops.append(again.history.cursor)
    assert stops == [3, 2, 0]


@pytest.mark.parametrize("first", [None, "easy", "hard"])
@pytest.mark.parametrize("second", [None, "easy"])
def test_a_game_counts_only_against_the_opponent_that_it_began_with(first, second):
    Recorder(session := start(mines()), pytest.fail)
    session.play_against(first)
    kept(session).history.play(("reveal", 0, 0))
    session.close()
    recorder = Recorder(session := resume(mines()), pytest.fail)
    session.play_against(second)
    win(session)
    assert [summary.won for summary in summaries()] == ([1] if first == second else [])
    assert ("another opponent" in recorder.outcome) == (first != second)


def test_what_chance_decided_comes_back_with_its_type():
    class Dealer(Rules):
        shape = (1, 1)

        @move
        def deal(self):
            self.hand = self.chance(lambda: [(1, "a"), {2}, {3: [4]}])
            self.hand.pop(0)

    session = kept(start(Dealer()))
    for _ in range(2):
        session.history.play(("deal",))
    die(session)
    again = resume(Dealer(), pytest.fail)
    assert (again.board.hand, again.history.steps) == ([{2}, {3: [4]}], session.history.steps)


def test_a_listener_that_answers_a_move_with_a_restart():
    session = start(tiles())
    first = session.history
    session.listeners.append(lambda event: session.board.turn == 3 and session.restart(tiles(2)))
    slide(kept(session), 3)
    die(session)
    assert course(resume(tiles(), pytest.fail).history) == course(first)


def test_a_journal_from_a_newer_version_is_left_alone(home):
    die(played(5))
    (path,) = files(home)
    path.write_text(newer := path.read_text().replace('"version":1', '"version":99'))
    assert resume(tiles()) is None
    assert path.read_text() == newer


def test_moves_made_by_an_earlier_listener():
    session = start(tiles())
    session.listeners.append(lambda event: session.board.turn == 3 and slide(session, 1))
    slide(kept(session), 6)
    die(session)
    assert course(resume(tiles()).history) == course(session.history)


def test_a_move_appends_one_short_line(home):
    session = played(50)
    before = files(home)[0].read_bytes()
    slide(session, 1)
    after = files(home)[0].read_bytes()
    assert after.startswith(before)
    assert len(after) - len(before) < 80


def test_a_folder_that_cannot_be_written_is_mentioned_once(home):
    home.write_text("a file in the way, which stops even root")
    warnings, session = [], start(tiles())
    Recorder(session, warnings.append)
    slide(kept(session, warnings.append))
    session.restart(tiles(2))
    slide(session)
    session.close()
    assert ["not being saved" in text for text in warnings] == [True]
    assert resume(tiles()) is None


@pytest.mark.parametrize("moves_before", [0, 29])
@pytest.mark.parametrize("leaves", [False, True])
def test_the_journal_catches_up_as_soon_as_the_disk_has_room(monkeypatch, moves_before, leaves):
    def full(*args, **options):
        raise OSError(28, "No space left on device")

    session = kept(start(tiles()), lambda text: None)
    game = session.history
    slide(session, moves_before)
    with monkeypatch.context() as patch:
        patch.setattr(game_file.GameFile, "_append", full)
        patch.setattr(game_file, "write_atomically", full)
        patch.setattr(slots.Path, "mkdir", full)
        slide(session, 5)
        if leaves:
            session.change_settings(tiles(size=5))
    slide(session, 1)
    die(session)
    assert course(resume(tiles(), pytest.fail).history) == course(game)


def test_deleting_the_file_during_play_does_no_lasting_harm(home):
    session = kept(start(tiles()), lambda text: None)
    slide(session, 5)
    files(home)[0].unlink()
    slide(session, 5)
    die(session)
    assert course(resume(tiles()).history) == course(session.history)


@posix
@pytest.mark.slow
def test_a_full_disk_is_mentioned_once_and_play_goes_on(python):
    script = """if True:
        import resource
        from sessions import *
        from mplgames.core.storage.journal import Journal
        from mplgames.core.records import Recorder
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        Recorder(session := start(tiles()), print)
        Journal(session, print)
        slide(session, 70)
        session.close()
        print(session.history.cursor)"""
    warning, moves = python(script).communicate()[0].splitlines()
    assert ("not being saved" in warning, moves) == (True, "70")
    assert 10 < resume(tiles()).history.cursor < 70


@posix
@pytest.mark.slow
def test_sigkill_at_200_random_moments_loses_no_move_and_no_record(python):
    process = python("import kill_at_random; kill_at_random.main(200)")
    output = process.communicate()[0]
    assert process.returncode == 0
    resumed, finished = map(int, output.split())
    assert resumed > 10
    assert finished > 10


def test_retrying_a_record_to_its_end_leaves_the_waiting_game():
    finished = start(tiles(2, size=3))
    slide(finished)
    session = played(5, size=3)
    waiting = session.history
    session.retry(finished.history)
    slide(session)
    session.restart(tiles(3, size=3))
    session.close()
    assert course(resume(tiles(size=3)).history) == course(waiting)


@pytest.mark.parametrize("finishes_first", [False, True])
@pytest.mark.parametrize("undos", [1, 2])
def test_undoing_changes_of_level_leaves_the_latest_game_in_reach(finishes_first, undos):
    session = played(10**9 if finishes_first else 3, size=3)
    session.restart(tiles(2, size=3))
    slide(session, 10)
    half_played = session.history
    for size in (4, 3):
        session.change_settings(tiles(size=size))
    session.undo()
    assert session.board.shape == (4, 4)
    if undos == 2:
        session.undo()
    session.restart(session.board.fresh())
    session.change_settings(tiles(size=5))
    die(session)
    found = [resume(tiles(size=3)) for _ in range(2)]
    assert course(half_played) in [course(each.history) for each in found if each]
    assert half_played in session.waiting


def test_retrying_the_record_of_the_game_in_progress_leaves_that_game_waiting():
    Recorder(session := kept(start(tiles(size=3))), pytest.fail)
    slide(session, 12)
    in_progress = session.history
    session.retry(kept_game(in_progress.id))
    slide(session)
    session.change_settings(tiles(size=3))
    assert session.history is in_progress
    die(session)
    assert course(resume(tiles(size=3)).history) == course(in_progress)
