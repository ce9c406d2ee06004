"""Undo, loading and resuming give the same game, or say which move does not repeat."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from sessions import start

from mplgames.core.history import ReplayError
from mplgames.core.records import Recorder, kept_game, summaries
from mplgames.core.rules import Rules, move
from mplgames.core.storage.journal import Journal, resume
from mplgames.core.storage.saves import read_save, write_save

SAMPLE = Path(__file__).with_name("version-3.json")
#: The data folder of release 0.3.0, killed after eight rolls of a `Race`. Never change it.
SAMPLE_HOME = Path(__file__).with_name("samples") / "home-0.3.0"


@dataclass
class Racer:
    place: int = 0


class Race(Rules):
    """Stands for a beginner's game. A test edits its rules by changing a class attribute."""

    shape = (1, 1)
    bonus = 0  # from the third move on
    head_start = 0

    def __init__(self, seed=None):
        super().__init__(seed)
        self.racer = Racer(self.head_start)
        self.score = 0

    @move
    def roll(self):
        self.racer.place += random.randint(1, 6) + (self.bonus if self.turn >= 2 else 0)
        self.score = self.racer.place


def rolled(session, count):
    """Roll by hand, and return the racer's place at the start and after each roll."""
    places = [session.board.racer.place]
    for _ in range(count):
        session.history.play(("roll",))
        places.append(session.board.racer.place)
    return places


def test_a_beginners_dice_repeat_in_an_undo_a_save_a_resume_and_a_record(tmp_path):
    session = start(Race())
    Recorder(session, pytest.fail)
    Journal(session, pytest.fail)
    places = rolled(session, 70)
    write_save(session.history, tmp_path / "race.json")
    assert read_save(tmp_path / "race.json").board.racer.place == places[-1]
    assert kept_game(summaries()[0].games[0].id).board.racer.place == places[-1]
    session.close()
    session = resume(Race(), pytest.fail)
    for place in reversed(places):
        assert session.board.racer.place == place
        session.undo()


@pytest.mark.parametrize(("bonus", "fault"), [(1, "gives another board"), ("x", "raises TypeE")])
def test_edited_rules_name_the_move_and_change_nothing(tmp_path, home, monkeypatch, bonus, fault):
    session, path = start(Race()), tmp_path / "race.json"
    Journal(session, pytest.fail)
    places = rolled(session, 5)
    write_save(session.history, path)
    session.close()
    files = {file: file.read_bytes() for file in [path, *home.rglob("*.jsonl")]}
    words, warnings = rf"move 3, \('roll',\), {fault}", []

    with monkeypatch.context() as patch:
        patch.setattr(Race, "bonus", bonus)
        with pytest.raises(ReplayError, match=words):
            session.undo()
        with pytest.raises(ReplayError, match=words):
            write_save(session.history, path)
        with pytest.raises(ValueError, match=f"race.json: {words}"):
            read_save(path)
        assert resume(Race(), warnings.append) is None

    assert warnings == [
        "An unfinished game now differs at move 3, so it waits. Were the rules edited?"
    ]
    assert (session.board.racer.place, session.history.help_used) == (places[-1], None)
    assert files == {file: file.read_bytes() for file in [path, *home.rglob("*.jsonl")]}
    assert resume(Race(), pytest.fail).board.racer.place == places[-1]


def test_an_edited_start_is_refused(tmp_path, monkeypatch):
    write_save(start(Race()).history, tmp_path / "race.json")
    monkeypatch.setattr(Race, "head_start", 2)
    with pytest.raises(ValueError, match="now set up another board"):
        read_save(tmp_path / "race.json")


def test_a_move_by_code_is_noted_even_if_earlier_moves_do_not_repeat(monkeypatch):
    session = start(Race())
    Recorder(session, pytest.fail)
    places = rolled(session, 5)
    monkeypatch.setattr(Race, "bonus", 1)
    session.board.roll()
    assert (session.history.cursor, summaries()[0].best_score) == (6, places[-1])


def test_a_journal_with_no_fingerprints_resumes_and_gains_them(home, monkeypatch):
    session = start(Race())
    Journal(session, pytest.fail)
    rolled(session, 1)
    session.close()
    (path,) = home.rglob("*.jsonl")
    save = json.loads(path.read_text().splitlines()[0]) | {"version": 2}
    del save["fingerprint"], save["steps"][0][3]
    path.write_text(json.dumps(save) + "\n")

    Journal(session := resume(Race(), pytest.fail), pytest.fail)
    places = rolled(session, 4)
    session.close()
    # An older release leaves version 3 alone, but would cut off these moves under version 2.
    assert json.loads(path.read_text().splitlines()[0])["version"] == 3
    with monkeypatch.context() as patch:
        patch.setattr(Race, "bonus", 1)
        assert resume(Race()) is None
    assert resume(Race(), pytest.fail).board.racer.place == places[-1]


def test_a_stored_save_of_version_3_keeps_its_dice_and_its_fingerprints(tmp_path):
    history = read_save(SAMPLE)
    assert (history.cursor, len(history.steps), history.player) == (5, 6, 1)
    write_save(history, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(SAMPLE.read_text())


def test_an_unseeded_generator_in_a_move_is_named_as_a_cause():
    class Unseeded(Race):
        @move
        def roll(self):
            self.racer.place += np.random.default_rng().random()

    session = start(Unseeded())
    rolled(session, 2)
    with pytest.raises(ReplayError, match=r"default_rng\(\): use self.stable_rng"):
        session.undo()


def test_a_start_shuffled_with_no_seed_is_refused_with_the_easy_fix(tmp_path):
    class Shuffled(Race):
        def __init__(self, seed=None):
            super().__init__(seed)
            self.racers = [Racer(place) for place in range(52)]
            random.shuffle(self.racers)

    with pytest.raises(ValueError, match=r"`racers`.*If __init__ shuffles it"):
        write_save(start(Shuffled()).history, tmp_path / "race.json")


def test_an_unknown_game_is_named_in_full(tmp_path):
    name = "minesweeper with count_neighbours=count, flood=my_flood"
    (tmp_path / "race.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | {"game": name}))
    with pytest.raises(ValueError, match=f"unknown game '{name}'"):
        read_save(tmp_path / "race.json")


def test_a_stored_journal_and_records_of_a_users_rules_open_whole(home):
    shutil.copytree(SAMPLE_HOME, home)
    places = json.loads((SAMPLE_HOME / "places.json").read_text())
    with closing(sqlite3.connect(home / "records.sqlite")) as connection:
        assert connection.execute("SELECT count(*) FROM later_moves").fetchone() == (7,)
    ((entry,),) = [summary.games for summary in summaries()]
    assert (entry.score, entry.kept) == (places[-1], True)
    session = resume(Race(), pytest.fail)
    for history in (session.history, kept_game(entry.id)):
        assert (history.id, history.cursor) == (entry.id, 8)
        assert [history.board_at(cursor).racer.place for cursor in range(9)] == places
    assert session.history.help_used is None
