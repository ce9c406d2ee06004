from math import prod

import numpy as np
import pytest
from solver_oracles import all_layouts, play

from mplgames.core.history import History, Stopwatch
from mplgames.minesweeper import Board, agents, probabilities
from mplgames.minesweeper.review import review_game


def followed(board):
    history = History(board)
    history.listen(lambda *events: None)
    return history


def review_of(picture, *moves):
    history = followed(Board.from_text(picture))
    assert all(map(history.play, moves))
    return review_game(history)


def test_an_agent_that_never_guesses_needlessly_makes_no_mistake():
    for seed in range(3):
        history, shares = followed(Board("expert", seed=seed)), []
        risks = [
            probabilities(position)[answer]
            for position, answer in play(history.board, agents.best)
            if isinstance(answer, tuple)
        ][1:]
        review = review_game(history, shares.append)
        assert [move.move for move in review.moves] == [step.move for step in history.steps]
        assert [move.cost for move in review.moves if move.kind] == pytest.approx(risks)
        assert review.mistakes == [] and review.summary["forced guesses"] == str(len(risks))
        survival = float(review.summary["chance of surviving them all"][:-1])
        assert survival == pytest.approx(100 * prod(1 - risk for risk in risks), abs=0.06)
        assert shares == sorted(shares) and shares[-1] == 1


@pytest.mark.slow
def test_random_clicks_flags_and_chords_are_judged_as_brute_force_does():
    kinds = set()
    for seed in range(60):
        board, rng = Board(rows=4, cols=5, mines=4, seed=seed), np.random.default_rng(seed)
        board.reveal(0, 0)
        history = followed(board)
        while not board.over:
            name = rng.choice(["reveal", "flag", "chord"], p=[0.05, 0.25, 0.7])
            history.play((str(name), *rng.integers(board.shape).tolist()))
        for move in review_game(history).moves:
            before, after = history.board_at(move.turn - 1), history.board_at(move.turn)
            name, *cell = move.move
            kinds.add((name, move.kind))
            if name == "flag":
                wrong = (after.flags & ~before.flags & ~board.mines).any()
                assert move.is_mistake == (move.kind == "wrong flag") == wrong
                continue
            layouts = all_layouts(before.position).reshape(-1, *board.shape)
            cells = board.grid.neighbours(*cell) if name == "chord" else [tuple(cell)]
            rows, cols = zip(*(each for each in cells if not before.flags[each]), strict=True)
            risk = layouts[:, rows, cols].any(axis=1).mean()
            any_safe = (~layouts.any(axis=0) & ~before.clicked).any()
            assert move.cost == pytest.approx(risk)
            assert move.is_mistake == (risk == 1 or (risk > 0 and any_safe))
    verdicts = ["", "forced guess", "needless guess", "certain mine"]
    assert kinds >= {(name, kind) for name in ("reveal", "chord") for kind in verdicts}


def test_a_needless_guess_is_shown_the_safe_cell():
    review = review_of("1 * 1 . . *", ("reveal", 0, 4))
    (mistake,) = review.mistakes
    assert (mistake.turn, mistake.kind, mistake.cost) == (1, "needless guess", 0.5)
    assert "(0, 3)" in mistake.reason and "(0, 3)" not in mistake.on_screen
    assert (mistake.outlines[0, 3], mistake.outlines[0, 4]) == ("good", "text")
    assert mistake.reason in repr(review)


def test_the_first_click_is_a_guess_where_the_mines_are_given():
    (move,) = review_of("* . . .", ("reveal", 0, 1)).moves
    assert (move.kind, move.cost) == ("forced guess", 0.25)


def test_speed_and_efficiency():
    history = followed(Board.from_text(". * . . ."))
    for move in [("reveal", 0, 4), ("reveal", 0, 4), ("flag", 0, 1), ("reveal", 0, 0)]:
        history.play(move)
    history.clock = Stopwatch(4.0)
    summary = review_game(history).summary
    assert (summary["3BV"], summary["3BV/s"], summary["efficiency"]) == ("2", "0.50", "50%")
    assert review_game(followed(Board())).moves == []


def test_cells_that_were_open_from_the_start_earn_nothing():
    summary = review_of(". * 1 0 0", ("reveal", 0, 0)).summary
    assert (summary["3BV"], summary["efficiency"]) == ("1", "100%")


def test_a_board_with_its_own_way_of_laying_mines_is_refused():
    class Diagonal(Board):
        def lay_mines(self, row, col):
            return np.eye(8, dtype=bool)

    with pytest.raises(ValueError, match="no review"):
        review_game(followed(Diagonal(mines=8)))
