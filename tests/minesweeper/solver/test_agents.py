from functools import cache, partial

import numpy as np
import pytest
from parametrizing import one_quick_case
from solver_oracles import (
    GEOMETRIES,
    adjacency,
    all_layouts,
    play,
    seen,
    small_position,
    stuck_positions,
    tangle,
)

from mplgames.minesweeper import Board, Position, agents, probabilities
from mplgames.minesweeper.solver import certain
from mplgames.minesweeper.solver.clues import Frontier
from mplgames.minesweeper.solver.counting.odds import Analysis
from mplgames.minesweeper.solver.guess.fifty_fifty import sunk_risks
from mplgames.minesweeper.solver.guess.what_if import WhatIf

AGENTS = [agents.random, agents.simple, agents.safest, agents.best]


def seeded(agent):
    needs_chance = agent in (agents.random, agents.simple)
    return partial(agent, rng=np.random.default_rng(0)) if needs_chance else agent


def what_if(position):
    return WhatIf(Analysis(Frontier(position)))


@cache
def small_guesses(geometry):
    positions = (small_position(seed, *geometry, most_covered=13) for seed in range(1000))
    return [position for position in positions if not certain(position)[0].any()]


@one_quick_case(("kind", "wrap"), GEOMETRIES, quick=3)
def test_agents_finish_games_and_rank_in_order(kind, wrap):
    wins = []
    for agent in map(seeded, AGENTS):
        boards = [Board(rows=8, cols=8, mines=14, seed=s, grid=kind, wrap=wrap) for s in range(60)]
        for board in boards:
            for position, answer in play(board, agent):
                cells = tuple(np.reshape(answer, (-1, 2)).T)
                assert position.covered[cells].all()
                assert isinstance(answer, tuple) or not board.mines[cells].any()
        wins.append(sum(board.status == "won" for board in boards))
    assert wins[0] < wins[1] < min(wins[2:])


@pytest.mark.slow
def test_safest_takes_the_lowest_risk_and_best_ignores_flags_and_the_past():
    positions = stuck_positions(10)
    answers = [agents.best(position) for position in positions]
    for position, answer in zip(positions[::-1], answers[::-1], strict=True):
        chances = probabilities(position)
        assert chances[agents.safest(position)] == chances[position.covered].min()
        assert agents.best(Position(position.numbers, 99, position.covered)) == answer


def wins_after(position, first):
    """In how many layouts perfect play wins after opening each of `first`, with no pruning."""
    layouts = all_layouts(position)
    shown = layouts @ adjacency(position.grid)

    def after(possible, cell, covered):
        alive = [n for n in possible if not layouts[n, cell]]
        parts = {tuple(n for n in alive if shown[n, cell] == shown[m, cell]) for m in alive}
        return sum(wins(part, covered - {cell}) for part in parts)

    @cache
    def wins(possible, covered):
        return 1 if len(possible) == 1 else max(after(possible, c, covered) for c in covered)

    covered = frozenset(np.flatnonzero(position.covered).tolist())
    return [after(range(len(layouts)), cell, covered) for cell in first]


@one_quick_case("geometry", GEOMETRIES)
def test_best_plays_small_endgames_perfectly(geometry):
    positions = [p for p in small_guesses(geometry) if 0 < len(all_layouts(p)) < 30]
    positions = [position for position in positions if not position.covered.all()][:12]
    assert len(positions) > 3
    for position in positions:
        choice = np.ravel_multi_index(agents.best(position), position.shape)
        chosen, *others = wins_after(position, [choice, *np.flatnonzero(position.covered)])
        assert chosen == max(others)


@one_quick_case("geometry", GEOMETRIES, quick=2)
def test_looking_ahead_equals_brute_force(geometry):
    assert small_guesses(geometry)
    for position in small_guesses(geometry)[:15]:
        layouts, future = all_layouts(position), what_if(position)
        shown = layouts @ adjacency(position.grid)
        for cell in np.flatnonzero(future.analysis.frontier.unknown).tolist():
            counts = np.bincount(shown[layouts[:, cell] == 0, cell])
            chances = sorted(chance for chance, _ in future.outcomes_of_opening(cell))
            assert chances == pytest.approx(sorted(counts[counts > 0] / len(layouts)))


def test_an_unavoidable_coin_flip_is_taken_before_safer_cells():
    # Only the three mines below could have told (0, 1) from (1, 1).
    picture = """
        1 . . . . . . . . . . . . .
        3 . . . . . . . . . . . . .
        . . . . . . . . . . . . . .
        2 4 . . . . . . . . . . . .
    """
    position = seen(picture, 8)
    assert probabilities(position)[agents.safest(position)] < 0.2
    assert agents.best(position) in [(0, 1), (1, 1)]


@one_quick_case("geometry", GEOMETRIES)
def test_a_sunk_risk_is_that_of_layouts_which_have_a_twin(geometry):
    """A twin layout shows the same number in every cell that is safe in both."""
    found = 0
    for position in small_guesses(geometry):
        layouts = all_layouts(position)
        shown = layouts @ adjacency(position.grid)
        alike = (shown[:, None] == shown) | (layouts[:, None] | layouts).astype(bool)
        twins = alike.all(axis=2) & ~np.eye(len(layouts), dtype=bool)
        for cell, risk in sunk_risks(what_if(position)):
            found += 1
            assert risk <= (twins.any(axis=1) & (layouts[:, cell] == 1)).mean() + 1e-9
    assert found


@pytest.mark.slow
def test_agents_carry_on_in_a_tangle():
    position, mines = tangle()
    no_way_in = Position(np.where(position.covered, -1, 3), position.mine_count)
    for agent in (agents.safest, agents.best):
        assert not mines[tuple(agent(position).T)].any()
        assert no_way_in.covered[agent(no_way_in)]


def test_the_start_suits_the_rule():
    starts = [
        agents.best(Board("expert", first_click=rule).position) for rule in ("opening", "safe")
    ]
    assert starts == [(2, 2), (0, 0)]
    with pytest.raises(ValueError, match="first_click"):
        Position([[-1, -1]], 1, first_click="lucky")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_finished_position_is_refused(agent):
    with pytest.raises(ValueError, match="game is over"):
        agent(seen("1 .", 1))
