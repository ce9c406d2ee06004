import hashlib

import numpy as np
import pytest
from solver_oracles import easiest_safe_rule, proves

from mplgames.minesweeper import hint, puzzles


@pytest.mark.parametrize("difficulty", [1, 2, 3, 4])
def test_a_puzzle_needs_exactly_its_rule(difficulty):
    made = puzzles(4, difficulty, seed=1)
    assert len({str(puzzle.position) for puzzle in made}) == 4
    for puzzle in made:
        assert puzzle.difficulty == easiest_safe_rule(puzzle.position) == difficulty
        assert puzzle.hint == hint(puzzle.position, want="safe")
        assert puzzle.safe[puzzle.hint.cell] and str(puzzle.hint.cell) in puzzle.reason


@pytest.mark.parametrize("difficulty", [1, 2, 3, 4])
def test_every_click_is_judged_truly(difficulty):
    (puzzle,) = puzzles(1, difficulty, seed=2)
    position, numbers = puzzle.position, np.argwhere(~puzzle.position.covered)
    for cell in map(tuple, np.argwhere(position.covered).tolist()):
        answer = puzzle.judge(cell)
        assert answer.cell == cell and cell in answer.outlines
        assert puzzle.safe[cell] == proves(position, numbers, cell, False, True)
        assert puzzle.safe[cell] == (answer.kind == "safe") == answer.on_screen.startswith("Right.")
        if answer.kind != "guess":
            mine = answer.kind == "mine"
            assert proves(position, answer.evidence, cell, mine, answer.uses_mine_count)
    with pytest.raises(ValueError, match="open already"):
        puzzle.judge(numbers[0])


def test_a_seed_gives_the_same_puzzles_for_good():
    shown = ([str(each.position) for each in puzzles(3, level, seed=1)] for level in (1, 2, 3, 4))
    digests = [hashlib.sha1(str(texts).encode()).hexdigest()[:8] for texts in shown]
    assert digests == ["73343209", "8f31d696", "02837096", "09d32569"]
    assert puzzles(3, seed=5)[1].position == puzzles(2, seed=5)[1].position
    assert puzzles(1)[0].position != puzzles(1)[0].position


@pytest.mark.parametrize("bad", [{"count": -1}, {"difficulty": 5}, {"seed": "one"}])
def test_bad_arguments_are_named(bad):
    with pytest.raises((ValueError, TypeError), match=next(iter(bad))):
        puzzles(**bad)
