"""Random numbers that a seed reproduces in every release.

numpy may change how `Generator` methods use their bits, but promises to keep a bit generator's
raw stream stable. So everything that decides a game is drawn from the raw stream.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from secrets import randbits
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A seed has many independent streams. Games number their own streams from 0.
_NEXT_GAME_STREAM = 1000
AGENT_STREAM = 1001
GLOBAL_STREAM = 1002
_RULES_STREAM = 1003
#: `nth_raw` generates and caches this many numbers at a time.
_BLOCK_SIZE = 256
#: Shifting 64 bits right by this leaves 53, which a float or any JSON reader holds exactly.
_SHIFT_TO_53_BITS = 11


def fresh_seed() -> int:
    """Return an unpredictable seed, small enough for any JSON reader to keep exact."""
    return randbits(53)


def bits(seed: int, stream: int = 0) -> np.random.PCG64:
    """Return the bit generator for one of a seed's independent streams."""
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(stream,)))


def raw(seed: int, count: int, stream: int = 0) -> NDArray[np.uint64]:
    """Return the first `count` 64-bit numbers of a stream."""
    return bits(seed, stream).random_raw(count)


def nth_raw(seed: int, index: int) -> int:
    """Return ``raw(seed, index + 1)[index]`` without generating all the numbers before it."""
    return _block(seed, index // _BLOCK_SIZE)[index % _BLOCK_SIZE]


@lru_cache(maxsize=64)
def _block(seed: int, number: int) -> list[int]:
    """Return one block of a seed's first stream, given the block's `number`. It is cached."""
    block: list[int] = bits(seed).advance(number * _BLOCK_SIZE).random_raw(_BLOCK_SIZE).tolist()
    return block


def next_seed(seed: int) -> int:
    """Return the seed of the next game, derived from this game's `seed`."""
    return int(raw(seed, 1, _NEXT_GAME_STREAM)[0]) >> _SHIFT_TO_53_BITS


def unrelated_seed(*numbers: int) -> int:
    """Return a seed that is a hash of some numbers, and so does not reveal them."""
    return int.from_bytes(sha256(repr(numbers).encode()).digest()[:8]) >> _SHIFT_TO_53_BITS


class StableRandom:
    """Random numbers that a seed reproduces in every release. `Rules.stable_rng` makes one.

    Examples
    --------
    >>> rng = StableRandom(seed=1)
    >>> rng.integers(1, 7), rng.choice("abc"), rng.permutation(range(4))
    (5, 'b', [2, 0, 3, 1])
    """

    def __init__(self, seed: int, stage: int = 0) -> None:
        self._bits = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(_RULES_STREAM, stage)))

    def random(self) -> float:
        """Return a number from 0 up to, but not including, 1."""
        return (int(self._bits.random_raw()) >> _SHIFT_TO_53_BITS) / 2**53

    def integers(self, low: int, high: int | None = None) -> int:
        """Return a whole number from `low` to below `high`, or from 0 to below `low`."""
        if high is None:
            high = low
            low = 0
        low, high = int(low), int(high)
        if high <= low:
            raise ValueError(f"there is no whole number from {low} to below {high}")
        return low + ((int(self._bits.random_raw()) * (high - low)) >> 64)

    def choice(self, items: Sequence[Any] | int) -> Any:
        """Return one of `items`. As in numpy, a number n stands for ``range(n)``."""
        items = range(items) if isinstance(items, int | np.integer) else items
        return items[self.integers(len(items))]

    def permutation(self, items: Iterable[Any] | int) -> list[Any]:
        """Return `items`, or ``range(n)`` for a number, as a list in a random order."""
        items = range(items) if isinstance(items, int | np.integer) else items
        return sorted(items, key=lambda _: self._bits.random_raw())
