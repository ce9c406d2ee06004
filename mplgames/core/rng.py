"""Randomness that a seed reproduces for good.

numpy may change how `Generator` methods use their bits, but promises to keep a bit generator's
raw stream stable. So everything that decides a game is drawn from the raw stream.
"""

import inspect
import secrets
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Streams of one seed are independent. Games number theirs from 0.
_NEXT_GAME, _AGENT = 1000, 1001
_BLOCK = 256


def fresh_seed() -> int:
    """Return a seed that nobody knows, small enough for any JSON reader to keep exact."""
    return secrets.randbits(53)


def bits(seed: int, stream: int = 0) -> np.random.PCG64:
    """Return the bit generator for one of a seed's independent streams."""
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(stream,)))


def raw(seed: int, count: int, stream: int = 0) -> NDArray[np.uint64]:
    """Return the first `count` 64-bit numbers of a stream."""
    return bits(seed, stream).random_raw(count)


def nth(seed: int, index: int) -> int:
    """Return ``raw(seed, index + 1)[index]`` without drawing all that comes before it."""
    return _block(seed, index // _BLOCK)[index % _BLOCK]


@lru_cache(maxsize=64)
def _block(seed: int, number: int) -> list[int]:
    block: list[int] = bits(seed).advance(number * _BLOCK).random_raw(_BLOCK).tolist()
    return block


def next_seed(seed: int) -> int:
    """Return the seed of the game that follows a seeded one."""
    return int(raw(seed, 1, _NEXT_GAME)[0]) >> 11


def with_rng(agent: Callable[..., Any], seed: int) -> Callable[[Any], Any]:
    """Give an agent that declares an ``rng`` keyword its generator for the game of this seed."""
    if "rng" not in inspect.signature(agent).parameters:
        return agent
    # Seeded by drawn numbers, so that the generator does not carry the board's seed.
    return partial(agent, rng=np.random.default_rng(raw(seed, 2, _AGENT)))
