import copy
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mplgames.minesweeper import Board, Position

geometries = st.sampled_from([(kind, wrap) for kind in ("square", "hex") for wrap in (False, True)])


def touching(board, row, col):
    """Find neighbours by the distance between cells' centres, knowing nothing of kernels."""
    rows, cols = board.shape
    is_hex, wrap = board.settings["grid"] == "hex", board.settings["wrap"]
    found = set()
    for r in range(row - 1, row + 2):
        for c in range(col - 2, col + 3):
            dx = c - col + (r % 2 - row % 2) / 2 * is_hex
            dy = (r - row) * (0.75**0.5 if is_hex else 1)
            close = 0 < np.hypot(dx, dy) < (1.1 if is_hex else 1.5)
            if close and (wrap or (0 <= r < rows and 0 <= c < cols)):
                found.add((r % rows, c % cols))
    return found


def spread(board, cell, blocked):
    reached, waiting = {cell}, [cell]
    while waiting:
        near = touching(board, *waiting.pop())
        if not any(board.mines[other] for other in near):
            waiting += near - reached - blocked
            reached |= near - blocked
    return reached


def cells(mask):
    return {tuple(cell) for cell in np.argwhere(mask).tolist()}


@st.composite
def laid_boards(draw):
    kind, wrap = draw(geometries)
    rows, cols = draw(st.integers(1 + 2 * wrap, 9)), draw(st.integers(1 + 2 * wrap, 9))
    rows += rows % 2 * (wrap and kind == "hex")
    mines = np.random.default_rng(draw(st.integers(0, 999))).random((rows, cols)) < 0.13
    mines[0, 0] = False
    return Board.from_mines(mines, grid=kind, wrap=wrap)


@given(laid_boards())
def test_counts_match_geometry(board):
    for cell in np.ndindex(board.shape):
        near = touching(board, *cell)
        assert set(board.grid.neighbours(*cell)) == near
        assert board.counts[cell] == sum(board.mines[other] for other in near)


@given(laid_boards(), st.integers(0, 99))
def test_flood_matches_a_plain_search_and_stops_at_flags(board, seed):
    flags = cells(np.random.default_rng(seed).random(board.shape) < 0.1) - {(0, 0)}
    for cell in flags:
        board.flag(*cell)
    board.reveal(0, 0)
    assert cells(board.clicked) == spread(board, (0, 0), flags)


@given(laid_boards())
def test_3bv_is_the_clicks_that_perfect_play_takes(board):
    expected, clicks = board.bbbv, 0
    for cell in sorted(cells(~board.mines), key=lambda cell: board.counts[cell]):
        clicks += board.reveal(*cell)
        assert board.bbbv_done == clicks
    assert (board.status, clicks) == ("won", expected)
    assert np.array_equal(board.flags, board.mines)


@pytest.mark.parametrize(
    ("level", "size"),
    [
        (None, (8, 8, 10)),
        ("Intermediate", (16, 16, 40)),
        ("EXPERT", (16, 30, 99)),
        ("advanced", (16, 30, 99)),
    ],
)
def test_levels(level, size):
    board = Board(level)
    assert (board.status, board.mines.sum(), board.counts.sum()) == ("ready", 0, 0)
    board.reveal(0, 0)
    assert (*board.mines.shape, board.mines.sum()) == size
    assert Board(rows=5).fresh(level=level).settings == board.settings


def test_mines_are_uniform_and_spare_the_opening():
    tally = Counter()
    for seed in range(1500):
        board = Board(rows=4, cols=4, mines=3, seed=seed)
        board.reveal(0, 0)
        tally.update(cells(board.mines))
    assert not tally.keys() & {(0, 0), (0, 1), (1, 0), (1, 1)}
    assert sum((n - 375) ** 2 / 375 for n in tally.values()) < 31  # chi-squared, p = 0.001


def test_a_safe_or_crowded_first_click_spares_only_its_cell():
    crowded = Board(rows=3, cols=3, mines=8)
    crowded.reveal(1, 1)
    assert crowded.status == "won"
    numbers = set()
    for seed in range(30):
        board = Board(seed=seed, first_click="safe")
        board.reveal(4, 4)
        assert board.status == "playing"
        numbers.add(int(board.counts[4, 4]))
    assert {0, 1, 2} <= numbers


def test_a_seed_gives_the_same_game_for_good_and_nearly_the_same_from_anywhere():
    here, there = Board("expert", seed=1), Board("expert", seed=1)
    here.reveal(3, 3)
    there.reveal(12, 20)
    assert str(here).splitlines()[2].startswith("1 1 1 0 0 0 1 .")
    assert (here.bbbv, int((here.mines & there.mines).sum()) >= 90) == (168, True)


@pytest.mark.parametrize("count", [1, 20, 53])
def test_head_start(count):
    board = Board(head_start=count, seed=2)
    assert (board.status, board.clicked.sum()) == ("playing", count)
    assert not (board.clicked & board.mines).any()


def test_chording_needs_the_right_number_of_flags_and_trusts_them():
    board = Board.from_text("* . .\n. 1 .\n. . .\n* . *")
    assert not board.chord(1, 1)
    wrong = board.copy()
    board.flag(0, 0)
    assert board.chord(1, 1)
    assert board.clicked[:3].sum() == 8
    wrong.flag(0, 1)
    wrong.chord(1, 1)
    assert str(wrong) == "! X 0\n1 1 0\n1 2 1\n* . *"


def test_question_marks_block_nothing():
    board = Board.from_text("* . . .\n. . . .\n* . . .", question_marks=True)
    for marks in [(True, False), (False, True), (False, False), (True, False), (False, True)]:
        board.flag(0, 2)
        assert (board.flags[0, 2], board.questions[0, 2]) == marks
    board.reveal(2, 3)
    assert board.clicked[0, 2]
    assert not board.questions.any()
    assert board.mines_left == 2


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"level": "hard"}, "unknown level 'hard'"),
        ({"rows": 3, "cols": 3, "mines": 9}, "too many mines"),
        ({"rows": 0}, "rows"),
        ({"cols": 2.5}, "cols"),
        ({"rows": True}, "rows"),
        ({"mines": -1}, "mines"),
        ({"rows": 4001}, "4000"),
        ({"seed": -1}, "seed"),
        ({"first_click": "lucky"}, "first_click"),
        ({"no_guess": "no"}, "no_guess"),
        ({"head_start": 54}, "head_start"),
        ({"rows": 2, "wrap": True}, "at least 3x3"),
        ({"rows": 5, "wrap": True, "grid": "hex"}, "even number of rows"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Board(**settings)


@pytest.mark.parametrize("cell", [(-1, 0), (0, 8), (1.5, 0), ("1", 0), (None, 0)])
@pytest.mark.parametrize("name", ["reveal", "flag", "chord"])
def test_bad_cells_change_nothing(name, cell):
    board = Board()
    before = board.get_state()
    with pytest.raises(ValueError, match="off the 8x8 board"):
        getattr(board, name)(*cell)
    assert (board.get_state(), board.turn) == (before, 0)


def test_a_ready_board_has_no_3bv_or_id():
    for name in ("bbbv", "id"):
        with pytest.raises(ValueError, match="until the first reveal"):
            getattr(Board(), name)


def test_arrays_are_read_only_and_a_position_hides_the_mines():
    board = Board.from_text("* 2 .\nF . .")
    for name in ("mines", "flags", "clicked", "counts"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(board.copy(), name)[0, 0] = 0
    assert board.position == Position([[-1, 2, -1], [-1, -1, -1]], 2, board.flags)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_position_is_read_only_too(copied):
    position = Board.from_text("* 2 .\nF . .").position
    twin = copied(position)
    assert twin == position
    assert not (twin.numbers.flags.writeable or twin.flags.flags.writeable)


@pytest.mark.slow
def test_the_largest_board_floods_in_500_megabytes_without_matplotlib():
    code = """if True:
        import re, sys
        from mplgames.minesweeper import Board, agents, probabilities
        board = Board(rows=4000, cols=4000, mines=10, seed=1)
        board.reveal(2000, 2000)
        assert board.status == "won" and "matplotlib" not in sys.modules
        print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
    """
    if sys.platform != "linux":
        pytest.skip("peak memory is read from /proc")
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 500_000
