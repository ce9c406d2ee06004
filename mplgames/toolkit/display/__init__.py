"""Showing pixels in a window, a browser or a notebook, and reading input from each.

`choose.display_for` returns the `Display` for a canvas. The displays hide the differences between
matplotlib's backends from the rest of the toolkit.
"""
