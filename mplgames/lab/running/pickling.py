"""Sending agents and boards to another process, with the user's modules as they are now.

pickle would send only a module's name. The other process would then read the file again, or keep
what it read last time, and miss whatever the user has reloaded or assigned since.
"""

import copy
import io
import os
import pickle
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dis import get_instructions
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from uuid import uuid4

import cloudpickle  # type: ignore[import-untyped, unused-ignore]
import numpy as np

from .errors import is_library, summarise

_GLOBAL_GENERATORS = (random.seed.__self__, np.random.rand.__self__)  # type: ignore[attr-defined]
_NOT_SENT = ("__builtins__", "__spec__", "__loader__")
#: Marks a module that was sent whole. Of the others, only some functions' globals were.
_WHOLE = "__sent_whole__"
_CACHED: Any = type(lru_cache(len))
#: The modules that are being unpickled, by name.
_arriving: dict[str, ModuleType] = {}
#: The last value that was loaded here, by its key. A worker gets the same one with each task.
_last_loaded: dict[str, Any] = {}


class UnsendableError(ValueError):
    """Something that an agent or a board needs cannot go to another process."""


class MainModule(ModuleType):
    """Stands as ``__main__`` for a student's file, so that pickles which name that module load.

    A notebook's variables are its own. Whatever it lacks is looked for in the student's `script`,
    and then in the other modules that were imported from the folder `root`.
    """

    __slots__ = ("_root", "script")  # out of the way of a notebook's variables

    def __init__(self, root: Path) -> None:
        super().__init__("__main__")
        self._root = root
        self.script: ModuleType | None = None

    def __getattr__(self, name: str) -> Any:
        for module in [] if name.startswith("__") else self._modules():
            if name in vars(module):
                return vars(module)[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")

    def classes(self) -> dict[str, type]:
        """Return the student's classes that a pickle could name."""
        modules = [self, *self._modules()]
        names = {module.__name__ for module in modules}
        return {
            name: value
            for module in reversed(modules)
            for name, value in vars(module).items()
            if isinstance(value, type) and value.__module__ in names
        }

    def _modules(self) -> list[ModuleType]:
        neighbours = [
            module
            for module in own_modules().values()
            if Path(vars(module).get("__file__") or "").is_relative_to(self._root)
        ]
        return neighbours if self.script is None else [self.script, *neighbours]


class PickledValue:
    """A value, with the parts of the user's modules that it needs, ready for another process."""

    def __init__(self, value: Any) -> None:
        self._key, self._path = uuid4().hex, [os.path.abspath(folder) for folder in sys.path]
        modules = own_modules()
        added = modules.keys() - cloudpickle.list_registry_pickle_by_value()
        pickler = _Pickler(file := io.BytesIO(), modules)
        try:
            for name in added:
                cloudpickle.register_pickle_by_value(modules[name])
            main = sys.modules.get("__main__")
            pickler.dump((value, main.classes() if isinstance(main, MainModule) else {}))
            for module in pickler.imported_later:  # which grows meanwhile
                pickler.dump(module)
            if pickler.generators:  # those in an instance or a board are copied for each game
                copy.deepcopy(value, copied := dict[int, Any]())
                pickler.generators = [each for each in pickler.generators if id(each) not in copied]
            pickler.dump(pickler.generators[:])
        except Exception as error:
            raise UnsendableError(summarise(error)) from error
        finally:
            for name in added:
                cloudpickle.unregister_pickle_by_value(modules[name])
        self._data = np.frombuffer(file.getbuffer(), np.uint8)  # joblib shares a large array

    def load(self) -> tuple[Any, dict[str, ModuleType], list[Any]]:
        """Return the value, the user's modules, and the generators that outlast a game."""
        unpickler = pickle.Unpickler(io.BytesIO(self._data.data))
        _arriving.clear()
        try:
            value, main_classes = unpickler.load()
            while isinstance(generators := unpickler.load(), ModuleType):
                pass
        except Exception as error:
            raise UnsendableError(summarise(error)) from error
        modules = {name: each for name, each in _arriving.items() if _WHOLE in vars(each)}
        if main_classes:  # for a pickle that the agent reads during a game
            modules["__main__"] = ModuleType("__main__")
            modules["__main__"].__dict__.update(main_classes)
        return value, modules, generators

    @contextmanager
    def in_use(self, first_game: int) -> Iterator[Any]:
        """Give the value, for the games from `first_game` on, with imports as the sender has them.

        Each of its generators gets a new stream, which follows from its state and that number.
        Every worker would otherwise draw the same numbers.
        """
        if self._key not in _last_loaded:
            _last_loaded.clear()
            with importing_from(self._path, {}):
                value, modules, generators = self.load()
            _last_loaded[self._key] = value, modules, [(each, _draw(each)) for each in generators]
        value, modules, generators = _last_loaded[self._key]
        for generator, number in generators:
            if isinstance(generator, random.Random):
                generator.seed(number + (first_game << 64))
            else:
                generator.state = type(generator)([number, first_game]).state
        with importing_from(self._path, modules):
            yield value


def own_modules() -> dict[str, ModuleType]:
    """Return the loaded modules of Python source that belong to no library, apart from the main."""
    found = {}
    for name, module in list(sys.modules.items()):
        names = vars(module) if type(module) is ModuleType and name != "__main__" else {}
        place = names.get("__file__") or next(iter(names.get("__path__") or ()), "")
        if is_library(place) or not os.path.isabs(place) or place.endswith((".so", ".pyd")):
            continue
        if names.get("__name__") == name:
            found[name] = module
    return found


@contextmanager
def importing_from(folders: Iterable[str], modules: dict[str, ModuleType]) -> Iterator[None]:
    """Meanwhile, search `folders` first, and have `modules` loaded.

    The user's modules that are imported meanwhile are moved to `modules` afterwards. So two agents
    can each have a ``helpers.py``, and a worker keeps nothing from one run to the next.
    """
    path, before = sys.path[:], dict(sys.modules)
    sys.path[:0] = folders
    sys.modules.update(modules)
    try:
        yield
    finally:
        if sys.modules != before | modules:
            modules |= {
                name: it for name, it in own_modules().items() if before.get(name) is not it
            }
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update({name: before[name] for name in modules if name in before})
        sys.path[:] = path


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc, unused-ignore]
    """Sends `modules` by value. It notes those that functions import, and the generators."""

    def __init__(self, file: io.BytesIO, modules: dict[str, ModuleType]) -> None:
        super().__init__(file)
        self._modules = modules
        self.imported_later: list[ModuleType] = []
        self.generators: list[Any] = []
        # Or a function's globals and its module's attributes would arrive as two copies.
        self.globals_ref.update({id(vars(each)): _GlobalsOf(each) for each in modules.values()})

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, _GlobalsOf):
            return _globals_of, (item.module.__name__, item.module.__package__)
        if isinstance(item, ModuleType) and self._modules.get(item.__name__) is item:
            names = {name: each for name, each in vars(item).items() if name not in _NOT_SENT}
            if "__path__" in names:
                names["__path__"] = list(names["__path__"])
            return _module, (item.__name__,), names | {_WHOLE: True}
        if isinstance(item, CodeType):
            imports = (each for each in get_instructions(item) if each.opname == "IMPORT_NAME")
            packages = {each.argval.partition(".")[0] for each in imports}
            self.imported_later += [self._modules[name] for name in packages & self._modules.keys()]
        elif isinstance(item, _CACHED) and item.__module__ in (*self._modules, "__main__"):
            return _cached, (item.__wrapped__, item.cache_parameters())
        elif isinstance(item, random.Random | np.random.RandomState | np.random.BitGenerator):
            if item in _GLOBAL_GENERATORS:  # as after `from random import choice`
                return _global_generator, (_GLOBAL_GENERATORS.index(item),)
            if not isinstance(item, np.random.RandomState):  # which holds a BitGenerator
                self.generators.append(item)
        return super().reducer_override(item)


class _GlobalsOf:
    def __init__(self, module: ModuleType) -> None:
        self.module = module


def _module(name: str) -> ModuleType:
    return _arriving.setdefault(name, ModuleType(name))


def _globals_of(name: str, package: str | None) -> dict[str, Any]:
    _module(name).__package__ = package
    return vars(_module(name))


def _global_generator(index: int) -> Any:
    return _GLOBAL_GENERATORS[index]


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)


def _draw(generator: Any) -> int:
    is_python = isinstance(generator, random.Random)
    return int(generator.getrandbits(64) if is_python else generator.random_raw())
