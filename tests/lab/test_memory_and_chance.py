"""Nothing carries over from one game to the next, and a run repeats."""

import os
import random
import re
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from mplgames import compare, evaluate, game2048, grade
from mplgames.core.rules import Rules, move
from mplgames.minesweeper import Board, agents

#: Each picks a cell with a generator that is seeded for every game.
SEEDED = {
    "rng": "def agent(p, rng): return rng.choice(cells(p))",
    "random": "def agent(p): return random.choice(cells(p))",
    "imported by name": "from random import choice\ndef agent(p): return choice(cells(p))",
    "numpy": "from numpy.random import randint\ndef agent(p): return cells(p)[randint(9)]",
    "drawn by a class": """
class agent:
    def __init__(self): self.rng = random.Random(random.random())
    def __call__(self, p): return self.rng.choice(cells(p))""",
}
#: Each keeps a generator of its own from game to game.
KEPT = {
    "top-level": "rng = np.random.default_rng()\ndef agent(p): raise KeyError(rng.random())",
    "in a helper": """
rng = random.Random(1)
def draw(): return rng.random()
def agent(p): raise KeyError(draw())""",
    "a default argument": """
def agent(p, state=np.random.RandomState(0)): raise KeyError(state.rand())""",
}


def define(source):
    names = {"__name__": "__main__"}
    prelude = (
        "import random, numpy as np\nfrom mplgames.minesweeper import agents\n"
        "def cells(p): return np.argwhere(p.covered).tolist()\n"
    )
    exec(compile(prelude + source, "cell.py", "exec"), names)
    return names


@pytest.mark.parametrize("kind", SEEDED)
@pytest.mark.slow
def test_runs_repeat_and_games_are_independent(kind):
    def first_clicks(n_jobs):
        results = evaluate(define(SEEDED[kind])["agent"], Board(), 12, n_jobs=n_jobs)
        return [results.history(game).board.start for game in range(12)], results.scores.tolist()

    clicks, scores = first_clicks(1)
    assert (clicks, scores) == first_clicks(1) == first_clicks(2)
    assert len(set(clicks)) >= 5


@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", KEPT)
def test_games_are_not_copies_of_one_stream(kind, n_jobs):
    results = evaluate(define(KEPT[kind])["agent"], Board(), 30, n_jobs=n_jobs)
    assert len(set(results.reasons)) == 30


@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_seed_that_the_user_chose_keeps_its_meaning(n_jobs):
    class Telling:
        def __init__(self, seed):
            self.rng = np.random.default_rng(seed)

        def __call__(self, position):
            raise KeyError(self.rng.random())

    for seed in (1, 42):
        for agent in (Telling(seed), partial(Telling, seed)):
            reasons = evaluate(agent, Board(), 4, n_jobs=n_jobs).reasons
            assert all(repr(np.random.default_rng(seed).random()) in each for each in reasons)


def test_the_callers_libraries_are_not_patched():
    def agent(position):
        raise KeyError(np.random.default_rng().random())

    assert evaluate(agent, Board(), 1).reasons != evaluate(agent, Board(), 1).reasons


def test_torch_is_seeded_if_it_is_loaded(monkeypatch):
    bits = random.Random()
    torch = SimpleNamespace(
        manual_seed=bits.seed, get_rng_state=bits.getstate, set_rng_state=bits.setstate
    )
    monkeypatch.setitem(sys.modules, "torch", torch)
    before = bits.getstate()
    first, second = (evaluate(lambda _: (bits.random(), 0), Board(), 3).reasons for _ in range(2))
    assert (first, len(set(first)), bits.getstate()) == (second, 3, before)


class Dice(Rules):
    """Takes all its chance from the global generators."""

    shape, actions = (1, 1), (("roll", 1), ("roll", 2))
    status = property(lambda self: "lost" if self.turn == 6 else "playing")

    def __init__(self, seed=None):
        super().__init__(seed)
        self.score = random.random()

    @move
    def roll(self, stake):
        self.score += random.random() - np.random.rand()  # noqa: NPY002


class Race(Rules):
    shape, to_move, total = (1, 1), 0, 0
    actions = tuple(("add", amount) for amount in range(1, 5))

    @property
    def status(self):
        return "playing" if self.total < 20 else "won" if self.to_move else "lost"

    @move
    def add(self, amount):
        self.total, self.to_move = self.total + amount, 1 - self.to_move


CHANCY = """
import random, numpy
def play(board):
    return board.actions[(random.randrange(4) + int(numpy.random.randn() > 0)) % len(board.actions)]
"""


def moves(results):
    return [[step.move for step in results.history(game).steps] for game in range(len(results))]


@pytest.mark.slow
def test_two_players_each_have_a_stream_in_every_function(tmp_path):
    play = define(CHANCY)["play"]
    (tmp_path / "ann.py").write_text(CHANCY)
    options = {"board": Race(), "games": 12, "opponent": play, "progress": False}
    expected = moves(evaluate(play, **options))
    assert moves(evaluate(play, n_jobs=2, **options)) == expected
    assert moves(compare([play], **options)["play"]) == expected
    assert moves(grade(tmp_path, **options)["ann"]) == expected


@pytest.mark.slow
def test_rules_that_draw_from_random_give_everyone_the_same_games(tmp_path):
    (tmp_path / "ann.py").write_text(CHANCY)
    (tmp_path / "bo.py").write_text("from mplgames.core.agents import random as play")
    (tmp_path / "cy.py").write_text("def play(board): return 0 if board.turn < 3 else None")
    steady = evaluate(lambda board: 0, Dice(), 8)
    marks = grade(tmp_path, Dice(), 8, progress=False)
    chancy = evaluate(define(CHANCY)["play"], Dice(), 8, n_jobs=2)
    for results in (chancy, marks["ann"], marks["bo"]):
        assert results.scores.tolist() == steady.scores.tolist()
    assert len(set(steady.scores)) == 8
    assert steady.history(2).board_at(3).score == marks["cy"].scores[2]
    marks.write_feedback(tmp_path / "pages")
    assert "in this position" in (tmp_path / "pages" / "cy.html").read_text()


@pytest.mark.parametrize("command", ["evaluate ann.py:play --jobs 2", "grade ann.py"])
@pytest.mark.slow
def test_the_commands_repeat_exactly(command, tmp_path):
    (tmp_path / "ann.py").write_text(
        "import random, numpy as np\n"
        "AT_IMPORT = random.random(), np.random.default_rng().random()\n"
        "def play(tiles):\n"
        "    raise KeyError(hash((*AT_IMPORT, 'a', random.Random().random(),\n"
        "                         np.random.default_rng().random())))\n"
    )
    words = [sys.executable, "-m", "mplgames", *command.split(), "--size", "2", "--games", "3"]
    outputs = []
    for hashes in ("1", "2"):
        env = os.environ | {"PYTHONHASHSEED": hashes, "PYTHONPATH": str(Path(__file__).parents[2])}
        output = subprocess.check_output(words, cwd=tmp_path, env=env, text=True)
        outputs.append(re.findall("KeyError: (.*)", output))
    assert outputs[0] == outputs[1]
    assert len(set(outputs[0])) == 3


class Remembering:
    """Raises unless `newly_open` adds up to the open cells of this one game."""

    def __init__(self, flag=False):
        self.opened, self.flag = [], flag

    def __call__(self, position):
        self.opened += position.newly_open
        assert sorted(self.opened) == [tuple(cell) for cell in np.argwhere(~position.covered)]
        cells = {tuple(cell) for cell in np.reshape(agents.safest(position), (-1, 2)).tolist()}
        return cells | {("flag", 7, 7)} if self.flag else cells


@pytest.mark.parametrize(
    "agent", [Remembering, Remembering(), Remembering().__call__, partial(Remembering, flag=True)]
)
def test_an_agent_that_remembers_starts_each_game_afresh(agent):
    results = evaluate(agent, Board(), 20)
    assert results.forfeits == []
    assert results.wins >= 10


def test_an_instance_is_left_as_it_was_handed_in():
    evaluate(instance := Remembering(), Board(), 2)
    assert instance.opened == []


def test_a_2048_agent_may_answer_with_a_number():
    def numbered(tiles):
        return np.int64(game2048.DIRECTIONS.index(game2048.agents.greedy(tiles)))

    by_number, by_name = (
        evaluate(agent, game2048.Board(3), 3) for agent in (numbered, game2048.agents.greedy)
    )
    assert by_number.scores.tolist() == by_name.scores.tolist()


def test_classes_and_instances_that_cannot_play_are_refused_with_the_cause():
    class NoCall:
        def make_safe_move(self): ...

    class NeedsSize(Remembering):
        def __init__(self, height): ...

    locked = Remembering()
    locked.lock = threading.Lock()
    for agent, cause in [(NoCall, "__call__"), (NeedsSize, "'height'"), (locked, "pass its class")]:
        with pytest.raises(ValueError, match=cause):
            evaluate(agent, Board())


def test_seeking_in_a_given_boards_game_shows_the_random_events_that_happened():
    boards = [Dice(seed=5)]
    history = evaluate(lambda board: 0, boards).history(0)
    stopped = evaluate(lambda board: 0 if board.turn < 3 else None, boards)
    assert history.board_at(3).score == stopped.scores[0]
