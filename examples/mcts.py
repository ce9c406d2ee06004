"""Monte Carlo tree search. One search is your opponent at Connect Four, and plays 2048 beside you.

It knows nothing of either game. It asks a board for its `legal_moves`, and tries them on copies.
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
    """A sequence of moves from the root, and how it has turned out for whoever made the last."""

    def __init__(self):
        self.visits, self.total = 0, 0.0
        self.children = defaultdict(Node)

    def promise(self, parent_visits, spread):
        """Return the mean result, plus a bonus for a move that has seldom been tried (UCB1)."""
        if not self.visits:
            return math.inf
        return self.total / self.visits + spread * math.sqrt(math.log(parent_visits) / self.visits)


def worth(board):
    """Return what a board is worth to player 0: its score if it has one, or else its result."""
    return {"won": 1, "lost": -1}.get(board.status, 0) if board.score is None else board.score


def play_out(board, rng, depth):
    """Make random moves until the game ends, or `depth` have been made."""
    for _ in range(depth):
        if not (legal := board.legal_moves):
            break
        board.play(legal[rng.integers(len(legal))])


def search(board, *, rng=None, simulations=500, depth=40):
    """Return the best action on any board that has `actions`."""
    rng, root = np.random.default_rng(rng), Node()
    lowest, highest = math.inf, -math.inf
    for _ in range(simulations):
        # Each simulation has luck of its own, so the search cannot see which tile will come.
        future = board.copy(seed=rng.integers(2**32))

        # Go down the tree by the most promising moves, as far as one that is new.
        node, path = root, [(root, 0)]
        while (node is root or node.visits) and (legal := future.legal_moves):
            spread = (highest - lowest) / 2 or 1  # so that any scale of points will do
            promises = [node.children[each].promise(node.visits, spread) for each in legal]
            action = legal[np.argmax(promises)]
            node = node.children[action]
            path.append((node, -1 if future.to_move == 1 else 1))
            future.play(action)

        # See how it might end, and tell every node on the way.
        play_out(future, rng, depth)
        result = worth(future)
        lowest, highest = min(lowest, result), max(highest, result)
        for node, sign in path:
            node.visits += 1
            node.total += sign * result
    return max(board.legal_moves, key=lambda action: root.children[action].visits)


def search_2048(tiles, *, rng=None, simulations=200):
    """An agent in 2048 is shown only the tiles, so make a board of them to search."""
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
