"""Measure agents over many seeded games, grade a class, run a tournament, and check exercises."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
