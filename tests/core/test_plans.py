"""A list of moves as an agent's answer."""

from collections import deque

import numpy as np
import pytest

from mplgames import evaluate, game2048, minesweeper
from mplgames.core.agents import NoProgressError, play_answer
from mplgames.toolkit import Rules, move

LEFT, RIGHT = ("step", -1), ("step", 1)


class Hallway(Rules):
    shape, actions = (1, 4), (LEFT, RIGHT)

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.place = 0

    @property
    def status(self):
        return "won" if self.place == 3 else "playing"

    @move
    def step(self, way):
        if self.place + way < 0:
            return False
        self.place += way

    @move
    def forward(self):
        self.place += 1


class ByWord(Hallway):
    actions = ("left", "right")

    def moves_for(self, answer):
        return [LEFT if answer == "left" else RIGHT]


class ByCell(Hallway):
    actions = tuple((0, col) for col in range(4))

    def moves_for(self, answer):
        _, col = answer
        return [("step", col - self.place)]


@pytest.mark.parametrize(
    ("rules", "plan"),
    [
        (Hallway, [RIGHT] * 3),
        (Hallway, (RIGHT,) * 3),
        (Hallway, deque([RIGHT] * 3)),
        (Hallway, [list(RIGHT)] * 3),
        (Hallway, [LEFT] + [RIGHT] * 9),
        (Hallway, [1, 1, 1]),
        (Hallway, np.array([1, 1, 1])),
        (Hallway, ["forward"] * 3),
        (ByWord, ["right"] * 3),
        (ByWord, ("right",) * 3),
        (ByCell, [(0, 1), (0, 2), (0, 3)]),
        (ByCell, np.array([(0, 1), (0, 2), (0, 3)])),
    ],
)
def test_a_plan_is_played_until_the_game_ends(rules, plan):
    answered, played = rules(), rules()
    assert len(list(play_answer(answered, plan))) == 3
    assert played.play(plan)
    assert (answered.place, played.place) == (3, 3)


@pytest.mark.parametrize(("rules", "answer"), [(Hallway, ["step", 1]), (ByCell, [0, 1])])
def test_one_move_may_be_a_list_too(rules, answer):
    assert list(play_answer(rules(), answer)) == [RIGHT]


@pytest.mark.parametrize("plan", [[], [LEFT, LEFT]])
def test_a_plan_that_changes_nothing_is_no_progress(plan):
    with pytest.raises(NoProgressError):
        list(play_answer(Hallway(), plan))


def test_a_plan_never_moves_for_the_other_player():
    class Duel(Hallway):
        to_move = property(lambda self: self.place // 2)

    assert list(play_answer(Duel(), [RIGHT] * 3)) == [RIGHT] * 2


def test_the_built_in_games_take_plans():
    board, by_hand = game2048.Board(seed=1), game2048.Board(seed=1)
    list(play_answer(board, ["left", 2, "up"]))
    assert all([by_hand.move(way) for way in ("left", "down", "up")][1:])
    assert board.key() == by_hand.key()
    board = minesweeper.Board.from_text("* . .\n. . .")
    plan = [("reveal", 1, 1), ("flag", 0, 0), ("chord", 1, 1)]
    assert list(play_answer(board, plan)) == plan and board.status == "won"


def test_a_breadth_first_search_wins_an_evaluation():
    def search(start):
        queue, seen = deque([(start, [])]), {start.key()}
        while queue:
            board, plan = queue.popleft()
            if board.status == "won":
                return plan
            for action in board.legal_moves:
                child = board.copy()
                child.play(action)
                if child.key() not in seen:
                    seen.add(child.key())
                    queue.append((child, [*plan, action]))

    assert evaluate(search, Hallway(), games=2).win_rate == 1
