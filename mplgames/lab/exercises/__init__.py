"""Checks of a student's functions. Each returns a `Report`, with the smallest case that fails."""

from .checks import check, check_flood_fill, check_merge, check_neighbour_counts, check_safe_cells
from .report import Report

__all__ = [
    "Report",
    "check",
    "check_flood_fill",
    "check_merge",
    "check_neighbour_counts",
    "check_safe_cells",
]
