"""Checks of a student's functions that report the smallest failing case, and `play_with`."""

from .checks import check, check_flood_fill, check_merge, check_neighbour_counts, check_safe_cells
from .play import play_with
from .report import Report

__all__ = [
    "Report",
    "check",
    "check_flood_fill",
    "check_merge",
    "check_neighbour_counts",
    "check_safe_cells",
    "play_with",
]
