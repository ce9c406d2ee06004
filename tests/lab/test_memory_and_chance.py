"""Nothing carries over from one game to the next, and a run repeats."""

import random
import threading
from functools import partial

import numpy as np
import pytest

from mplgames import evaluate, game2048
from mplgames.minesweeper import Board, agents

#: Each picks a cell with a generator of another kind, as a notebook's function would.
SOURCES = {
    "the built-in agent's own": "def agent(p): return agents.random(p)",
    "made for each move": "def agent(p): return cells(p)[np.random.default_rng().integers(9)]",
    "a board of its own, for rollouts": """
from mplgames.minesweeper import Board
def agent(p): return cells(p)[Board().seed % 9]""",
    "top-level": "rng = np.random.default_rng()\ndef agent(p): return rng.choice(cells(p))",
    "seeded, in a helper": """
rng = random.Random(1)
def pick(options): return [rng.choice(options) for _ in range(1)][0]
def agent(p): return pick(cells(p))""",
    "imported by name": "from random import choice\ndef agent(p): return choice(cells(p))",
    "a default argument": """
def agent(p, state=np.random.RandomState(0)): return cells(p)[state.randint(len(cells(p)))]""",
    "made by a class": """
class agent:
    def __init__(self): self.rng = random.Random()
    def __call__(self, p): return self.rng.choice(cells(p))""",
    "held by an instance": """
class Agent:
    def __init__(self): self.rng = np.random.default_rng(5)
    def __call__(self, p): return self.rng.choice(cells(p))
agent = Agent()""",
}


def define(source):
    names = {"__name__": "__main__"}
    prelude = (
        "import random, numpy as np\nfrom mplgames.minesweeper import agents\n"
        "def cells(p): return np.argwhere(p.covered).tolist()\n"
    )
    exec(compile(prelude + source, "cell.py", "exec"), names)
    return names


@pytest.mark.parametrize("kind", SOURCES)
def test_runs_repeat_and_games_are_independent_whatever_the_generator(kind):
    def first_clicks(n_jobs):
        results = evaluate(define(SOURCES[kind])["agent"], Board(), 12, n_jobs=n_jobs)
        assert results.forfeits == []
        return [results.history(game).board.start for game in range(12)], results.scores.tolist()

    clicks, scores = first_clicks(1)
    assert (clicks, scores) == first_clicks(1) == first_clicks(2)
    assert len(set(clicks)) >= 5


def test_an_agents_generators_are_put_back():
    names = define(SOURCES["top-level"])
    before = names["rng"].bit_generator.state
    evaluate(names["agent"], Board(), 3)
    assert names["rng"].bit_generator.state == before
    draws = set()
    for _ in range(2):
        random.seed(0)
        draws.add(np.random.default_rng().random())
    assert len(draws) == 2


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
