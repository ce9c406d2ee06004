"""Steps a second of the Gymnasium environments, beside gymnasium-2048, all as `make` wraps them."""

import argparse
from statistics import median
from time import process_time

import gymnasium
import gymnasium_2048  # noqa: F401
import numpy as np

import mplgames.envs  # noqa: F401

PEER = "gymnasium_2048/TwentyFortyEight-v0"


def single_rate(name, steps, seed):
    env = gymnasium.make(name)
    env.reset(seed=seed)
    actions = np.random.default_rng(seed).integers(env.action_space.n, size=steps)
    start = process_time()
    for action in actions:
        if env.step(action)[2]:
            env.reset()
    return steps / (process_time() - start)


def vector_rate(games, steps, seed):
    envs = gymnasium.make_vec("mplgames/2048-v0", games)
    envs.reset(seed=seed)
    actions = np.random.default_rng(seed).integers(4, size=(steps, games))
    start = process_time()
    for row in actions:
        envs.step(row)
    return actions.size / (process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    rates = {PEER: [], "mplgames/2048-v0": [], "mplgames/Minesweeper-v0": []}
    vector = []
    for seed in range(args.rounds):
        for name, found in rates.items():
            found.append(single_rate(name, args.steps, seed))
        vector.append(vector_rate(4096, 300, seed))
    rates["mplgames/2048-v0, 4,096 at once"] = vector
    for name, found in rates.items():
        ratio = f"{median(found) / median(rates[PEER]):>9.1f}x" if "2048" in name else ""
        print(f"{name:<36}{median(found):>12,.0f}{ratio}")


if __name__ == "__main__":
    main()
