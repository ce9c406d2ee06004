"""Seeding `random` and `numpy.random` for a user's rules, and restoring them afterwards."""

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
#: Bit generators that `seeded` is not using. Creating one takes far longer than seeding it.
_SPARE_BITS: list[np.random.MT19937] = []


class GeneratorState(NamedTuple):
    """The state of the two global generators, `random` and `numpy.random`.

    Copying numpy's state takes longer than a quick move, so its bit generator is kept instead.
    """

    python: Any
    bits: Any

    @classmethod
    def from_seed(cls, seed: int) -> Self:
        """Return the state of both generators just after seeding them with `seed`."""
        return cls(random.Random(seed).getstate(), np.random.MT19937(seed))

    @classmethod
    def current(cls) -> Self:
        """Return the present state of the global generators."""
        return cls(random.getstate(), get_bit_generator())

    def install(self) -> None:
        """Make this the state of the global generators.

        numpy makes normal numbers in pairs, and forgets a spare one here.
        """
        random.setstate(self.python)
        set_bit_generator(self.bits)


class OwnGenerators:
    """A reusable context that gives the global generators a private, seeded stream.

    Each entry continues the stream where the last exit left it.
    """

    def __init__(self, seed: int) -> None:
        self._inactive = GeneratorState.from_seed(seed)

    def _swap(self, *error: object) -> None:
        """Exchange the state of the global generators with the state that this object holds."""
        incoming = self._inactive
        self._inactive = GeneratorState.current()
        incoming.install()

    __enter__ = __exit__ = _swap


@contextmanager
def restoring_generators() -> Iterator[None]:
    """Restore the exact state of the global generators on leaving the context.

    Inside the context, install another bit generator before drawing from `numpy.random`.
    """
    original = GeneratorState.current()
    numpy_state: Any = np.random.get_state(legacy=False)
    try:
        yield
    finally:
        original.install()
        if numpy_state["has_gauss"]:  # `install` lost a spare normal number. This call is slow
            np.random.set_state(numpy_state)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators with a 32-bit `seed` inside the context, then restore them.

    Only one thread at a time can be inside the context.
    """
    with _LOCK, restoring_generators():
        bits = _SPARE_BITS.pop() if _SPARE_BITS else np.random.MT19937(0)
        try:
            set_bit_generator(bits)
            np.random.seed(seed)
            random.seed(seed)
            yield
        finally:
            _SPARE_BITS.append(bits)


def move_seed(seed: int, step: int) -> int:
    """Return the seed of the global generators for one step of the game that has this `seed`.

    Step 0 builds the board, step n is its nth move, and step -n lists the legal moves before that.
    """
    return (_first_seed(seed) + step) % 2**32


@lru_cache(maxsize=64)
def _first_seed(seed: int) -> int:
    """Return the number that `move_seed` counts from, for the game that has this `seed`."""
    return int(raw(seed, 2, GLOBAL_STREAM)[1])
