"""Telling the user's modules from libraries, and importing them in isolation."""

import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

_LIBRARIES = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[2]}{os.sep}", "<frozen")


def is_library(filename: str) -> bool:
    """Return whether a file belongs to Python, to an installed package or to mplgames."""
    return filename.startswith(_LIBRARIES) or "-packages" in filename


def user_modules() -> dict[str, ModuleType]:
    """Return the user's imported Python modules by name, without libraries or ``__main__``."""
    found = {}
    for name, module in list(sys.modules.items()):
        if type(module) is not ModuleType or name == "__main__":
            continue
        attributes = vars(module)
        # A namespace package has folders, but no file.
        path = attributes.get("__file__") or next(iter(attributes.get("__path__") or ()), "")
        if is_library(path) or not os.path.isabs(path) or path.endswith((".so", ".pyd")):
            continue
        if attributes.get("__name__") == name:  # and not an alias of the module
            found[name] = module
    return found


@contextmanager
def importing_from(folders: Iterable[str], modules: dict[str, ModuleType]) -> Iterator[None]:
    """Inside the context, put `folders` first in `sys.path`, and `modules` in `sys.modules`.

    On exit, the user's modules that were imported inside the context are moved from `sys.modules`
    to `modules`. So two agents can each have a ``helpers.py``, and a worker keeps nothing from one
    run to the next.
    """
    old_path = sys.path[:]
    old_modules = dict(sys.modules)
    sys.path[:0] = folders
    sys.modules.update(modules)
    try:
        yield
    finally:
        if sys.modules != old_modules | modules:
            for name, module in user_modules().items():
                if old_modules.get(name) is not module:
                    modules[name] = module
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update({name: old_modules[name] for name in modules if name in old_modules})
        sys.path[:] = old_path
