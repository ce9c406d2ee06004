"""Calling a game's hooks, with errors that say which hook returned what."""

from collections.abc import Callable, Iterable
from functools import cache
from reprlib import repr as brief
from typing import Any, TypeVar

import numpy as np
from matplotlib.colors import is_color_like, to_hex

from ..draw.cells import View
from ..draw.shapes import Shape
from ..draw.theme import Theme
from ..draw.tiles import Look
from ..widgets.values import Message, Panel

_T = TypeVar("_T")


def call_for_one(kind: type[_T], hook: Callable[[], _T]) -> _T:
    """Call a hook that must return one value of a kind."""
    return _checked(hook(), kind, hook)


def call_for_optional(kind: type[_T], hook: Callable[[], _T | None]) -> _T | None:
    """Call a hook that must return one value of a kind, or None."""
    return None if (value := hook()) is None else _checked(value, kind, hook)


def call_for_many(kind: type[_T], hook: Callable[..., Iterable[_T]], *args: Any) -> tuple[_T, ...]:
    """Call a hook that must return any number of values of a kind."""
    values = hook(*args)
    # A Button alone is a tuple too, so a forgotten comma would pass for several.
    if not isinstance(values, Iterable) or hasattr(values, "_fields") or isinstance(values, str):
        raise _error(hook, values, "it must return a tuple, with a comma even after one item")
    return tuple(_checked(value, kind, hook) for value in values)


def checked_codes(hook: Callable[[Any, View], Any], board: Any, view: View) -> np.ndarray:
    """Return a copy of what a game's ``codes`` returns, or raise an error that names the fault."""
    answer, shape = hook(board, view), tuple(each.stop - each.start for each in view)
    try:
        codes = np.array(answer)
    except ValueError:  # rows of unequal lengths
        codes = np.array(None)
    if codes.shape != shape:
        got = f"an array of shape {codes.shape}" if codes.ndim else brief(answer)
        raise ValueError(
            f"{_name(hook)} returned {got}. It must return an integer for each cell in view, "
            f"in shape {shape}: index your array with [view]"
        )
    return codes


def checked_look(hook: Callable[[int], Any], code: int) -> Look:
    """Return what a game's ``look`` returns, or raise an error that names the fault."""
    call = f"{_name(hook)}({code!r})"
    try:
        look = hook(code)
    except TypeError as error:
        raise TypeError(f"{call} failed: {error}") from error
    if not isinstance(look, Look):
        hint = ": is a `return` missing?" if look is None else ""
        raise TypeError(f"{call} returned {brief(look)}, not a Look(color, glyph){hint}")
    color, glyph, raised = look
    if not is_color_like(color):
        raise ValueError(f"{call} returned a Look whose color, {brief(color)}, is not a colour")
    if not isinstance(glyph, tuple | list) or not all(isinstance(each, Shape) for each in glyph):
        got = "a single shape" if isinstance(glyph, Shape) else brief(glyph)
        raise TypeError(
            f"{call} returned a Look whose glyph is {got}. It must be a tuple of shapes, "
            'such as (text("3", "black"),) with its comma'
        )
    for shape in glyph:
        if not is_color_like(shape.color):
            raise ValueError(f"{call} returned a shape in {brief(shape.color)}, which is no colour")
    return Look(color if isinstance(color, str) else to_hex(color, True), tuple(glyph), raised)


def _checked(value: _T, kind: type, hook: Callable[..., Any]) -> _T:
    if not isinstance(value, kind):
        raise _error(hook, value, f"that is not a {kind.__name__}")
    for name in _text_fields(kind):
        if not isinstance(getattr(value, name), str):
            raise _error(hook, value, f"its {name} must be text, so use str()")
    if isinstance(value, Message) and not isinstance(getattr(Theme, value.tone, None), str):
        raise _error(hook, value, 'its tone must name a colour of the theme, such as "good"')
    if isinstance(value, Panel) and not all(map(_is_pair_of_texts, value.rows)):
        raise _error(hook, value, "its rows must be a tuple of pairs of texts")
    return value


@cache
def _text_fields(kind: type) -> list[str]:
    fields = getattr(kind, "__annotations__", {}).items()
    return [name for name, each in fields if each is str and name != "color"]


def _is_pair_of_texts(row: object) -> bool:
    return isinstance(row, tuple) and len(row) == 2 and all(isinstance(t, str) for t in row)


def _error(hook: Callable[..., Any], value: object, reason: str) -> TypeError:
    shown = f"{value!r:.80}" if hasattr(value, "_fields") else brief(value)
    reason = "is a `return` missing?" if value is None else reason
    return TypeError(f"{_name(hook)}() returned {shown}: {reason}")


def _name(hook: Callable[..., Any]) -> str:
    return getattr(hook, "__qualname__", repr(hook)).rpartition("<locals>.")[2]
