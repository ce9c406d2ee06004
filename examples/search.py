"""Breadth-first search and A* spread over a maze, and then walk the plans that they found."""

from collections import deque
from contextlib import suppress
from heapq import heappop, heappush

import matplotlib.pyplot as plt
import numpy as np

from mplgames.toolkit import Game, Look, Message, Readout, Rules, circle, move, text

STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
ROWS, COLS, START, GOAL = 17, 21, (8, 6), (4, 20)
FLOOR, WALL, EXPLORED, EXIT, WALKER = range(5)


class Maze(Rules):
    shape = (ROWS, COLS)
    actions = tuple(("walk", way) for way in STEPS)

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.place, self.walls = START, np.zeros(self.shape, bool)
        rng = self.stable_rng()
        for pillar in np.argwhere((np.indices(self.shape) % 2).all(axis=0)):
            side = STEPS[rng.choice(["up", "right", "down"])]  # never left, so nothing is shut in
            self.walls[tuple(pillar)] = self.walls[tuple(pillar + side)] = True

    @property
    def status(self):
        return "won" if self.place == GOAL else "playing"

    @move
    def walk(self, way):
        row, col = self.place[0] + STEPS[way][0], self.place[1] + STEPS[way][1]
        if self.over or not (0 <= row < ROWS and 0 <= col < COLS) or self.walls[row, col]:
            return False
        self.place = (row, col)


def successors(board, plan, seen):
    """Yield (board, plan) for each board that is one move further on and not yet in `seen`."""
    for action in board.legal_moves:
        after = board.copy()
        if after.play(action) and after.key() not in seen:
            yield after, [*plan, action]


def breadth_first(start):
    """Yield (board, shortest plan) for every reachable board, the nearest first."""
    queue, seen = deque([(start.copy(), [])]), {start.key()}
    while queue:
        board, plan = queue.popleft()
        yield board, plan
        for after, next_plan in successors(board, plan, seen):
            seen.add(after.key())
            queue.append((after, next_plan))


def a_star(start):
    """Yield (board, shortest plan), in order of the plan's length plus the estimated steps left."""
    heap, seen = [(0, 0, [], start.copy())], set()
    while heap:
        _, _, plan, board = heappop(heap)
        if board.key() not in seen:
            seen.add(board.key())
            yield board, plan
            for after, next_plan in successors(board, plan, seen):
                estimate = np.abs(np.subtract(GOAL, after.place)).sum()  # Manhattan distance
                heappush(heap, (len(next_plan) + estimate, estimate, next_plan, after))


class BreadthFirstGame(Game):
    rules = Maze
    title = "Breadth-first"
    goal = "Watch the search spread until it finds the star. Period takes one step at a time."
    tick_seconds = 0.05
    timed = keeps_records = False
    search = staticmethod(breadth_first)

    def changed(self, stepped):
        if not stepped:  # a new maze, or an undo: search again from here
            self.boards, self.plan = self.search(self.shown), []
            self.explored = np.zeros(Maze.shape, bool)

    def tick(self):
        if self.plan:
            self.play(*self.plan.pop(0))
        else:
            board, plan = next(self.boards)
            self.explored[board.place] = True
            self.plan = plan if board.over else []

    def codes(self, board, view):
        codes = np.select([board.walls, self.explored], [WALL, EXPLORED], FLOOR)
        codes[GOAL], codes[board.place] = EXIT, WALKER
        return codes[view]

    def look(self, code):
        colors = {FLOOR: self.theme.opened, WALL: self.theme.muted, EXIT: self.theme.good}
        glyphs = {EXIT: (text("★", "white", 0.9),), WALKER: (circle(0, 0, 0.36, "crimson"),)}
        return Look(colors.get(code, "skyblue"), glyphs.get(code, ()))

    def readouts(self):
        return Readout("EXPLORED", str(self.explored.sum())), *super().readouts()

    def message(self):
        return Message("This is a shortest way." if self.shown.turn else "Searching…")


class AStarGame(BreadthFirstGame):
    title = "A*"
    search = staticmethod(a_star)


if __name__ == "__main__":
    fig, (left, right) = plt.subplots(1, 2, figsize=(11, 6), layout="constrained")
    games = BreadthFirstGame(ax=left, seed=1), AStarGame(ax=right, seed=1)
    with suppress(KeyboardInterrupt):
        plt.show()
