"""Snake: a game in real time. Each tick makes a move, so it can be undone, saved and replayed."""

from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np

from mplgames.toolkit import (
    COMMON,
    Binding,
    Game,
    Look,
    Message,
    Readout,
    Rules,
    circle,
    lines,
    mix,
    move,
    steering,
)

STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
EMPTY, APPLE, BODY, HEAD = range(4)  # the head's code is HEAD plus its direction's index


class Snake(Rules):
    actions = (*(("turn_to", heading) for heading in STEPS), ("crawl",))  # agents have no ticks

    def __init__(self, size=15, *, seed=None):
        super().__init__(seed, size=size)
        self.shape = (size, size)
        self.status, self.score = "ready", 0
        self.body = [(size // 2, col) for col in (3, 2, 1)]  # the head first
        self.headings = ["right"]  # the current heading, then any queued turns
        self.place_apple()

    def place_apple(self):
        free = [cell for cell in np.ndindex(self.shape) if cell not in self.body]
        if free:
            self.apple = self.stable_rng().choice(free)
        else:
            self.status = "won"

    @move
    def turn_to(self, heading):
        # Turns queue up, so that two quick keys make a U-turn and not a crash.
        is_sideways = np.dot(STEPS[heading], STEPS[self.headings[-1]]) == 0
        if is_sideways and len(self.headings) < 3 and not self.over:
            self.headings.append(heading)
        elif self.status != "ready":
            return False
        self.status = "playing"

    @move
    def crawl(self):
        if self.status != "playing":
            return False
        self.headings = self.headings[1:] or self.headings
        head = tuple(np.add(self.body[0], STEPS[self.headings[0]]).tolist())
        if head in self.body[:-1] or not 0 <= min(head) <= max(head) < self.shape[0]:
            self.status = "lost"
        elif head == self.apple:
            self.body = [head, *self.body]
            self.score += 1
            self.place_apple()
        else:
            self.body = [head, *self.body[:-1]]


class SnakeGame(Game):
    rules = Snake
    title = "Snake"
    goal = "Steer the snake to the apples. It grows with each, and must not hit a wall or itself."
    tick_seconds = 0.15
    swipes = needs_keys = True
    bindings = (*steering("Turn"), Binding(".", "One step", "step_once"), *COMMON)

    def tick(self):
        self.play("crawl")

    def steer(self, direction):
        self.play("turn_to", direction)

    def codes(self, board, view):
        codes = np.full(board.shape, EMPTY)
        codes[board.apple] = APPLE
        codes[tuple(np.transpose(board.body))] = BODY
        codes[board.body[0]] = HEAD + list(STEPS).index(board.headings[0])
        return codes[view]

    def look(self, code):
        theme = self.theme
        if code == EMPTY:
            return Look(theme.opened)
        if code == APPLE:
            stalk = lines([[(0, -0.2), (0.12, -0.38)]], theme.good, 0.1)
            return Look(theme.opened, (circle(0, 0.05, 0.32, theme.flag), stalk))
        if code == BODY:
            return Look(mix(theme.good, theme.opened, 0.3), raised=True)
        down, across = list(STEPS.values())[code - HEAD]
        eyes = [(0.16 * across + side * down, 0.16 * down + side * across) for side in (-0.2, 0.2)]
        return Look(theme.good, tuple(circle(*eye, 0.1, theme.opened) for eye in eyes), raised=True)

    def describe(self, row, col):
        return ("empty", "apple", "body", "head")[min(self.codes(self.shown, (row, col)), HEAD)]

    def readouts(self):
        best = self.recorder.best_score or 0
        return Readout("APPLES", str(self.shown.score)), Readout("BEST", str(best))

    def message(self):
        is_ready = self.shown.status == "ready"
        return Message("Press an arrow, or swipe, to start.") if is_ready else super().message()


if __name__ == "__main__":
    game = SnakeGame()
    with suppress(KeyboardInterrupt):
        plt.show()
