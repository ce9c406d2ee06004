"""Validation of users' arguments. Each failure is a ValueError that names the cause."""

from collections.abc import Collection
from numbers import Integral
from reprlib import repr as brief

import numpy as np


class IllegalMoveError(ValueError):
    """A move that the rules do not allow, such as one to a cell off the board."""


class UnknownMoveError(IllegalMoveError):
    """A move whose name does not match any method that is marked with `move`."""


class UnplayableError(ValueError):
    """A move showed that the settings allow no game. This is not the player's fault."""


class RulesError(UnplayableError):
    """A mistake by the author of the rules, not by the player."""


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return `value` as an int, or raise unless it is a whole number from `low` to `high`."""
    # An int is Integral too, but checking for `int` first is faster.
    if isinstance(value, (int, Integral)) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
        value = number
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise ValueError(f"{name} must be a whole number {span}, not {brief(value)}")


def real_number(name: str, value: object, low: float, high: float) -> float:
    """Return `value` as a float, or raise unless it is a number from `low` to `high`."""
    if isinstance(value, int | float | np.integer | np.floating) and low <= value <= high:
        return float(value)
    raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")


def boolean(name: str, value: object) -> bool:
    """Return `value` as a bool, or raise unless it is True, False, 1 or 0.

    A string such as "no" must not count as true.
    """
    if isinstance(value, bool | np.bool_) or (isinstance(value, int) and value in (0, 1)):
        return bool(value)
    raise ValueError(f"{name} must be True or False, not {brief(value)}")


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return the choice that `value` spells, in any letter case, or raise ValueError."""
    if isinstance(value, str) and (word := value.strip().lower()) in choices:
        return word
    raise ValueError(f"unknown {name} {brief(value)}: choose from {', '.join(choices)}")


def cell_on(shape: tuple[int, ...], row: object, col: object) -> tuple[int, int]:
    """Return ``(row, col)`` as ints, or raise `IllegalMoveError` if it is off the board."""
    if type(row) is int and type(col) is int and 0 <= row < shape[0] and 0 <= col < shape[1]:
        return row, col
    try:
        return whole_number("row", row, 0, shape[0] - 1), whole_number("col", col, 0, shape[1] - 1)
    except ValueError as error:
        raise IllegalMoveError(f"cell is off the {shape[0]}x{shape[1]} board: {error}") from None
