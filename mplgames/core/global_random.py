"""Lending `random` and `numpy.random` to a user's rules, and putting them back afterwards."""

# ruff: noqa: NPY002

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from .rng import GLOBAL_STREAM, raw

#: The threads on which an agent is choosing its answer now, and so may draw random numbers.
AGENT_THREADS: set[int] = set()

_LOCK = threading.RLock()
#: Bit generators that `seeded` is not using. Making one takes far longer than seeding it.
_SPARE_BITS: list[np.random.MT19937] = []


class GeneratorState(NamedTuple):
    """A state of the two global generators.

    numpy's state takes longer to copy than a quick move, so its bit generator stands for it.
    """

    python: Any
    bits: Any

    @classmethod
    def from_seed(cls, seed: int) -> Self:
        """Return the start of a new stream."""
        return cls(random.Random(seed).getstate(), np.random.MT19937(seed))

    @classmethod
    def current(cls) -> Self:
        """Return the state in use."""
        return cls(random.getstate(), get_bit_generator())

    def install(self) -> None:
        """Put this state in use. numpy makes normal numbers in pairs, and drops any spare one."""
        random.setstate(self.python)
        set_bit_generator(self.bits)


class OwnGenerators:
    """A context in which the global generators give a stream that goes on at each entry."""

    def __init__(self, seed: int) -> None:
        self._waiting = GeneratorState.from_seed(seed)

    def _swap(self, *error: object) -> None:
        incoming = self._waiting
        self._waiting = GeneratorState.current()
        incoming.install()

    __enter__ = __exit__ = _swap


@contextmanager
def generators_put_back() -> Iterator[None]:
    """Put the global generators back exactly as they were found, on leaving the context.

    Install another bit generator before drawing from numpy's.
    """
    found = GeneratorState.current()
    numpy_state: Any = np.random.get_state(legacy=False)
    try:
        yield
    finally:
        found.install()
        if numpy_state["has_gauss"]:  # only then is it worth the time
            np.random.set_state(numpy_state)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators with 32 bits inside the context, for one thread at a time."""
    with _LOCK, generators_put_back():
        bits = _SPARE_BITS.pop() if _SPARE_BITS else np.random.MT19937(0)
        try:
            set_bit_generator(bits)
            np.random.seed(seed)
            random.seed(seed)
            yield
        finally:
            _SPARE_BITS.append(bits)


def next_numbers() -> tuple[float, float]:
    """Draw one number from each of the two global generators."""
    return random.random(), np.random.random()


def move_seed(seed: int, step: int) -> int:
    """Return the seed of the global generators for one step of the game that has this `seed`.

    Step 0 builds the board, step n is its nth move, and step -n lists the legal moves before that.
    """
    return (_first_seed(seed) + step) % 2**32


@lru_cache(maxsize=64)
def _first_seed(seed: int) -> int:
    return int(raw(seed, 2, GLOBAL_STREAM)[1])
