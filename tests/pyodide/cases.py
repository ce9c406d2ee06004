"""Uses of the package that need no figure. Each returns plain data to compare across platforms."""

import json
import random
import tempfile
import traceback
from pathlib import Path

import numpy as np

from mplgames import compare, evaluate, game2048, minesweeper
from mplgames.core import agents as any_game_agents
from mplgames.core.history import History
from mplgames.core.storage.saves import read_save, write_save
from mplgames.lab import exercises
from mplgames.toolkit.rules import Rules, move

LARGE_SEED = 2**53 - 5
QUIET = {"progress": False}


class DicePiles(Rules):
    """A game of a user's own, with dice, arrays of numpy's default int and scores past 32 bits."""

    shape = (1, 4)
    actions = (("add", 0), ("add", 1), ("add", 2), ("add", 3))

    def __init__(self, seed=None):
        super().__init__(seed)
        self.piles = np.zeros(4, int)
        self.score = 0

    @property
    def status(self):
        return "won" if self.piles.max() >= 12 else "playing"

    @move
    def add(self, pile):
        self.piles[pile] += random.randint(1, 6)
        self.score += self.stable_rng().integers(10**10)


def summary(results):
    games = [(game.seed, game.score, game.moves, game.forfeit) for game in results]
    return games, results.scores.tolist(), results.mean_score, str(results).count("\n")


def played(board, agent, moves):
    history = History(board)
    history.listen(lambda *events: None)
    player = any_game_agents.Player(agent, board.seed)
    while not board.over and history.cursor < moves:
        list(any_game_agents.play_answer(board, player.ask(player.look(board))))
    return history


def minesweeper_boards():
    boards = [
        minesweeper.Board("expert", seed=LARGE_SEED),
        minesweeper.Board("intermediate", seed=1, grid="hex", wrap=True),
        minesweeper.Board("intermediate", seed=2, no_guess=True),
        minesweeper.Board(rows=300, cols=300, mines=15_000, seed=3),
    ]
    for board in boards:
        board.reveal(5, 5)
    return [(np.flatnonzero(b.mines).tolist(), int(b.clicked.sum()), b.bbbv) for b in boards]


def odds_and_hints():
    found = []
    for seed in range(4):
        board = played(minesweeper.Board("expert", seed=seed), minesweeper.agents.safest, 60).board
        if not board.over:
            odds = np.nan_to_num(minesweeper.probabilities(board.position))
            found.append((odds.ravel().tolist(), str(minesweeper.hint(board.position))))
    assert found
    return found


def puzzles():
    return [str(each.position) for each in minesweeper.puzzles(2, difficulty=3, seed=1)]


def evaluate_minesweeper():
    board = minesweeper.Board("intermediate")
    return summary(evaluate(minesweeper.agents.best, board, games=6, seed=LARGE_SEED, **QUIET))


def evaluate_2048():
    results = evaluate(game2048.agents.greedy, game2048.Board(), games=5, **QUIET)
    return summary(results), results.reach_rate(128), results.history(3).board.tiles.tolist()


def evaluate_own_rules():
    return summary(evaluate(any_game_agents.random, DicePiles(), games=5, **QUIET))


def compare_agents():
    agents = [game2048.agents.random, game2048.agents.greedy]
    return [summary(each) for each in compare(agents, game2048.Board(), games=3, **QUIET).values()]


def huge_tiles():
    board = game2048.Board.from_tiles([[2**40, 2**40, 2**31, 0]] + [[2, 4, 0, 0]] * 3, seed=1)
    values = game2048.agents.move_values(board.tiles)
    board.move("left")
    spawned = [(odds, tiles.tolist()) for odds, tiles in game2048.spawns(board.tiles)]
    return board.tiles.tolist(), board.score, values, spawned


def search_2048():
    by_network = played(game2048.Board(seed=1), game2048.agents.best, 20).board
    by_heuristic = played(game2048.Board(size=3, seed=1), game2048.agents.best, 20).board
    return by_network.tiles.tolist(), by_heuristic.tiles.tolist()


def batch():
    games = game2048.Batch(64, seed=LARGE_SEED)
    for _ in range(200):
        games.step(games.random_actions())
    return games.tiles.tolist(), games.final_scores.tolist()


def training():
    network = game2048.train(2048, seed=1, **QUIET)
    return np.flatnonzero(network.weights).tolist(), float(network.weights.sum(dtype=float))


def saves():
    games = [
        played(minesweeper.Board("expert", seed=LARGE_SEED), minesweeper.agents.simple, 30),
        played(game2048.Board(seed=LARGE_SEED), game2048.agents.greedy, 30),
        played(DicePiles(seed=LARGE_SEED), any_game_agents.random, 3),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for history in games:
            write_save(history, Path(folder, "save.json"))
            assert read_save(Path(folder, "save.json")).board.key() == history.board.key()
    return [history.board.get_state() for history in games]


def exercise_checks():
    right = exercises.check_merge(game2048.merge_line)
    wrong = exercises.check_neighbour_counts(lambda mines: mines.astype(int))
    return str(right), str(wrong)


CASES = [
    minesweeper_boards,
    odds_and_hints,
    puzzles,
    evaluate_minesweeper,
    evaluate_2048,
    evaluate_own_rules,
    compare_agents,
    huge_tiles,
    search_2048,
    batch,
    training,
    saves,
    exercise_checks,
]


def run_all():
    """Return JSON with each case's result, or its traceback."""
    results = {}
    for case in CASES:
        try:
            results[case.__name__] = {"result": case()}
        except Exception:
            results[case.__name__] = {"error": traceback.format_exc()}
    return json.dumps(results)
