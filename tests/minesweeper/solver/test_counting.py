from collections import Counter
from itertools import product
from math import comb, exp, prod
from types import SimpleNamespace

import numpy as np
import pytest
from solver_oracles import plain_sweep

from mplgames.minesweeper.solver.clues import Clue
from mplgames.minesweeper.solver.counting.mine_total import share_mines
from mplgames.minesweeper.solver.counting.sweep import QUESTION, Component


def swept(clues, *questions):
    clues = [Clue(-1, cells, need) for cells, need in clues]
    return Component([*clues, *(Clue(QUESTION, cells, 0) for cells in questions)], 10**6)


def random_clues(seed):
    """A chain of overlapping clues over 40 cells. With an odd seed, one of them may be false."""
    rng = np.random.default_rng(seed)
    mines, clues = rng.random(40) < rng.uniform(0.2, 0.8), []
    for first in range(0, 32, 3):
        cells = first + rng.permutation(9)[: rng.integers(2, 9)]
        clues.append((tuple(cells.tolist()), int(mines[cells].sum())))
    if seed % 2:
        clues[5] = clues[5][0], int(rng.integers(len(clues[5][0]) + 1))
    return clues


def test_the_worked_examples():
    component = swept([((0, 1, 2), 1), ((2, 3, 4), 2)])
    assert component.layouts == {2: 2, 3: 2}
    shares = share_mines([component], interior=5, mines=4)
    assert exp(shares.log_layouts) == pytest.approx(30)
    assert shares.totals[0][2] == pytest.approx(2 * shares.totals[0][3])


def test_the_sweep_counts_what_a_plain_one_does():
    counts = [plain_sweep(random_clues(seed)) for seed in range(100)]
    assert [swept(random_clues(seed)).layouts for seed in range(100)] == counts
    assert {} in counts and max(map(len, counts)) > 4


def test_each_answer_to_a_question_is_counted_as_if_it_were_a_clue():
    for seed in range(0, 20, 2):
        *clues, (cells, _) = random_clues(seed)
        answers = swept(clues, cells).answers()
        for answer in range(len(cells) + 1):
            expected = plain_sweep([*clues, (cells, answer)])
            assert (answers[answer].layouts if answer in answers else {}) == expected


@pytest.mark.parametrize("mines", [14, 25, 40, 60, 90])
def test_mines_are_shared_as_whole_numbers_say(mines):
    layouts = [{1: 3, 2: 50, 6: 7}, {4: 2}, {0: 1, 5: 10**30}, {3: 9, 4: 1, 7: 4}, {6: 1, 7: 1}]
    first, interior_mines = Counter(), 0
    for totals in product(*layouts):
        if (rest := mines - sum(totals)) >= 0:
            ways = prod(map(dict.get, layouts, totals)) * comb(70, rest)
            first[totals[0]] += ways
            interior_mines += ways * rest
    components = [SimpleNamespace(layouts=counts) for counts in layouts]
    shares, whole = share_mines(components, 70, mines), first.total()
    assert exp(shares.log_layouts) == pytest.approx(whole)
    assert shares.interior_chance == pytest.approx(interior_mines / whole / 70)
    for total, weight in shares.totals[0].items():
        assert weight / sum(shares.totals[0].values()) == pytest.approx(first[total] / whole)
