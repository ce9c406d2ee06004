"""Seeding the global random number generators, so that runs repeat and games are independent."""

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

from ...core.global_random import restoring_generators

#: Replaces the operating system's randomness, once `replace_system_randomness` has been called.
_system_replacement: random.Random | None = None


class PlayerGenerators(ExitStack):
    """Gives each player its own stream of `random`, `numpy.random` and, if imported, torch.

    As a context manager, it restores the generators' original state on exit.
    """

    def __init__(self) -> None:
        super().__init__()
        self._current_player: object = None
        self._saved_states: dict[object, Any] = {}
        # numpy's state takes longer to copy than a quick move, so its bit generator is swapped.
        self._bit_generators: dict[object, Any] = defaultdict(lambda: np.random.MT19937(0))

    def __enter__(self) -> Self:
        self.enter_context(restoring_generators())
        self.callback(_set_state, *_get_state())  # for torch
        return self

    def start_stream(self, seed: int, player: object = None) -> None:
        """Seed the global generators with a 32-bit `seed`, as the stream of `player`.

        With no player, as for the rules of a game, the stream cannot be resumed later.
        """
        self._switch_to(player)
        random.seed(seed)
        np.random.seed(seed)
        if _system_replacement is not None:
            _system_replacement.seed(seed + 2**32)
        if player is not None:  # seeding torch is slow, and only players use torch
            seed_torch(seed)

    def resume_stream(self, player: object) -> None:
        """Make the global generators continue `player`'s stream.

        numpy makes normal numbers in pairs, and always loses a spare one here.
        """
        is_switching = player is not self._current_player
        self._switch_to(player)
        if is_switching:
            _set_state(*self._saved_states[player])

    def _switch_to(self, player: object) -> None:
        """Save the current player's generator state, and install `player`'s bit generator."""
        if self._current_player is not None and self._current_player is not player:
            self._saved_states[self._current_player] = _get_state()
        self._current_player = player
        set_bit_generator(self._bit_generators[player])


def seed_torch(seed: int) -> None:
    """Seed torch, if it is loaded."""
    torch = sys.modules.get("torch")
    if torch:
        torch.manual_seed(seed)


@contextmanager
def seeding_torch_on_import() -> Iterator[None]:
    """Inside the context, seed torch when it is imported, so that initial weights repeat."""
    finder = _TorchFinder()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _TorchFinder:
    """An import finder that seeds torch right after torch's module has run."""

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


def replace_system_randomness() -> None:
    """Replace the operating system's randomness, so that unseeded generators and boards repeat.

    This cannot be undone, so it is only for a process that this package started.
    """
    global _system_replacement
    if _system_replacement is None:
        system = _system_replacement = random.Random(0)
        original_seed = random.Random.seed

        def seed_from_system(self: random.Random, a: Any = None, version: int = 2) -> None:
            original_seed(self, system.getrandbits(128) if a is None else a, version)

        random.Random.seed = seed_from_system  # type: ignore[method-assign]
        random._urandom = system.randbytes  # type: ignore[attr-defined]  # numpy's source, too


def is_system_randomness_replaced() -> bool:
    """Return whether this process called `replace_system_randomness`."""
    return _system_replacement is not None


def _get_state() -> tuple[Any, Any]:
    """Return the state of `random`, and the state of torch's generator or None."""
    torch = sys.modules.get("torch")
    torch_state = torch.get_rng_state() if torch else None
    return random.getstate(), torch_state


def _set_state(python_state: Any, torch_state: Any) -> None:
    """Restore the generator states that `_get_state` returned."""
    random.setstate(python_state)
    if torch_state is not None:
        sys.modules["torch"].set_rng_state(torch_state)
