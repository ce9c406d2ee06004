import re
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from parametrizing import one_quick_case
from proof_checker import check_proof
from solver_oracles import (
    GEOMETRIES,
    adjacency,
    all_layouts,
    easiest_safe_rule,
    play,
    proves,
    seen,
    small_position,
    stuck_positions,
    tangle,
)

from mplgames.minesweeper import Board, Grid, Position, agents, hint, probabilities, puzzles
from mplgames.minesweeper.solver import (
    ContradictionError,
    certain,
    contradiction_at,
    review,
    review_chord,
)
from mplgames.minesweeper.solver.clues import Frontier
from mplgames.minesweeper.solver.counting.odds import Analysis
from mplgames.minesweeper.solver.explain import hints, proofs
from mplgames.minesweeper.solver.explain.wording import percent


def check(position, advice):
    assert position.covered[advice.cell]
    assert str(advice.cell) in str(advice) and advice.cell in advice.steps[-1].outlines
    assert not re.search(r"\(\d", advice.on_screen) and len(advice.on_screen) <= 200
    if advice.kind != "guess":
        assert ("in red" in advice.on_screen) == ("danger" in advice.outlines.values())
        check_proof(position, advice)


def with_flags(position, flags):
    return Position(position.numbers, position.mine_count, flags, grid=position.grid)


@one_quick_case(("kind", "wrap"), GEOMETRIES, quick=2)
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


@one_quick_case("geometry", GEOMETRIES)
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
            assert proves(position, advice.evidence, cell, False, advice.uses_mine_count)
            rules.add(advice.uses_mine_count)
    assert rules == {False, True}


@pytest.mark.slow
def test_hints_stay_true_where_only_nearby_numbers_are_looked_at(monkeypatch):
    monkeypatch.setattr(proofs, "_MANY_NUMBERS", 20)
    monkeypatch.setattr(proofs, "_NEARBY_DISTANCE", 2)
    monkeypatch.setattr(hints, "HUGE_FRONTIER", 3)
    difficulties = set()
    for seed, wrap in product(range(16), (False, True)):
        board = Board(rows=10, cols=10, mines=22, seed=seed, wrap=wrap)
        board.reveal(0, 0)
        while not board.over:
            advice = hint(board.position, want="safe")
            if advice.difficulty > 1:
                check(board.position, advice)
            difficulties.add(advice.difficulty)
            board.reveal(*advice.cell)
    assert difficulties == {1, 2, 3, 4, 5}


def test_a_count_on_a_large_board_takes_what_simple_rules_prove_in_one_step():
    mines = np.random.default_rng(0).random((40, 40)) < 0.2
    mines[:4, :4] = False
    mines[2, :3] = mines[:3, 2] = True  # a wall around a corner that has no mine
    covered = mines.copy()
    covered[:2, :2] = True
    position = Position(np.where(covered, -1, Grid(40, 40).count(mines)), mines.sum())
    advice = hint(position, want="safe")
    assert [step.rule for step in advice.steps] == ["settled", "count at least"]
    assert sorted(advice.mines) == list(map(tuple, np.argwhere(mines).tolist()))
    assert proves(position, advice.evidence, advice.cell, False, True)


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


@one_quick_case("geometry", GEOMETRIES, quick=1)
def test_the_simplest_deduction_comes_first(geometry):
    for seed in range(60):
        position = small_position(seed, *geometry, most_covered=11)
        advice, fewest = hint(position), fewest_numbers(position)
        if fewest:
            assert (len(advice.evidence), advice.uses_mine_count) == (fewest, False)
        assert (advice.kind == "guess") == np.ptp(all_layouts(position), axis=0)[
            position.covered.ravel()
        ].all()


@one_quick_case("geometry", GEOMETRIES, quick=3)
def test_hard_proofs_hold_on_every_grid(geometry):
    rules = set()
    for seed in range(150):
        position = small_position(seed, *geometry, most_covered=22)
        analysis = Analysis(Frontier(position))
        for index in np.flatnonzero(analysis.safe | analysis.mines).tolist()[::2]:
            if (difficulty := proofs.easiest_cells(analysis, [index])[0]) > 2:
                advice = hints.proof_hint(analysis, [index])
                check(position, advice)
                assert advice.difficulty == difficulty
                rules |= {step.rule for step in advice.steps}
    assert rules >= {"suppose", "so", "pair", "at least", "at most", "count at most"}


def hard_expert_hints(games):
    for seed in range(games):
        for position, answer in play(Board("expert", seed=seed), agents.safest):
            if not isinstance(answer, tuple) and not Frontier(position).compare_pairs().safe.any():
                yield hint(position, want="safe")


@pytest.mark.slow
def test_nine_hard_proofs_in_ten_are_short():
    made = [[puzzle.hint for puzzle in puzzles(30, level, seed=7)] for level in (3, 4)]
    for advices in [*made, list(hard_expert_hints(50))]:
        short = 0
        for advice in advices:
            check(advice.position, advice)
            short += len(advice.steps) <= 8 and "trial" not in advice.steps[-1].rule
        assert len(advices) >= 20 and short >= 0.9 * len(advices)


def puzzle_of(rows):
    return seen("\n".join(map(" ".join, rows.split())), 9)


SUPPOSITION = seen(". . 1 . . . .\n2 2 1 2 . . .\n. 1 0 2 . . .\n. 3 1 3 . . .\n. . . . . . .", 12)
COUNT = puzzle_of("00001.. 00013.. 1101... .1124.. 122.23. 01.211.")


@pytest.mark.parametrize(
    ("position", "words"),
    [
        (seen("0 . .", 1), ["The outlined 0 touches no mines, so A is safe."]),
        (
            seen("1 . 1 . .", 2),
            [
                "The outlined 1 touches only 1 covered cell, so A is a mine.",
                "The outlined 1 already has its mine, at A, so B is safe.",
            ],
        ),
        (
            seen(". . . .\n1 1 . .", 2),
            [
                "The outlined 1 needs 1 mine in A or B.",
                "With 1 mine in A or B, the outlined 1 is full, so C is safe.",
            ],
        ),
        (
            seen(". . .\n1 2 1", 2),
            [
                "A 1-2-1 pattern: the outlined 2 needs 2 mines but the left 1 allows only 1 in "
                "A or B, so C is a mine.",
                "The outlined 1 already has its mine, at C, so B is safe.",
            ],
        ),
        (
            SUPPOSITION,
            [
                "Suppose that A is a mine.",
                "Then the outlined 1 already has its mine, at A, so B and C are safe.",
                "Then the outlined 3 needs 3 mines and has only 3 cells left, so D, E and F are "
                "mines.",
                "But then the outlined 1 touches 2 mines, at D and E, which is too many.",
                "So A cannot be a mine: it is safe.",
            ],
        ),
        (
            COUNT,
            [
                "The outlined numbers need a mine in every covered cell they touch, so the 6 cells "
                "marked A are mines.",
                "The outlined 1 still needs 1 mine in group B, and the outlined 3 still needs "
                "2 mines in group C: 1 + 2 = 3.",
                "The board has 9 mines; with 6 found and 3 in those groups, that leaves "
                "9 - 6 - 3 = 0 for the other cells, so D is safe.",
            ],
        ),
    ],
)
def test_wording(position, words):
    advice = hint(position, want="safe")
    assert [step.words for step in advice.steps] == words
    check(position, advice)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose, np.fliplr])
@pytest.mark.parametrize(
    ("picture", "mines", "name"),
    [
        (". . . .\n1 2 2 1", 2, "1-2-2-1"),
        (". . .\n1 2 1", 2, "1-2-1"),
        (". . .\n1 1 1", 1, "1-1"),
        (". . . .\n1 2 2 .", 3, "1-2"),
    ],
)
def test_patterns_are_named(picture, mines, name, turn):
    position = Position(turn(seen(picture, mines).numbers), mines)
    assert hint(position).reason.startswith(f"A {name} pattern: ")


def test_a_step_says_when_it_reaches_across_an_edge():
    position = seen("1 0 1 1\n0 0 0 0\n1 0 1 1\n1 0 1 .", 1, wrap=True)
    advice = hints.proof_hint(Analysis(Frontier(position)), [15])
    assert advice.steps[0].words.endswith("so A is a mine (opposite edges meet).")


WRAPPED = """
    . . 2 1 . . .
    . 2 1 1 . . .
    . 1 0 1 . . .
    . 2 2 3 . . .
    3 . . . . . .
    . . . . . . .
"""


def test_a_case_that_needs_no_supposition_is_a_proof_by_itself():
    position = Position.from_text(WRAPPED, 9, wrap=True)
    advice = hint(position, want="safe")
    assert [step.rule for step in advice.steps] == ["at least", "count at least"]
    analysis = Analysis(Frontier(position))
    for index in np.flatnonzero(analysis.safe).tolist():
        check(position, hints.proof_hint(analysis, [index]))


def test_a_pair_says_where_the_other_mines_must_be():
    advice = hint(puzzle_of("01..... 12..... 1.2123. 111002. 000123. 0001..."), want="safe")
    assert advice.steps[0].words == (
        "The outlined 2 needs 2 mines and C can hold only 1, so at least 1 must be in A or B."
    )


def test_what_is_supposed_is_kept_apart_from_what_is_known():
    *supposing, last = hint(SUPPOSITION, want="safe").steps
    assert [len(step.supposed) for step in supposing] == [1, 3, 6, 6]
    assert not any(step.known for step in supposing)
    assert (last.known, last.supposed) == ({(4, 3): False}, {})


@pytest.mark.parametrize(
    ("picture", "last_rules"),
    [
        ("..21100 ..4.200 2...200 1..2100 ..22221 .1.....", ["full", "either way"]),
        ("....... .....21 .....10 .....10 34.2.21 .......", ["ways", "way", "every way"]),
        (
            "...2110 ..32.10 ..22210 .22.211 ..212.2 ..1012.",
            ["ways and count", "way", "way", "every way"],
        ),
    ],
)
def test_cases_and_ways(picture, last_rules):
    position = puzzle_of(picture)
    advice = hint(position, want="safe")
    check(position, advice)
    assert [step.rule for step in advice.steps[-len(last_rules) :]] == last_rules


def test_a_way_does_not_run_a_number_into_its_mines():
    position = seen("5 F . . .\n. . . 2 .\n5 . 5 . 2\n. . . . 2", 8, wrap=True)
    advice = hint(position, want="safe")
    check(position, advice)
    assert advice.steps[-2].words == "That way satisfies the outlined 2 with 1 mine in group P."


def test_a_proof_past_every_work_limit_is_still_true(monkeypatch):
    monkeypatch.setattr(proofs, "_MAX_LINES_PER_CASE", 0)
    monkeypatch.setattr(proofs, "_WORK_LIMIT", 0)
    for position, rule in [(SUPPOSITION, "trial"), (COUNT, "trial and count")]:
        advice = hint(position, want="safe")
        check(position, advice)
        assert advice.steps[-1].rule == rule


def test_the_checker_catches_a_false_step():
    advice = hint(SUPPOSITION, want="safe")
    for place, step in enumerate(advice.steps):
        before, after = advice.steps[:place], advice.steps[place + 1 :]
        for middle in [(), (replace(step, numbers=((2, 2),)),)][: 1 + bool(step.numbers)]:
            with pytest.raises(AssertionError):
                check_proof(SUPPOSITION, replace(advice, steps=before + middle + after))


def test_wording_on_screen_points_at_the_outlines():
    advice = hint(seen("1 . 1 . .", 2), want="safe")
    assert advice.on_screen == (
        "The cell outlined in green is safe, by the outlined numbers. The mine is outlined in red."
    )
    assert advice.reason == (
        "The 1 at (0, 0) touches only 1 covered cell, so (0, 1) is a mine. "
        "The 1 at (0, 2) already has its mine, at (0, 1), so (0, 3) is safe."
    )
    assert advice.mines == ((0, 1),) and advice in {advice}
    assert advice.outlines == {(0, 0): "accent", (0, 2): "accent", (0, 1): "danger", (0, 3): "good"}
    assert review(seen(". . . 1 . .", 1), (0, 4)).on_screen == (
        "Avoidable: the chance of a mine at the clicked cell was 50%, and the cell outlined in "
        "green was provably safe."
    )


@one_quick_case("geometry", GEOMETRIES[::3])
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


@pytest.mark.slow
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


def test_a_lost_chord_is_blamed_on_its_wrong_flag():
    verdict = review_chord(seen("F 1 . . . .", 2), (0, 1), [(0, 0)])
    assert verdict.reason == (
        "The chord on the 1 at (0, 1) trusted a wrong flag at (0, 0). Its chance of a mine was 50%."
    )
    assert verdict.forced and verdict.outlines == {(0, 1): "accent", (0, 0): "danger"}

    # Neither cell that it opens is a certain mine, but one of the two is.
    position = seen(". . F .\n1 1 . .", 2)
    verdict = review_chord(position, (1, 1), [(0, 2)])
    assert "sure to lose" in verdict.on_screen and "(" not in verdict.on_screen
    assert (verdict.forced, verdict.safe_cell) == (False, (0, 2))
    assert "the flagged cell (0, 2) was provably safe" in verdict.reason
    with pytest.raises(ValueError, match="wrong flag"):
        review_chord(position, (1, 1), [])


def test_a_contradiction_can_be_laid_on_one_number():
    error = contradiction_at(seen(". . . .\n1 5 . .", 3), (1, 1))
    assert error.cells == ((1, 1),) and "only 1, 2 or 3 can stand there" in str(error)
    assert "must be a mine" in contradiction_at(seen("1 0 . .", 1), (0, 1)).on_screen
    assert contradiction_at(seen("2 . . 1 .", 2), (0, 3)) is None  # the 2 is at fault
    assert contradiction_at(seen("1 . .", 1), (0, 0)) is None
    assert contradiction_at(seen("2 . .", 1), (0, 1)) is None
