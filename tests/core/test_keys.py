"""`Rules.key`, and the fingerprint that saves keep of it."""

import os
import random
import subprocess
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cached_property
from itertools import combinations, cycle
from pathlib import Path

import numpy as np
import pytest

from mplgames import game2048, minesweeper
from mplgames.core.fingerprints import fingerprint
from mplgames.toolkit import Rules, move


@dataclass
class Player:
    name: str
    gold: float = 0


@dataclass(slots=True)
class Slotted:
    gold: int


class Room:
    def __init__(self, name):
        self.name, self.doors = name, []


class Suit(Enum):
    HEARTS, SPADES = 1, 2


class Keeper(Rules):
    count = 0

    def __init__(self, *, seed=None):
        super().__init__(seed)

    @cached_property
    def table(self):
        return [random.random()]

    @move
    def add(self, number):
        self.count += number


def holding(value, seed=None):
    board = Keeper(seed=seed)
    board.value = value
    return board


def rooms(*names):
    made = [Room(name) for name in names]
    for room in made:
        room.doors = [other for other in made if other is not room]
    return made


def advanced(iterator, steps):
    for _ in range(steps):
        next(iterator)
    return iterator


def looked_up(mapping):
    _ = mapping["missing"]
    return mapping


#: The values in a group are the same state, and those in different groups are not.
GROUPS = [
    [1, 1.0, True, np.int32(1), np.float32(1)],
    [0.0, -0.0, 0],
    [-1],
    [-2],  # its hash is that of -1
    [float("nan"), np.float64("nan"), -float("nan")],
    ["1"],
    [None],
    [Fraction(1, 3)],
    [[1, 2], (1, 2), deque([1, 2]), [np.int64(1), 2]],
    [[2, 1]],
    [[[1], [2]]],
    [{"a", "b", (1, "c")}, frozenset({(1, "c"), "b", "a"})],
    [{("a", 1)}],
    [{"a": 1}, Counter(a=1, b=0), looked_up(defaultdict(int, a=1)), {"a": 1.0}],
    [{"a": [1], "b": 2}, {"b": 2, "a": [1]}, looked_up(defaultdict(lambda: ".", a=[1], b=2))],
    [OrderedDict(a=1, b=2)],
    [OrderedDict(b=2, a=1)],
    [np.array([[1, 2], [3, 4]], kind) for kind in ("i1", "<i4", ">i8", "u2")],
    [np.array([[1, 3], [2, 4]]), np.array([[1, 2], [3, 4]]).T],
    [np.array([1, 2, 3, 4])],
    [np.array([0.0, np.nan]), np.array([-0.0, -np.nan], "f4")],
    [np.array(["x", "o"]), np.array(["x", "o"], "U5"), np.array(["x", "o"], object)],
    [[Player("ann", 1)] * 2, [Player("ann", 1), Player("ann", 1.0)]],
    [[Player("ann", 1), Player("ann", 2)]],
    [Slotted(1), Slotted(1)],
    [Slotted(2)],
    [Suit.HEARTS],
    [Suit.SPADES],
    [{Room("hall"), Room("attic")}, {Room("attic"), Room("hall")}],
    [rooms(*"abcdefghijkl"), rooms(*"abcdefghijkl")],
    [rooms(*"abcdefghijkm")],
    [random.Random(1), random.Random(2), np.random.default_rng(3)],
    [iter([1, 2]), iter([1, 2])],
    [advanced(iter([1, 2]), 1)],
]
CYCLES = [
    [cycle("xo"), advanced(cycle("xo"), 2), advanced(cycle("xo"), 4)],
    [advanced(cycle("xo"), 1)],
]


def test_keys_and_fingerprints_are_equal_just_when_states_are():
    found = []
    can_copy_cycles = sys.version_info < (3, 14)
    for number, group in enumerate(GROUPS + CYCLES if can_copy_cycles else GROUPS):
        for value in group:
            for board in (holding(value), holding(value).copy(seed=1)):
                found.append((number, value, board.key(), fingerprint(board)))
    for first, second in combinations(found, 2):
        same = first[0] == second[0]
        assert (len({first[2], second[2]}) == 1) == same, (first, second)
        assert (first[3] == second[3]) == same, (first, second)


def test_the_seed_the_history_and_caches_are_no_part_of_a_key():
    plain, used = Keeper(seed=1), Keeper()
    used.observe(lambda *move: None)
    used.add(2)
    assert used.key() != plain.key()
    used.add(-2)
    used.path_cache, used._cached_status, used.memo = {1: used.table}, "won", [1]
    assert used.key() == plain.key()


def test_whose_turn_it_is_counts_even_if_it_follows_from_the_turn():
    class Duel(Keeper):
        to_move = property(lambda self: self.turn % 2)

    board, keys = Duel(), []
    for _ in range(3):
        keys.append(board.key())
        board.add(0)
    assert keys[0] == keys[2] != keys[1]


def test_a_key_does_not_change_with_its_board():
    board = holding([np.zeros(2), Player("ann")])
    key, twin = board.key(), board.copy()
    board.value[0][0] = board.value[1].gold = 5
    assert key == twin.key() != board.key()


def test_what_cannot_be_compared_is_named():
    with pytest.raises(ValueError, match="cannot compare the board's `value`"):
        holding(n for n in range(3)).key()


def test_the_built_in_boards_forget_how_they_got_there():
    first, second = (minesweeper.Board.from_text(". * . * .") for _ in range(2))
    first.play([(0, 0), (0, 2)])
    second.reveal(0, 2)
    assert first.key() != second.key()
    second.reveal(0, 0)
    assert first.key() == second.key()
    second.flag(0, 1)
    assert first.key() != second.key()

    board = game2048.Board.from_tiles([[2, 0], [0, 0]], seed=1)
    board.move("right")
    assert board.key() == game2048.Board.from_tiles(board.tiles).key()
    assert board.key() != game2048.Board.from_tiles(board.tiles, target=8).key()


@pytest.mark.parametrize("member", [None, (0, 1), lambda self, door: 0, move(lambda self: None)])
def test_a_game_may_have_a_key_of_another_kind(member):
    board = type("Dungeon", (Keeper,), {} if member is None else {"key": member})()
    board.key = (2, 3)
    before = fingerprint(board)
    board.key = None
    assert fingerprint(board) != before


def test_a_fingerprint_follows_a_key_of_ones_own():
    class Timed(Keeper):
        def key(self):
            return frozenset({Room(self.count)})

    first, second = Timed(), Timed()
    second.started_at = 12.5
    assert fingerprint(first) == fingerprint(second)
    second.add(1)
    assert fingerprint(first) != fingerprint(second)


def test_a_fingerprint_overlooks_the_last_digits_of_a_float():
    exact, added = ([x, x - 0.3, np.array([x, 0.3 - x])] for x in (0.3, 0.1 + 0.2))
    assert fingerprint(holding(exact)) == fingerprint(holding(added))
    assert fingerprint(holding(0.3)) != fingerprint(holding(0.300001))


@pytest.mark.parametrize("wrap", [float, np.atleast_1d])
def test_a_fingerprint_tells_two_readings_of_the_clock_apart(wrap):
    readings = 1_800_000_000.5 + np.arange(50) / 1000
    assert len({fingerprint(holding(wrap(reading))) for reading in readings}) == 50
    assert fingerprint(holding(wrap(3e11))) == fingerprint(holding(wrap((0.1 + 0.2) * 1e12)))


def known_fingerprints():
    mines, tiles = minesweeper.Board(seed=1), game2048.Board(seed=1)
    mines.reveal(3, 3)
    return " ".join(map(fingerprint, [holding(GROUPS), mines, tiles]))


#: Saves hold fingerprints, so these must never change.
KNOWN = "ffc033a8 f361ad64 68d4a8bc"


def test_fingerprints_are_those_of_earlier_releases():
    assert known_fingerprints() == KNOWN


@pytest.mark.slow
@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_fingerprints_are_the_same_in_another_process(hash_seed):
    code = "import test_keys; print(test_keys.known_fingerprints())"
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    env = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": path}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip() == KNOWN
    )
