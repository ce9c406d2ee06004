"""Choosing the best cell to guess when no cell is provably safe."""
