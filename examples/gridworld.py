"""A slippery gridworld, solved by value iteration and by Q-learning. Walk, or press G to watch."""

from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np

from mplgames.envs import BoardEnv
from mplgames.toolkit import AGENT, COMMON, Game, Look, Rules, circle, move, steering, text

STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
WAYS = list(STEPS)
WALL, EXITS, STEP_COST = (1, 1), {(0, 3): 1, (1, 3): -1}, 0.04


class GridWorld(Rules):
    """Reach +1 and avoid -1. Each step costs 0.04, and may slip to either side."""

    shape = (3, 4)
    actions = tuple(("walk", way) for way in WAYS)

    def __init__(self, slip=0.2, *, seed=None):
        super().__init__(seed, slip=slip)
        self.slip, self.place, self.score = slip, (2, 0), 0.0

    @property
    def status(self):
        return {1: "won", -1: "lost"}.get(EXITS.get(self.place), "playing")

    @property
    def legal_moves(self):  # optional, and quicker than trying each action on a copy
        return [] if self.over else list(self.actions)

    def outcomes(self, place, way):
        """Yield each possible result of a step, as (probability, end cell, reward)."""
        for veer, probability in ((0, 1 - self.slip), (-1, self.slip / 2), (1, self.slip / 2)):
            down, across = STEPS[WAYS[(WAYS.index(way) + veer) % 4]]
            row, col = end = place[0] + down, place[1] + across
            if end == WALL or not (0 <= row < self.shape[0] and 0 <= col < self.shape[1]):
                end = place
            yield probability, end, EXITS.get(end, 0) - STEP_COST

    @move
    def walk(self, way):
        if self.over:
            return False
        probabilities, ends, rewards = zip(*self.outcomes(self.place, way), strict=True)
        i = np.searchsorted(np.cumsum(probabilities[:-1]), self.stable_rng().random(), "right")
        self.place, self.score = ends[i], round(self.score + rewards[i], 2)


def value_iteration(board, sweeps=60):
    """Return Q[row, col, action], the expected future reward, computed from the rules."""
    q = np.zeros((*board.shape, len(WAYS)))
    for _ in range(sweeps):
        values = q.max(axis=2)
        for place in set(np.ndindex(board.shape)) - {WALL, *EXITS}:
            for action, way in enumerate(WAYS):
                outcomes = board.outcomes(place, way)
                q[place][action] = sum(p * (reward + values[end]) for p, end, reward in outcomes)
    return q


def q_learning(board, episodes=1500, epsilon=0.5, seed=0):
    """Return the same table, learned by trial and error with no knowledge of the rules."""
    env, rng = BoardEnv(board, observe=lambda state: state.place), np.random.default_rng(seed)
    q, visits = np.zeros((2, *board.shape, len(WAYS)))
    for episode in range(episodes):
        place, over = tuple(env.reset(seed=seed + episode)[0]), False
        while not over:
            action = rng.integers(len(WAYS)) if rng.random() < epsilon else q[place].argmax()
            state, reward, over, _, _ = env.step(action)
            visits[place][action] += 1
            td_error = reward + q[tuple(state)].max() - q[place][action]
            q[place][action] += td_error / visits[place][action] ** 0.7
            place = tuple(state)
    return q


class GridWorldGame(Game):
    rules = GridWorld
    title = "Gridworld"
    goal = GridWorld.__doc__
    swipes = needs_keys = True
    bindings = (*steering("Walk"), *AGENT, *COMMON)

    def codes(self, board, view):
        codes = np.zeros(board.shape, int)
        for place, code in (EXITS | {WALL: 2, board.place: 3}).items():
            codes[place] = code
        return codes[view]

    def look(self, code):
        theme = self.theme
        if abs(code) == 1:
            color = theme.good if code > 0 else theme.danger
            return Look(color, (text(f"{code:+}", "white", 0.4),))
        walker = (circle(0, 0, 0.24, "white"), circle(0, 0, 0.2, theme.accent))
        return Look(theme.muted if code == 2 else theme.opened, walker if code == 3 else ())

    def steer(self, direction):
        self.play("walk", direction)

    @classmethod
    def agents(cls):
        def best_walk(board):  # an agent may return the index of an action
            return value_iteration(board)[board.place].argmax()

        return {"best": best_walk}


if __name__ == "__main__":
    fig, axes = plt.subplots(1, 2, figsize=(10, 5), layout="constrained")
    solvers = {"Value iteration": value_iteration, "Q-learning": q_learning}
    for ax, (name, solve) in zip(axes, solvers.items(), strict=True):
        game, values = GridWorldGame(ax=ax), solve(GridWorld()).max(axis=2)
        game.annotate(np.where(values == 0, np.nan, values), "YlGnBu", 0.3, 1, ".2f")
        ax.set_title(name)
    with suppress(KeyboardInterrupt):
        plt.show()
