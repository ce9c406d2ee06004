"""Monte Carlo tree search. One search is your opponent at Connect Four, and plays 2048 beside you.

The search has no code for either game. It takes a board's `legal_moves` and tries them on copies.
"""

import math
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from mplgames import Game2048, game2048


class Node:
    """A sequence of moves from the root, with its results for the player who made the last move."""

    def __init__(self):
        self.visits = 0
        self.total = 0.0
        self.children = defaultdict(Node)

    def ucb1(self, parent_visits, spread):
        """Return the mean result, plus a bonus for a move that has seldom been tried (UCB1)."""
        if not self.visits:
            return math.inf
        return self.total / self.visits + spread * math.sqrt(math.log(parent_visits) / self.visits)


def board_value(board):
    """Return a board's value for player 0: its score if it has one, or else its result."""
    if board.score is not None:
        return board.score
    return {"won": 1, "lost": -1}.get(board.status, 0)


def play_out(board, rng, depth):
    """Make random moves until the game ends, or `depth` have been made."""
    for _ in range(depth):
        legal = board.legal_moves
        if not legal:
            break
        board.play(legal[rng.integers(len(legal))])


def search(board, *, rng=None, simulations=500, depth=40):
    """Return the best action on any board that has `actions`."""
    rng = np.random.default_rng(rng)
    root = Node()
    lowest, highest = math.inf, -math.inf  # the range of the results so far
    for _ in range(simulations):
        # Reseed each copy, so that the search cannot see which tile will really come next.
        future = board.copy(seed=rng.integers(2**32))

        # Selection and expansion: follow the best UCB1 scores down to an unvisited node.
        node = root
        path = [(root, 0)]  # each node, with 1 if player 0 moved there and -1 for player 1
        while node is root or node.visits:
            legal = future.legal_moves
            if not legal:
                break
            spread = (highest - lowest) / 2 or 1  # scales the bonus to the game's points
            scores = [node.children[action].ucb1(node.visits, spread) for action in legal]
            action = legal[np.argmax(scores)]
            node = node.children[action]
            path.append((node, -1 if future.to_move == 1 else 1))
            future.play(action)

        # Simulation and backpropagation: play on at random, and add the result along the path.
        play_out(future, rng, depth)
        result = board_value(future)
        lowest, highest = min(lowest, result), max(highest, result)
        for node, sign in path:
            node.visits += 1
            node.total += sign * result
    return max(board.legal_moves, key=lambda action: root.children[action].visits)


def search_2048(tiles, *, rng=None, simulations=200):
    """Return the best move in 2048. An agent is given only the tiles, so build a board first."""
    return search(game2048.Board.from_tiles(tiles), rng=rng, simulations=simulations)


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent))  # from wherever this file is run
    from connect_four import ConnectFourGame

    fig, (left, right) = plt.subplots(1, 2, figsize=(11, 6), layout="constrained")
    four = ConnectFourGame(ax=left, opponent=search)
    tiles = Game2048(ax=right)
    tiles.autoplay(search_2048)
    with suppress(KeyboardInterrupt):
        plt.show()
