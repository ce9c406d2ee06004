"""Steps a second of random legal 2048: Board and Batch beside OpenSpiel and, if installed, pgx.

Every contender lists its legal moves, picks one, makes it, spawns, and restarts finished games.
"Board.move alone" makes moves that were chosen beforehand.
"""

import argparse
import importlib.util
import random
from statistics import median
from time import process_time

import pyspiel

from mplgames.game2048 import Batch, Board

GAMES = 150  # for one timing of a single board


def usual_spawn(state, rng):
    """Draw from the outcomes that OpenSpiel lists, as its documentation does."""
    actions, odds = zip(*state.chance_outcomes(), strict=True)
    return rng.choices(actions, odds)[0]


def quick_spawn(state, rng):
    """Do the drawing for it: its actions come in pairs, a 2 and then a 4, for each cell."""
    return rng.choice(state.legal_actions()) & ~1 | (rng.random() < 0.1)


def play_spiel(game, spawn, rng):
    """Play one game, and return how many moves it took."""
    state, moves = game.new_initial_state(), 0
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(spawn(state, rng))
        else:
            state.apply_action(rng.choice(state.legal_actions()))
            moves += 1
    return moves


def play_board(board, rng):
    """Play one game, and return its moves."""
    moves = []
    while legal := board.legal_moves:
        moves.append(rng.choice(legal))
        board.move(moves[-1])
    return moves


# Each contender sets itself up, and returns a function that plays a while and counts its steps.


def spiel_random(spawn):
    game, rng = pyspiel.load_game("2048"), random.Random(0)
    return lambda: sum(play_spiel(game, spawn, rng) for _ in range(GAMES))


def board_random():
    rng = random.Random(0)
    return lambda: sum(len(play_board(Board(), rng)) for _ in range(GAMES))


def board_moves_alone():
    rng = random.Random(0)
    scripts = [play_board(Board(seed=seed), rng) for seed in range(GAMES)]

    def run():
        for seed, script in enumerate(scripts):
            board = Board(seed=seed)
            for direction in script:
                board.move(direction)
        return sum(map(len, scripts))

    return run


def batch_random(boards, steps=300):
    batch = Batch(boards, seed=0)

    def run():
        for _ in range(steps):
            batch.step(batch.random_actions())
        return steps * boards

    return run


def pgx_random(boards, steps=60):
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("2048")
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state, key):
        key, for_actions, for_spawns = jax.random.split(key, 3)
        actions = jax.random.categorical(for_actions, jax.numpy.log(state.legal_action_mask))
        return step(state, actions, jax.random.split(for_spawns, boards)), key

    key = jax.random.PRNGKey(0)
    carried = jax.vmap(env.init)(jax.random.split(key, boards)), key

    def run():
        nonlocal carried
        for _ in range(steps):
            carried = advance(*carried)
        jax.block_until_ready(carried)
        return steps * boards

    return run


def rates(contenders, rounds):
    """Return each contender's median steps per CPU second, taking turns after a warm-up."""
    found = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, run in contenders.items():
            start = process_time()
            steps = run()
            found[name].append(steps / (process_time() - start))
    return {name: median(each[1:]) for name, each in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=4096)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    contenders = {
        "OpenSpiel": spiel_random(usual_spawn),
        "OpenSpiel, quick spawns": spiel_random(quick_spawn),
        "Board": board_random(),
        "Board.move alone": board_moves_alone(),
        "Batch": batch_random(args.boards),
    }
    if importlib.util.find_spec("pgx"):
        contenders["pgx"] = pgx_random(args.boards)
    else:
        print("pgx is not installed, so it is left out")
    found = rates(contenders, args.rounds)
    for name, rate in found.items():
        print(f"{name:<24}{rate:>12,.0f}{rate / found['OpenSpiel']:>8.2f}x OpenSpiel")
    if "pgx" in found:
        print(f"Batch is {found['Batch'] / found['pgx']:.1f}x pgx")


if __name__ == "__main__":
    main()
