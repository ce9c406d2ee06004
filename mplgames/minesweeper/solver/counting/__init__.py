"""Exact mine probabilities, from counting the layouts of mines that fit a position."""
