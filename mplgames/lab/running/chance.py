"""Seeding the global generators, so that runs repeat and games are independent."""

# ruff: noqa: NPY002

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.random.mtrand import set_bit_generator

from ...core.global_random import generators_put_back

#: Takes the place of the system's randomness, in a process that called `seed_the_system_too`.
_system: random.Random | None = None


class PlayerGenerators(ExitStack):
    """Gives each player its own stream of `random`, `numpy.random` and, if it is loaded, torch.

    As a context, it puts back afterwards the state that it found.
    """

    def __init__(self) -> None:
        super().__init__()
        self._player: object = None
        self._waiting: dict[object, Any] = {}
        # numpy's state takes longer to copy than a quick move, so its bit generator is swapped.
        self._bits: dict[object, Any] = defaultdict(lambda: np.random.MT19937(0))

    def __enter__(self) -> Self:
        self.enter_context(generators_put_back())
        self.callback(_set_state, *_get_state())  # for torch
        return self

    def begin(self, seed: int, player: object = None) -> None:
        """Begin a player's stream from a 32-bit seed, or else one that will not be resumed."""
        self._pass_to(player)
        random.seed(seed)
        np.random.seed(seed)
        if _system is not None:
            _system.seed(seed + 2**32)
        if player is not None:  # it is slow, and rules have no use for it
            seed_torch(seed)

    def resume(self, player: object) -> None:
        """Go on with a player's stream. This always drops the spare of numpy's pair of normals."""
        has_waited = player is not self._player
        self._pass_to(player)
        if has_waited:
            _set_state(*self._waiting[player])

    def _pass_to(self, player: object) -> None:
        if self._player is not None and self._player is not player:
            self._waiting[self._player] = _get_state()
        self._player = player
        set_bit_generator(self._bits[player])


def seed_torch(seed: int) -> None:
    """Seed torch, if it is loaded."""
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


@contextmanager
def seeding_torch_on_import() -> Iterator[None]:
    """Meanwhile, seed torch as soon as it is imported, so that a network's first weights repeat."""
    finder = _TorchFinder()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _TorchFinder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == "torch" else None
        if spec is None or spec.loader is None:
            return None
        run_module = spec.loader.exec_module

        def run_and_seed(module: ModuleType) -> None:
            run_module(module)
            seed_torch(0)

        spec.loader.exec_module = run_and_seed
        return spec  # type: ignore[no-any-return]


def seed_the_system_too() -> None:
    """Make generators and boards that are given no seed repeat as well.

    It cannot be undone, so it is only for a process that this package started.
    """
    global _system
    if _system is None:
        system = _system = random.Random(0)
        seed = random.Random.seed

        def seed_from_system(self: random.Random, a: Any = None, version: int = 2) -> None:
            seed(self, system.getrandbits(128) if a is None else a, version)

        random.Random.seed = seed_from_system  # type: ignore[method-assign]
        random._urandom = system.randbytes  # type: ignore[attr-defined]  # numpy's source, too


def is_seeding_the_system() -> bool:
    """Return whether this process called `seed_the_system_too`."""
    return _system is not None


def _get_state() -> tuple[Any, Any]:
    torch = sys.modules.get("torch")
    return random.getstate(), torch and torch.get_rng_state()


def _set_state(python: Any, torch: Any) -> None:
    random.setstate(python)
    if torch is not None:
        sys.modules["torch"].set_rng_state(torch)
