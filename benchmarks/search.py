"""States a second in a breadth-first search through a user's own rules.

The search calls only `legal_moves`, `copy`, `play` and `key`. To compare with another version of
the package, put that first on PYTHONPATH. Each game also has a key written by hand, which versions
with no `Rules.key` can run too.
"""

import argparse
from collections import deque
from dataclasses import dataclass
from time import process_time

import numpy as np

from mplgames.toolkit import Rules, move

STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


class Walk(Rules):
    shape = (3, 3)
    actions = [("go", way) for way in STEPS]  # noqa: RUF012


class Sliding(Walk):
    """The 8-puzzle: an array and numbers."""

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.tiles = np.arange(9).reshape(3, 3)
        self.row = self.col = 0

    @move
    def go(self, way):
        row, col = self.row + STEPS[way][0], self.col + STEPS[way][1]
        if not (0 <= row < 3 and 0 <= col < 3):
            return False
        self.tiles[self.row, self.col] = self.tiles[row, col]
        self.tiles[row, col] = 0
        self.row, self.col = row, col

    def key_by_hand(self):
        return self.tiles.tobytes()


class Maze(Walk):
    """A walk among walls: a setting, an array and a pair of numbers."""

    def __init__(self, size=60, *, seed=None):
        super().__init__(seed, size=size)
        self.shape = (size, size)
        self.walls = np.pad(np.zeros((size - 2, size - 2), bool), 1, constant_values=True)
        self.walls[::2, ::2] = True
        self.place = (1, 1)

    @property
    def status(self):
        return "won" if self.place == (self.shape[0] - 3,) * 2 else "playing"

    @move
    def go(self, way):
        place = self.place[0] + STEPS[way][0], self.place[1] + STEPS[way][1]
        if self.over or self.walls[place]:
            return False
        self.place = place

    def key_by_hand(self):
        return self.place


@dataclass
class Robot:
    row: int
    col: int


class Robots(Walk):
    """Two robots that move together: objects in a list."""

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.robots = [Robot(0, 0), Robot(5, 9)]

    @move
    def go(self, way):
        for robot in self.robots:
            robot.row = min(max(robot.row + STEPS[way][0], 0), 15)
            robot.col = min(max(robot.col + STEPS[way][1], 0), 15)

    def key_by_hand(self):
        return tuple((robot.row, robot.col) for robot in self.robots)


def search(start, key, states=2000):
    """Expand so many states, and return how many that was a second."""
    queue, seen = deque([start]), {key(start)}
    began = process_time()
    for _ in range(states):
        board = queue.popleft()
        for action in board.legal_moves:
            child = board.copy()
            child.play(action)
            child_key = key(child)
            if child_key not in seen:
                seen.add(child_key)
                queue.append(child)
    return states / (process_time() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    for rules in (Sliding, Maze, Robots):
        for name in ("key", "key_by_hand"):
            if hasattr(rules, name):
                best = max(search(rules(), getattr(rules, name)) for _ in range(rounds))
                print(f"{rules.__name__:<9}{name:<13}{best:>8,.0f} states a second")


if __name__ == "__main__":
    main()
