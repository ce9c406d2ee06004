"""Pickling agents and boards for another process, with the user's modules as they are now.

pickle stores only a module's name. The other process would then read the file again, or keep what
it read last time, and miss whatever the user has reloaded or assigned since. cloudpickle does the
pickling by value; this module adds the sharing of globals and the reseeding of generators.
"""

import copy
import io
import os
import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dis import get_instructions
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any
from uuid import uuid4

import cloudpickle  # type: ignore[import-untyped, unused-ignore]
import numpy as np

from .imports import importing_from, user_modules
from .main_module import MainModule
from .tracebacks import summarise

_GLOBAL_GENERATORS = (random.seed.__self__, np.random.rand.__self__)  # type: ignore[attr-defined]
_NOT_SENT = ("__builtins__", "__spec__", "__loader__")
#: An attribute of each module that was pickled whole. Other modules hold only the globals that
#: some function uses.
_SENT_WHOLE = "__sent_whole__"
_LRU_CACHE_TYPE: Any = type(lru_cache(len))
#: The modules that are being unpickled, by name.
_unpickled_modules: dict[str, ModuleType] = {}
#: A cache of the last value that was unpickled, by its key, as a worker gets it with every task.
_last_loaded: dict[str, Any] = {}


class UnsendableError(ValueError):
    """Something that an agent or a board needs cannot be pickled for another process."""


class PickledValue:
    """A pickled value, together with the parts of the user's modules that the value needs."""

    def __init__(self, value: Any) -> None:
        self._key = uuid4().hex
        self._path = [os.path.abspath(folder) for folder in sys.path]
        modules = user_modules()
        registered = modules.keys() - cloudpickle.list_registry_pickle_by_value()
        file = io.BytesIO()
        pickler = _Pickler(file, modules)
        try:
            for name in registered:
                cloudpickle.register_pickle_by_value(modules[name])
            main = sys.modules.get("__main__")
            main_classes = main.classes() if isinstance(main, MainModule) else {}
            pickler.dump((value, main_classes))
            for module in pickler.imported_later:  # this list grows during the loop
                pickler.dump(module)
            if pickler.generators:
                # Leave out the generators in an instance or a board, which each game copies anyway.
                copied: dict[int, Any] = {}
                copy.deepcopy(value, copied)
                pickler.generators = [rng for rng in pickler.generators if id(rng) not in copied]
            pickler.dump(pickler.generators[:])
        except Exception as error:
            raise UnsendableError(summarise(error)) from error
        finally:
            for name in registered:
                cloudpickle.unregister_pickle_by_value(modules[name])
        self._data = np.frombuffer(file.getbuffer(), np.uint8)  # joblib shares a large array

    def load(self) -> tuple[Any, dict[str, ModuleType], list[Any]]:
        """Unpickle the value. Return it, the user's modules, and its global random generators."""
        unpickler = pickle.Unpickler(io.BytesIO(self._data.data))
        _unpickled_modules.clear()
        try:
            value, main_classes = unpickler.load()
            item = unpickler.load()
            while isinstance(item, ModuleType):  # the modules that functions import come next
                item = unpickler.load()
            generators = item
        except Exception as error:
            raise UnsendableError(summarise(error)) from error
        modules = {
            name: module
            for name, module in _unpickled_modules.items()
            if _SENT_WHOLE in vars(module)
        }
        if main_classes:  # for a pickle that the agent reads during a game
            modules["__main__"] = ModuleType("__main__")
            modules["__main__"].__dict__.update(main_classes)
        return value, modules, generators

    @contextmanager
    def in_use(self, first_game: int) -> Iterator[Any]:
        """Yield the unpickled value, with the sender's import path and modules installed.

        Each random number generator that outlasts a game is reseeded from its own state and
        `first_game`, the number of the first game to be played. Otherwise every worker would draw
        the same numbers.
        """
        if self._key not in _last_loaded:
            _last_loaded.clear()
            with importing_from(self._path, {}):
                value, modules, generators = self.load()
            base_seeds = [(generator, _draw_64_bits(generator)) for generator in generators]
            _last_loaded[self._key] = value, modules, base_seeds
        value, modules, base_seeds = _last_loaded[self._key]
        for generator, base_seed in base_seeds:
            if isinstance(generator, random.Random):
                generator.seed(base_seed + (first_game << 64))
            else:
                generator.state = type(generator)([base_seed, first_game]).state
        with importing_from(self._path, modules):
            yield value


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc, unused-ignore]
    """A cloudpickle pickler that pickles the user's `modules` by value.

    It collects `imported_later`, the modules that pickled functions import when they are called,
    and `generators`, the random number generators that it meets.
    """

    def __init__(self, file: io.BytesIO, modules: dict[str, ModuleType]) -> None:
        super().__init__(file)
        self._modules = modules
        self.imported_later: list[ModuleType] = []
        self.generators: list[Any] = []
        # Without this, a function's globals and its module's attributes would become two dicts.
        for module in modules.values():
            self.globals_ref[id(vars(module))] = _ModuleGlobals(module)

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, _ModuleGlobals):
            return _globals_of, (item.module.__name__, item.module.__package__)
        if isinstance(item, ModuleType) and self._modules.get(item.__name__) is item:
            names = {name: value for name, value in vars(item).items() if name not in _NOT_SENT}
            if "__path__" in names:
                names["__path__"] = list(names["__path__"])
            return _get_or_create_module, (item.__name__,), names | {_SENT_WHOLE: True}
        if isinstance(item, CodeType):
            imports = (op for op in get_instructions(item) if op.opname == "IMPORT_NAME")
            packages = {op.argval.partition(".")[0] for op in imports}
            self.imported_later += [self._modules[name] for name in packages & self._modules.keys()]
        elif isinstance(item, _LRU_CACHE_TYPE) and item.__module__ in (*self._modules, "__main__"):
            return _rebuild_lru_cache, (item.__wrapped__, item.cache_parameters())
        elif isinstance(item, random.Random | np.random.RandomState | np.random.BitGenerator):
            if item in _GLOBAL_GENERATORS:  # as after `from random import choice`
                return _global_generator, (_GLOBAL_GENERATORS.index(item),)
            if not isinstance(item, np.random.RandomState):  # which holds a BitGenerator
                self.generators.append(item)
        return super().reducer_override(item)


class _ModuleGlobals:
    """A placeholder that is unpickled as the globals dict of `module`."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module


def _get_or_create_module(name: str) -> ModuleType:
    """Return the module of this name that is being unpickled, creating it empty if need be."""
    return _unpickled_modules.setdefault(name, ModuleType(name))


def _globals_of(name: str, package: str | None) -> dict[str, Any]:
    """Return the globals dict of a module that is being unpickled."""
    _get_or_create_module(name).__package__ = package
    return vars(_get_or_create_module(name))


def _global_generator(index: int) -> Any:
    """Return this process's generator behind `random` (0) or `numpy.random` (1)."""
    return _GLOBAL_GENERATORS[index]


def _rebuild_lru_cache(function: Any, options: dict[str, Any]) -> Any:
    """Wrap an unpickled function in a new, empty `lru_cache`."""
    return lru_cache(**options)(function)


def _draw_64_bits(generator: Any) -> int:
    """Draw a 64-bit integer from a `random.Random` or a numpy bit generator."""
    is_python = isinstance(generator, random.Random)
    return int(generator.getrandbits(64) if is_python else generator.random_raw())
