"""Exact odds, from counting the layouts of mines that fit a position."""
