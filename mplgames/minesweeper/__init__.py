"""Minesweeper: its rules, its figure, a solver that explains itself, and agents."""

from importlib import import_module

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# `puzzles` is both a function and a subpackage. Before lazy_loader 0.6, the first import of the
# subpackage replaces the function as this module's attribute. So import the subpackage now, which
# is instant since its __init__.py has no code, and delete the attribute that the import sets.
import_module(".puzzles", __name__)
globals().pop("puzzles", None)
