"""Giving up never pays, and an error in the rules is charged to no agent."""

import pytest

from mplgames import compare, evaluate
from mplgames.core.rules import Rules, move


class Walk(Rules):
    """Each step costs a point."""

    shape, score, place = (1, 4), 10, 0
    actions = (("step", 1), ("step", 2))
    status = property(lambda self: "won" if self.place >= 4 else "playing")

    @move
    def step(self, length):
        assert length in (1, 2)
        self.place, self.score = self.place + length, self.score - 1


def slow(board):
    return "step", 1


def quick(board):
    return "step", 2


def unwritten(board):
    raise NotImplementedError


def test_forfeits_are_not_ranked_where_points_can_be_lost():
    comparison = compare([unwritten, slow, quick], Walk(), 3)
    assert comparison["unwritten"].mean_score > comparison["quick"].mean_score
    assert comparison.unranked == ["unwritten"]
    assert "quick leads slow" in str(comparison)
    assert "unwritten is not ranked" in str(comparison)
    with pytest.raises(ValueError, match="not ranked"):
        comparison.difference("unwritten", "slow")


def test_forfeits_are_ranked_where_scores_only_rise():
    class Climb(Walk):
        def step(self, length):
            self.place, self.score = self.place + length, self.score + 1

    assert compare([unwritten, slow], Climb(), 3).unranked == []


def test_a_table_counts_the_forfeits_that_it_does_not_explain():
    results = evaluate(lambda board, rng: ("step", int(rng.integers(3, 10**9))), Walk(), 5)
    assert "forfeited 2 more for other reasons, 5 in all" in str(results)


def to_move_2(self, length):
    self.to_move = 2


def bad_index(self, length):
    return [][length]


def fails_midway(self, length):
    self.place += 1
    int("x")


def refuses_everything(self, length):
    raise ValueError("no")


def looks_ahead(board):
    board.step(1)


@pytest.mark.parametrize(
    ("step", "agent"),
    [
        (to_move_2, slow),
        (to_move_2, looks_ahead),
        (bad_index, slow),
        (fails_midway, slow),
        (refuses_everything, slow),
    ],
)
def test_an_error_in_the_rules_stops_the_run(step, agent):
    rules = type("Faulty", (Walk,), {"step": step})
    with pytest.raises(ValueError, match=r"the rules of Faulty|to_move must be"):
        evaluate(agent, rules(), 2)


def test_a_property_that_names_no_player_stops_the_run():
    class Three(Walk):
        to_move = property(lambda self: self.place)

    with pytest.raises(ValueError, match="to_move must be 0 or 1, not 2"):
        evaluate(slow, Three(), 2, opponent=slow, openings=0)


@pytest.mark.parametrize("answer", [("step", 7), ("step",), ("step", None), ("jump", 1), None])
def test_an_answer_that_is_no_action_is_the_agents_fault(answer):
    assert evaluate(lambda board: answer, Walk(), 1).reasons[0].startswith("illegal move")
