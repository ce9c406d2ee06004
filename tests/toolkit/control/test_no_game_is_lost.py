"""Random play at the command line, with kills and a failing disk, against a small model.

The model holds that an unfinished game is never lost unasked, that a record's replay never gets
shorter, and that help counts only against the game in which it was used.
"""

import ast
import random
import shutil
from pathlib import Path

import pytest

import mplgames
from mplgames import Game2048, game2048
from mplgames.core import records
from mplgames.core.records import kept_game, summaries
from mplgames.core.storage import game_file, journal
from mplgames.toolkit import cli

SIZES = (2, 3)


class Model:
    """What the player may rely on. Games are named by their ids."""

    def __init__(self):
        self.unfinished = {}  # the moves of each game that must not be lost
        self.restarted = {}  # for each game, the one that is given up once it has a move
        self.helped = set()
        self.replays = {}  # the moves of each record

    def note(self, history):
        """Take note of the player's game, after an action."""
        moves = [step.move for step in history.steps[: history.cursor]]
        if moves and not history.board.over:
            self.unfinished[history.id] = history.board.shape, moves
        else:
            self.unfinished.pop(history.id, None)
        if history.steps:
            self.unfinished.pop(self.restarted.get(history.id), None)

    def restart(self, old, new):
        self.restarted[new.id] = old.id if old.steps else self.restarted.get(old.id)

    def play_on(self, history):
        """A move in a game takes back any restart of it."""
        self.restarted = {new: old for new, old in self.restarted.items() if old != history.id}


class Sitting:
    """One run of the command line. Each public method is something that the player does."""

    def __init__(self, game, model, rng, monkeypatch):
        self.game, self.model, self.rng, self.monkeypatch = game, model, rng, monkeypatch
        self.session = game._control.session
        self.perform = game._connection._dispatcher.perform

    def play(self, count=None):
        for _ in range(count or self.rng.randint(1, 6)):
            self.perform("dismiss")
            if not self.game.board.over:
                assert self.game.play("move", self.rng.choice(self.game.board.legal_moves))
                self.model.play_on(self.session.history)
                self.model.note(self.session.history)

    def finish(self):
        while not self.game.board.over:
            self.play()

    def play_on_a_full_disk(self):
        def full(*args, **options):
            raise OSError(28, "No space left on device")

        with self.monkeypatch.context() as patch:
            patch.setattr(game_file.GameFile, "_append", full)
            patch.setattr(game_file, "write_atomically", full)
            self.play()
        self.play(1)
        if self.game.board.over:  # with no move to make, the next change is a restart
            self.restart()

    def restart(self):
        old = self.session.history
        is_displayed = self.game._control.driver.full_history is old
        self.perform("new_game")
        if is_displayed:
            self.model.restart(old, self.session.history)

    def change_level(self):
        size = self.rng.choice(SIZES)
        is_on = self.game.board.shape == (size, size) and not self.game.board.over
        self.perform("choose_size", (size,))
        if not is_on and any(each == (size, size) for each, _ in self.model.unfinished.values()):
            assert self.session.history.steps and not self.game.board.over

    def retry(self):
        own = self.session.history
        shown = self.game._control.driver.full_history
        if not shown.board.over:
            self.model.helped.add(shown.id)
        self.perform("retry")
        self.model.helped.add(self.session.history.id)
        if shown is own:
            self.model.restart(own, self.session.history)

    def watch(self):
        kept = [entry.id for entry in self.game.recorder.summary().games if entry.kept]
        if kept:
            self.perform("open_kept_game", (self.rng.choice(kept),))

    def watch_and_retry(self):
        self.watch()
        self.retry()

    def watch_restart_and_play(self):
        self.watch()
        self.restart_and_play()

    def watch_and_hint(self):
        self.watch()
        self.hint()

    def hint(self):
        own = self.session.history
        shown = self.game._control.driver.full_history
        self.game.note_help("a hint")
        if not shown.board.over:
            self.model.helped.add(shown.id)
            waiting = [game for game in self.session.waiting if game.id == shown.id]
            assert all(game.help_used for game in waiting)
        if self.game.history.id == own.id and not own.board.over:
            self.model.helped.add(own.id)
            assert own.help_used

    def undo(self):
        own, cursor = self.session.history, self.session.history.cursor
        self.perform("undo")
        if own.cursor < cursor:
            self.model.helped.add(own.id)

    def undo_thrice(self):
        for _ in range(3):
            self.undo()
            self.model.note(self.session.history)

    def restart_and_play(self):
        self.restart()
        self.play()

    def visit_other_level_and_undo(self):
        for size in sorted(SIZES, key=lambda size: size == self.game.board.shape[0]):
            self.perform("choose_size", (size,))
            self.model.note(self.session.history)
        self.undo_thrice()

    def redo(self):
        self.perform("redo")


ACTIONS = [name for name in vars(Sitting) if not name.startswith("_")]
ACTIONS += ["play", "play", "change_level", "change_level"]


def check_records(model):
    entries = {entry.id: entry for summary in summaries() for entry in summary.games}
    assert model.replays.keys() <= entries.keys()
    for entry in entries.values():
        replay = kept_game(entry.id)
        moves = [step.move for step in replay.steps]
        before = model.replays.get(entry.id, [])
        assert moves[: len(before)] == before
        assert (replay.board.score, replay.figures) == (entry.score or 0, entry.figures)
        model.replays[entry.id] = moves


def check_stored_games(model, home, monkeypatch):
    """Every unfinished game must resume from a copy of the data folder, as after a kill."""
    copy = home.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    if home.exists():
        shutil.copytree(home, copy)
    found, windows = {}, []
    with monkeypatch.context() as patch:
        patch.setenv("MPLGAMES_HOME", str(copy))
        for size in SIZES:
            while window := journal.resume(game2048.Board(size), pytest.fail):
                windows.append(window)
                history = window.history
                moves = [step.move for step in history.steps[: history.cursor]]
                found[history.id] = (size, size), moves
                assert history.help_used is None or history.id in model.helped
    for window in windows:
        window.slot.close()
    assert {game: found.get(game) for game in model.unfinished} == model.unfinished


def kill(session):
    """Do what the operating system does for a killed process, and no more."""
    owners = [getattr(observer, "__self__", None) for observer in session.observers]
    session.observers.clear()
    for owner in owners:
        if isinstance(owner, records.Recorder):
            records._recorders.discard(owner)
        elif isinstance(owner, journal.Journal):
            for slot in owner._held:
                slot._lock.release()


def play_at_random(seed, home, monkeypatch, sittings):
    rng, model = random.Random(seed), Model()
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: rng.getrandbits(60))
    monkeypatch.setattr(cli, "choose_backend", lambda *args, **options: None)

    def sit(game, snapshot):
        game.ax.set_visible(False)  # painting would take most of the time
        rng.shuffle(game._control.session.observers)
        sitting = Sitting(game, model, rng, monkeypatch)
        model.note(sitting.session.history)
        for action in rng.choices(ACTIONS, k=rng.randint(1, 14)):
            print(action)
            getattr(sitting, action)()
            own = sitting.session.history
            model.note(own)
            assert own.help_used is None or own.id in model.helped
        check_stored_games(model, home, monkeypatch)
        if rng.random() < 0.6:
            print("kill")
            kill(sitting.session)

    monkeypatch.setattr(cli, "show_game", sit)
    for _ in range(sittings):
        args = cli.game_parser().parse_args(["--new"] if rng.random() < 0.1 else [])
        print("start", args.new)
        cli.play(Game2048, game2048.Board(rng.choice(SIZES)), args, animate=False)
        check_stored_games(model, home, monkeypatch)
        check_records(model)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
)
def test_random_play_against_the_model(seed, home, monkeypatch):
    play_at_random(seed, home, monkeypatch, sittings=8 if seed else 3)


@pytest.mark.slow
def test_pause_and_help_have_one_writer_each():
    package, writers = Path(mplgames.__file__).parent, set()
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            is_written = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if is_written and node.attr in ("paused", "help_used", "_help_used"):
                writers.add((node.attr, path.name))
    assert writers == {("paused", "pause.py"), ("_help_used", "history.py")}
