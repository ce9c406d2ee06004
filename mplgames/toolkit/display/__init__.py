"""How pixels reach a window, a browser or a notebook, and every quirk of their input.

`choose.display_for` gives a canvas its `Display`. Whatever is outside matplotlib's public API is
kept in this package.
"""
