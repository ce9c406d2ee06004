"""A student's functions: checks that report the smallest case that fails, and a game to play."""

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
