"""Seeding the chance that an agent uses, so that runs repeat and games are independent."""

import gc
import random
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..core import rng
from .errors import is_library
from .timeout import is_importing

Generator = random.Random | np.random.Generator | np.random.RandomState

#: An object that holds more than this is data, and is not searched for generators.
_MOST_PARTS = 200
#: The modules whose `randbits` seeds a numpy generator, and a board, that is given no seed.
_SEED_MAKERS: tuple[Any, ...] = (np.random.bit_generator, rng)
_entropy, _import_entropy = random.Random(), random.Random()


class AgentChance:
    """The global generators, and those that an agent keeps in variables of its own."""

    def __init__(self, agent: object) -> None:
        self._searched: dict[int, object] = {}
        self._own = list(_generators_in(agent, self._searched))

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Put every generator back as it was afterwards. Meanwhile, new ones follow the seed."""
        python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
        own_states = [_get_state(generator) for generator in self._own]
        _take_seeds_from(_seeded_entropy)
        try:
            yield
        finally:
            _take_seeds_from(secrets.randbits)
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002
            for generator, state in zip(self._own, own_states, strict=True):
                _set_state(generator, state)

    def seed(self, number: int) -> None:
        """Seed them all for one game, from a 32-bit number."""
        seed_global_generators(number)
        for place, generator in enumerate(self._own, 1):
            _seed(generator, number + place)

    def seed_instance(self, instance: object, number: int) -> None:
        """Seed the generators that an agent's ``__init__`` has just made."""
        for place, generator in enumerate(_generators_in(instance, self._searched.copy()), 1):
            _seed(generator, number - place)


def seed_global_generators(number: int) -> None:
    """Seed the functions of `random` and `numpy.random`, and numpy's generators to come."""
    random.seed(number)
    np.random.seed(number)  # noqa: NPY002
    _entropy.seed(number + 2**32)
    _import_entropy.seed(number + 2**33)


def _take_seeds_from(source: Callable[[int], int]) -> None:
    for module in _SEED_MAKERS:
        module.randbits = source


def _seeded_entropy(bits: int) -> int:
    # A library may make a generator as it is imported, which only a process's first game sees.
    if is_importing(frame for frame, _ in walk_stack(sys._getframe())):
        return _import_entropy.getrandbits(bits)
    return _entropy.getrandbits(bits)


def _generators_in(root: object, searched: dict[int, object]) -> Iterator[Generator]:
    """Yield the generators that can be reached from `root`, in the same order in any process."""
    waiting = [root]
    while waiting:
        item = waiting.pop()
        if id(item) in searched:
            continue
        searched[id(item)] = item  # kept alive, so that no other object takes its id
        if not issubclass(type(item), Generator):
            waiting += _parts(item)
        elif not isinstance(item, random.SystemRandom):
            yield item  # type: ignore[misc]


def _parts(item: Any) -> list[object]:
    """Return what an object refers to, without going into the code of libraries."""
    if type(item) is FunctionType:
        parts: list[object] = [item.__closure__, item.__defaults__, item.__kwdefaults__, vars(item)]
        if not is_library(item.__code__.co_filename):
            parts += [item.__globals__.get(name) for name in _names_in(item.__code__)]
        return parts
    if issubclass(type(item), ModuleType):
        if is_library(vars(item).get("__file__") or "<frozen>"):
            return []
        return [value for name, value in vars(item).items() if not name.startswith("__")]
    if issubclass(type(item), type):
        return [*item.__bases__, *(value for _, value in sorted(vars(item).items()))]
    parts = gc.get_referents(item)
    return parts if len(parts) <= _MOST_PARTS else []


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a lambda, a comprehension or an inner function
            yield from _names_in(constant)


def _seed(generator: Generator, number: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = type(generator.bit_generator)(number % 2**32).state
    else:
        generator.seed(number % 2**32)


def _get_state(generator: Generator) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if isinstance(generator, random.Random) else generator.get_state()


def _set_state(generator: Generator, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.set_state(state)
