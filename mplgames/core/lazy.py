"""Package attributes that are imported on first use."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_names(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """Return a module-level ``__getattr__``, so that rules import without matplotlib.

    Parameters
    ----------
    package : str
        The package's ``__name__``.
    homes : dict
        The relative module that holds each name. ``{"agents": ".agents"}`` is the module itself.
    """

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(homes[name], package)
        value = module if homes[name] == f".{name}" else getattr(module, name)
        setattr(sys.modules[package], name, value)
        return value

    return find
