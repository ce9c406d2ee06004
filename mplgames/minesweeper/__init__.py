"""Minesweeper: its rules, its figure, a solver that explains itself, and agents."""

from importlib import import_module

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# `puzzles` is a function and also a folder. Before lazy_loader 0.6, the folder's first import takes
# the name from the function, so import it now, which loads nothing, and free the name.
import_module(".puzzles", __name__)
globals().pop("puzzles", None)
