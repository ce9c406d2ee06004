import re
from itertools import combinations

import numpy as np
import pytest
from solver_oracles import (
    GEOMETRIES,
    adjacency,
    all_layouts,
    easiest_safe_rule,
    proves,
    seen,
    small_position,
    stuck_positions,
    tangle,
)

from mplgames.minesweeper import Board, Position, hint, probabilities
from mplgames.minesweeper.solver import ContradictionError, certain, review
from mplgames.minesweeper.solver.explain import hints, proofs
from mplgames.minesweeper.solver.explain.wording import percent


def check(position, advice):
    assert position.covered[advice.cell]
    assert str(advice.cell) in str(advice) and len(advice.reason) <= 200
    assert not re.search(r"\(\d", advice.on_screen) and len(advice.on_screen) <= 200
    assert ("in red)" in advice.on_screen) <= bool(advice.mines)
    if advice.kind != "guess":
        for cell in advice.mines:
            assert proves(position, advice.evidence, cell, True, False)
        assert not any(position.covered[cell] for cell in advice.evidence)
        mine = advice.kind == "mine"
        assert proves(position, advice.evidence, advice.cell, mine, advice.uses_mine_count)


def with_flags(position, flags):
    return Position(position.numbers, position.mine_count, flags, grid=position.grid)


@pytest.mark.parametrize(("kind", "wrap"), GEOMETRIES)
def test_following_hints_makes_progress_and_the_evidence_proves_each(kind, wrap):
    sizes = set()
    for seed in range(5):
        board = Board(rows=10, cols=10, mines=22, seed=seed, grid=kind, wrap=wrap)
        board.reveal(5, 5)
        for row, col in np.random.default_rng(seed).integers(10, size=(8, 2)):
            board.flag(row, col)
        while not board.over:
            advice = hint(board.position)
            check(board.position, advice)
            sizes.add(len(advice.evidence))
            if advice.kind == "mine":
                assert board.flag(*advice.cell) and board.flags[advice.cell]
            else:
                assert all(map(board.play, board.moves_for(advice.cell)))
                assert advice.kind == "guess" or board.status != "lost"
    assert sizes >= {1, 2, 3}


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_every_certain_cell_gets_a_proof(geometry):
    rules = set()
    for seed in range(40):
        position = small_position(seed, *geometry, most_covered=18)
        for cell in map(tuple, np.argwhere(certain(position)[0])):
            flags = np.zeros(position.shape, bool)
            flags[cell] = True
            advice = hint(with_flags(position, flags))
            assert (advice.cell, advice.kind) == (cell, "safe")
            assert advice.reason.startswith("This flag is wrong.")
            check(position, advice)
            rules.add(advice.uses_mine_count)
    assert rules == {False, True}


@pytest.mark.parametrize("wrap", [False, True])
def test_hints_stay_true_where_only_nearby_numbers_are_looked_at(wrap, monkeypatch):
    monkeypatch.setattr(proofs, "_NEARBY_NUMBERS", 20)
    monkeypatch.setattr(hints, "HUGE_FRONTIER", 3)
    difficulties = set()
    for seed in range(16):
        board = Board(rows=10, cols=10, mines=22, seed=seed, wrap=wrap)
        board.reveal(0, 0)
        while not board.over:
            advice = hint(board.position, want="safe")
            if advice.difficulty > 1:
                check(board.position, advice)
            difficulties.add(advice.difficulty)
            board.reveal(*advice.cell)
    assert difficulties == {1, 2, 3, 4, 5}


def fewest_numbers(position):
    """How few numbers decide any cell, if two are enough, by trying each subset of the cells."""
    covered, shown = (np.flatnonzero(mask) for mask in (position.covered, ~position.covered))
    layouts = np.arange(2 ** len(covered))[:, None] >> np.arange(len(covered)) & 1
    fits = layouts @ adjacency(position.grid)[covered][:, shown] == position.numbers.flat[shown]
    for size in (1, 2):
        for numbers in combinations(range(len(shown)), size):
            if (np.ptp(layouts[fits[:, numbers].all(axis=1)], axis=0) == 0).any():
                return size
    return None


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_the_simplest_deduction_comes_first(geometry):
    for seed in range(60):
        position = small_position(seed, *geometry, most_covered=11)
        advice, fewest = hint(position), fewest_numbers(position)
        if fewest:
            assert (len(advice.evidence), advice.uses_mine_count) == (fewest, False)
        assert (advice.kind == "guess") == np.ptp(all_layouts(position), axis=0)[
            position.covered.ravel()
        ].all()


@pytest.mark.parametrize(
    ("picture", "mines", "reason"),
    [
        ("1 . .", 1, "The 1 at (0, 0) touches only 1 covered cell, so (0, 1) is a mine."),
        (
            "1 F 1 . .",
            2,
            "The 1 at (0, 0) shows where the 1 at (0, 2) has its one mine, so (0, 3) is safe.",
        ),
        (
            ". . . .\n1 1 . .",
            2,
            "The 1 at (1, 0) needs 1 mine, and all its covered cells also touch the 1 at (1, 1). "
            "That satisfies both numbers, so (0, 2) is safe.",
        ),
        (
            "1 F . .",
            1,
            "Count the mines: the board has 1 mine in all. The numbers already show where every "
            "one is, so (0, 2) is safe.",
        ),
    ],
)
def test_wording(picture, mines, reason):
    assert hint(seen(picture, mines)).reason == reason


def test_wording_on_screen_points_at_the_outlines():
    advice = hint(seen("1 . 1 . .", 2), want="safe")
    assert advice.on_screen == (
        "The left 1 shows where the right 1 has its one mine (outlined in red), "
        "so the cell outlined in green is safe."
    )
    assert advice.mines == ((0, 1),)
    assert advice.outlines == {(0, 0): "accent", (0, 2): "accent", (0, 1): "danger", (0, 3): "good"}
    assert review(seen(". . . 1 . .", 1), (0, 4)).on_screen == (
        "Avoidable: the chance of a mine at the clicked cell was 50%, and the cell outlined in "
        "green was provably safe."
    )


@pytest.mark.parametrize("geometry", GEOMETRIES[::3])
def test_wanting_a_safe_cell_gives_the_easiest_one(geometry):
    difficulties = set()
    for seed in range(80):
        position = small_position(seed, *geometry)
        advice = hint(position, want="safe")
        check(position, advice)
        assert advice.kind != "mine" and advice.difficulty == easiest_safe_rule(position)
        difficulties.add(advice.difficulty)
    assert difficulties >= {1, 2, 4, 5}
    with pytest.raises(ValueError, match="want"):
        hint(position, want="mine")


def test_a_guess_names_a_cell_that_will_open():
    advice = hint(seen(". 1 . F F F", 2))
    assert advice.cell in [(0, 0), (0, 2)] and "a flagged cell's is only 33.3%" in advice.reason
    assert hint(seen(". 1 . F F .", 2)).cell == (0, 5)
    advice = hint(seen("F 1 F F F F", 2))
    assert advice.cell[1] > 2 and "Take the flag off" in advice.reason
    assert hint(seen("F . .", 1)).cell == (0, 1)
    assert "take the flag off" in hint(seen("F F F", 1)).reason


def test_the_first_click_is_called_safe_only_where_it_is():
    assert "always safe" in hint(Board().position).reason
    assert hint(Board(first_click="safe").position).cell == (0, 0)
    advice = hint(Board.from_mines(np.eye(4, dtype=bool)).position)
    assert "safe" not in advice.reason and "25%" in advice.reason


def test_a_guess_is_a_safest_cell_and_gives_its_odds():
    for position in stuck_positions(10):
        advice = hint(with_flags(position, certain(position)[1]))
        chances = probabilities(position)
        assert (advice.kind, advice.evidence) == ("guess", ())
        assert chances[advice.cell] == pytest.approx(chances[position.covered].min())
        assert percent(chances[advice.cell]) in advice.reason


def test_percentages_never_round_to_a_certainty():
    chances = [0, 1e-9, 0.125, 0.5, 1 - 1e-9, 1]
    assert list(map(percent, chances)) == ["0%", "under 0.1%", "12.5%", "50%", "over 99.9%", "100%"]


def test_hints_at_the_start_and_the_end():
    assert hint(Board("expert").position).kind == "guess"
    assert hint(seen(". .", 0)).kind == "safe"
    with pytest.raises(ValueError, match="game is over"):
        hint(seen("1 .", 1))
    with pytest.raises(ContradictionError):
        hint(seen("2 . .", 1))


def test_hints_and_reviews_carry_on_in_a_tangle():
    position, mines = tangle()
    check(position, hint(position))
    assert review(position, (40, 40)).forced is False

    numbers = np.where(position.covered, -1, 3)
    position = Position(numbers, mines.sum())
    advice, verdict = hint(position), review(position, (0, 0))
    assert advice.kind == "guess" and "estimate" in advice.reason
    assert (verdict.forced, verdict.safe_cell) == (None, None) and "tangled" in verdict.reason


def test_review():
    forced = review(seen(". 1 . . . .", 2), (0, 0))
    assert (forced.forced, forced.safe_cell) == (True, None)
    assert "50%" in str(forced) and "33.3%" in str(forced)

    avoidable = review(seen(". . . 1 . .", 1), (0, 4))
    assert (avoidable.forced, avoidable.safe_cell) == (False, (0, 5))
    assert "50%" in avoidable.reason

    blunder = review(seen("1 . . .", 2), (0, 1))
    assert (blunder.forced, blunder.safe_cell) == (False, None)
    assert "certain to be a mine" in blunder.reason

    assert review(seen(". . . 1 . .", 1), (0, 0)).reason == "No guess: (0, 0) was provably safe."

    with pytest.raises(ValueError, match="open already"):
        review(seen("1 . . .", 2), (0, 0))
    with pytest.raises(ValueError, match="off the"):
        review(seen("1 . . .", 2), (1, 0))
