import signal
from itertools import product

import numpy as np
import pytest
from scipy.signal import convolve2d

from mplgames import evaluate
from mplgames.core.rules import Rules
from mplgames.lab import exercises
from mplgames.lab.exercises import check, check_merge
from mplgames.minesweeper import probabilities


def around(shape, row, col):
    cells = product(range(row - 1, row + 2), range(col - 1, col + 2))
    return {(r, c) for r, c in cells if 0 <= r < shape[0] and 0 <= c < shape[1]} - {(row, col)}


def counts_by_loops(mines):
    rows, cols = map(range, mines.shape)
    return [[sum(mines[cell] for cell in around(mines.shape, r, c)) for c in cols] for r in rows]


def flood(counts, row, col, most=None):
    opened, waiting = set(), [(row, col)]
    while waiting and len(opened) != most:
        if (cell := waiting.pop()) not in opened:
            opened.add(cell)
            waiting += around(counts.shape, *cell) if counts[cell] == 0 else []
    return opened


def plain_rules(position):
    clues = [
        (number, {cell for cell in around(position.shape, *at) if position.numbers[cell] < 0})
        for at, number in np.ndenumerate(position.numbers)
        if number >= 0
    ]
    mines = set().union(*(cells for number, cells in clues if len(cells) == number))
    for number, cells in clues:
        if len(cells & mines) == number:
            yield from cells - mines


def merge(line, again=False):
    result, points, fresh = [], 0, False
    for tile in filter(None, line):
        if fresh := bool(result) and result[-1] == tile and (again or not fresh):
            result[-1] *= 2
            points += result[-1]
        else:
            result.append(tile)
    return result + [0] * (len(line) - len(result)), points


def test_right_answers_pass():
    assert exercises.check_neighbour_counts(counts_by_loops)
    assert exercises.check_flood_fill(flood)
    assert exercises.check_safe_cells(plain_rules)
    assert exercises.check_safe_cells(lambda p: p.covered & (probabilities(p) == 0), complete=True)
    assert str(exercises.check_merge(merge)).startswith("Correct: merge passed all")


def test_the_smallest_failure_has_expected_beside_actual():
    report = exercises.check_merge(lambda line: merge(line, again=True))
    assert (bool(report), report.arguments) == (False, ((2, 2, 4),))
    assert str(report).splitlines()[1:] == [
        "A tile that was just made must not merge again in the same move.",
        "",
        "line      expected     actual",
        "2 2 4     4 4 0        8 0 0",
        "          4 points     12 points",
    ]


def test_a_fault_that_shows_only_on_large_boards_is_shrunk():
    report = exercises.check_neighbour_counts(lambda mines: np.minimum(counts_by_loops(mines), 4))
    assert (report.arguments[0].size, report.arguments[0].sum()) == (6, 5)
    report = exercises.check_flood_fill(lambda *click: flood(*click, most=20))
    assert 20 < report.arguments[0].size <= 25


def test_changing_the_argument_cannot_fool_the_check():
    def wipe(mines):
        mines[:] = False
        return np.zeros(mines.shape)

    assert exercises.check_neighbour_counts(wipe).arguments[0].sum() == 1


def unwritten(*args):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("check", "function", "words"),
    [
        (exercises.check_merge, unwritten, "not written yet"),
        (exercises.check_merge, lambda line: None, "returned nothing"),
        (exercises.check_merge, lambda line: line, "should return (line, points)"),
        (exercises.check_merge, lambda line: (merge(line)[0], 0), "points are wrong"),
        (exercises.check_merge, lambda line: line[9], "IndexError"),
        (exercises.check_neighbour_counts, lambda mines: [0], "shape (1,), not (1, 1)"),
        (exercises.check_neighbour_counts, lambda mines: [[0], []], "should return numbers"),
        (exercises.check_flood_fill, lambda *click: [(-1, 0)], "off the 1x1 board"),
        (exercises.check_flood_fill, lambda counts, *cell: counts >= 0, "should stay covered"),
        (exercises.check_flood_fill, lambda *click: 3, "boolean array or (row, col) pairs"),
        (exercises.check_safe_cells, lambda position: position.covered, "could be a mine"),
        (exercises.check_safe_cells, lambda position: ~position.covered, "open already"),
        (exercises.check_safe_cells, lambda position: [], "is missing"),
    ],
)
def test_wrong_answers_are_explained(check, function, words):
    report = check(function)
    assert not report
    assert words in report.message


def as_mask(cells, shape):
    mask = np.zeros(shape, bool)
    for cell in cells:
        mask[cell] = True
    return mask


def flood_mask(counts, row, col):
    return as_mask(flood(counts, row, col), counts.shape)


def by_kernel(kernel, **options):
    return lambda mines: convolve2d(mines, kernel, mode="same", **options)


def merge_from_the_end(line):
    tiles, points = merge(line[::-1])
    return [*filter(None, reversed(tiles)), *[0] * tiles.count(0)], points


def visits_twice(counts, row, col):
    return visits_twice(counts, row, col)


RING = [[1, 1, 1], [1, 0, 1], [1, 1, 1]]
COUNTS, FLOOD = exercises.check_neighbour_counts, exercises.check_flood_fill


@pytest.mark.parametrize(
    ("check", "function", "words"),
    [
        (FLOOD, lambda *click: flood_mask(*click).astype(int), "mask of 0 and 1"),
        (FLOOD, lambda *click: flood_mask(*click) * 1.0, "mask of 0 and 1"),
        (exercises.check_safe_cells, lambda p: as_mask(plain_rules(p), p.shape) * 1, "0 and 1"),
        (FLOOD, lambda *click: np.where(flood_mask(*click)), "use np.argwhere"),
        (FLOOD, lambda counts, row, col: (row, col), "one cell"),
        (FLOOD, lambda *click: [cell[::-1] for cell in flood(*click)], "(row, col)"),
        (FLOOD, lambda counts, *at: flood_mask(counts, *at) & (counts == 0), "clicked cell opens"),
        (FLOOD, visits_twice, "visit a cell twice"),
        (COUNTS, by_kernel(np.ones((3, 3))), "count itself"),
        (COUNTS, by_kernel([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), "diagonal"),
        (COUNTS, by_kernel(RING, boundary="wrap"), "wrap round"),
        (COUNTS, lambda mines: by_kernel(RING)(mines) > 0, "adding booleans"),
        (exercises.check_merge, merge_from_the_end, "nearest the start"),
        (exercises.check_merge, lambda line: (list(filter(None, line)), 0), "zeros"),
    ],
)
def test_the_usual_mistakes_are_named(check, function, words):
    assert words in check(function).message


def counts_with_negative_indices(mines):
    rows, cols = mines.shape
    counts = np.zeros(mines.shape, int)
    for row, col, down, across in product(range(rows), range(cols), (-1, 0, 1), (-1, 0, 1)):
        if (down or across) and row + down < rows and col + across < cols:
            counts[row, col] += mines[row + down, col + across]
    return counts


@pytest.mark.parametrize(
    ("function", "wraps"),
    [
        (counts_with_negative_indices, True),
        (by_kernel(RING, boundary="symm"), False),
        (by_kernel(RING, fillvalue=1), False),
        (lambda mines: by_kernel(RING)(mines) * 2, False),
        (lambda mines: np.ones(mines.shape), False),
        (lambda mines: mines.sum() - mines, False),
    ],
)
def test_an_index_of_minus_one_is_suspected_only_if_counts_wrap(function, wraps):
    report = COUNTS(function)
    assert not report and ("index of -1" in report.message) == wraps


def test_a_forgotten_move_or_super_init_is_named():
    class Forgetful(Rules):
        shape, status = (1, 1), "playing"

        def press(self): ...

    class Rootless(Forgetful):
        def __init__(self, seed=None): ...

    assert "put @move above" in evaluate(lambda board: ("press",), Forgetful(), 1).reasons[0]
    with pytest.raises(AttributeError, match=r"must call super\(\).__init__"):
        evaluate(lambda board: ("press",), Rootless(), 1)


def test_complete_asks_for_more_than_plain_rules():
    assert "is missing" in exercises.check_safe_cells(plain_rules, complete=True).message


@pytest.mark.parametrize("missing", ["nothing", "setitimer"])
def test_an_endless_loop_is_stopped(monkeypatch, missing):
    monkeypatch.delattr(signal, missing, raising=False)

    def endless(counts, row, col):
        while True:
            pass

    monkeypatch.setattr("mplgames.lab.exercises.report.SECONDS", 0.05)
    assert "still running" in exercises.check_flood_fill(endless).message


def test_assert_passed_holds_the_explanation():
    assert check(sorted, sorted, [([2, 1],)]).assert_passed() is None
    report = check_merge(lambda line: (line, 0))
    with pytest.raises(AssertionError) as caught:
        report.assert_passed()
    assert str(caught.value) == str(report)
    assert "expected" in str(report)


@pytest.mark.parametrize(
    ("answer", "expected", "passes"),
    [
        (np.array([[1, 2]]), [(1, 2)], True),
        (0.1 + 0.2, 0.3, True),
        ({"a": np.array([np.nan])}, {"a": [np.nan]}, True),
        (iter([1]), [1], True),
        (None, None, True),
        ({(0, 1)}, {(0, 1)}, True),
        (np.array([1, 1]), 1, False),
        (np.array([[1, 2]]), np.array([1, 2]), False),
        (np.array([]), [0], False),
        (10**18 + 1, 10**18, False),
        (0.3001, 0.3, False),
        ("1", 1, False),
        (None, 0, False),
        (["a", "b"], "ab", False),
    ],
)
def test_a_teachers_own_exercise(answer, expected, passes):
    assert check(lambda: answer, lambda: expected, [()]).passed == passes


def test_an_own_exercise_reports_the_first_case_that_fails_as_it_was_given():
    cases = [([1],), ([1, 3, 2],), ([5, 4],)]
    report = check(lambda items: items.pop(), lambda items: items.sort() or items[-1], cases)
    assert report.arguments == ([1, 3, 2],)
    assert str(report).splitlines()[-1].split()[-2:] == ["3", "2"]
    for bad in ([], [1, 2]):
        with pytest.raises(ValueError, match="tuples of arguments"):
            check(abs, abs, bad)
