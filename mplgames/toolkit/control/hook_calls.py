"""Calling a game's hooks and validating their results, with errors that name the hook."""

from collections.abc import Callable, Iterable
from functools import cache
from inspect import getattr_static
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from matplotlib.colors import is_color_like, to_hex

from ..draw.cells import View
from ..draw.geometry import MAX_SIDE
from ..draw.shapes import Shape
from ..draw.theme import Theme
from ..draw.tiles import Look
from ..view import GameView
from ..widgets.values import Message, Panel

_T = TypeVar("_T")


def overrides_hook(game: GameView[Any], hook: str) -> bool:
    """Return whether `game` overrides the `GameView` attribute that is named `hook`."""
    return getattr_static(game, hook) is not getattr_static(GameView, hook)


def check_board(game: GameView[Any], board: object) -> None:
    """Raise ValueError unless `game` can display `board`: check its class, shape and score."""
    if not isinstance(board, game.rules):
        rules_name = game.rules.__name__
        game_name = type(game).__name__
        if any(base.__qualname__ == game.rules.__qualname__ for base in type(board).__mro__):
            raise ValueError(
                f"the class {rules_name} has been defined again, so this board and {game_name} "
                f"have different versions of it: run the code that defines {game_name} and makes "
                "the board again"
            )
        raise ValueError(f"board must be a {game.title} board, not {board!r:.60}")
    if np.shape(board.shape) != (2,):
        raise ValueError(f"{board.name}.shape must be (rows, cols), not {board.shape!r:.60}")
    if not isinstance(board.score, Real | None):
        raise ValueError(f"{board.name}.score must be one number, not {board.score!r:.60}")
    if max(board.shape) > MAX_SIDE:
        rows, cols = board.shape
        raise ValueError(f"a figure shows at most {MAX_SIDE}x{MAX_SIDE} cells, not {rows}x{cols}")


def call_hook(expected_type: Any, hook: Callable[[], _T]) -> _T:
    """Return a hook's result, or raise TypeError if that is not a valid `expected_type`.

    `expected_type` is a class, or the union of a class and None.
    """
    value = hook()
    problem = _find_problem(value, expected_type)
    if problem:
        raise _bad_result_error(hook, value, problem)
    return value


def call_tuple_hook(
    item_type: type, hook: Callable[..., Iterable[_T]], *args: Any
) -> tuple[_T, ...]:
    """Return ``hook(*args)`` as a tuple, or raise TypeError unless each item is an `item_type`."""
    values = hook(*args)
    # A single Button is a named tuple, so with a forgotten comma it would pass for several items.
    is_named_tuple = hasattr(values, "_fields")
    if not isinstance(values, Iterable) or is_named_tuple or isinstance(values, str):
        advice = "it must return a tuple, with a comma even after one item"
        raise _bad_result_error(hook, values, advice)
    values = tuple(values)
    for value in values:
        problem = _find_problem(value, item_type)
        if problem:
            raise _bad_result_error(hook, value, problem)
    return values


def checked_codes(hook: Callable[[Any, View], Any], board: Any, view: View) -> np.ndarray:
    """Call a game's ``codes`` hook, and return a new array with the codes of the cells in `view`.

    The hook may return the codes of the view or of the whole board. Any other shape is a
    ValueError.
    """
    result = hook(board, view)
    shape = tuple(span.stop - span.start for span in view)
    try:
        codes = np.array(result)
    except ValueError:  # the rows have unequal lengths
        codes = np.array(None)
    if codes.shape not in (shape, board.shape):
        actual = f"an array of shape {codes.shape}" if codes.ndim else f"{result!r:.80}"
        expected = f"an integer for each cell of board[view], in shape {shape}"
        raise ValueError(f"{_hook_name(hook)}() returned {actual}: it must return {expected}")
    return codes if codes.shape == shape else codes[view]


def checked_look(hook: Callable[[int], Look], code: int) -> Look:
    """Call a game's ``look`` hook, and return a hashable `Look`. An invalid one is a TypeError."""
    try:
        look = hook(code)
    except TypeError as error:  # such as from text(3, ...)
        raise TypeError(f"{_hook_name(hook)}({code!r}) failed: {error}") from error
    problem = _find_problem(look, Look)
    if problem:
        raise _bad_result_error(hook, look, problem)
    color = look.color if isinstance(look.color, str) else to_hex(look.color, keep_alpha=True)
    return Look(color, tuple(look.glyph), look.raised)


def _find_problem(value: object, expected_type: Any) -> str:
    """Return why `value` is not a valid `expected_type`, or "" if it is valid."""
    if not isinstance(value, expected_type):
        union_members = getattr(expected_type, "__args__", [expected_type])
        return f"that is not a {union_members[0].__name__}"
    if not isinstance(value, tuple):
        return ""
    for name in _string_fields(type(value)):
        if not isinstance(getattr(value, name), str):
            return f"its {name} must be text, so use str()"
    match value:
        case Message(tone=tone) if not isinstance(getattr(Theme, tone, None), str):
            return 'its tone must name a colour of the theme, such as "good"'
        case Panel(rows=rows):
            if not all(_is_sequence_of(str, row) and len(row) == 2 for row in rows):
                return "its rows must be a tuple of pairs of texts"
        case Look(glyph=glyph) if not _is_sequence_of(Shape, glyph):
            return 'its glyph must be a tuple of shapes, such as (text("3", "red"),) with its comma'
        case Look(cell_color, glyph):
            shape_colors = [shape.color for shape in glyph]
            for color in (cell_color, *shape_colors):
                if not is_color_like(color):
                    return f"{color!r} is not a colour: give a name, or three numbers from 0 to 1"
    return ""


@cache
def _string_fields(tuple_class: type) -> list[str]:
    """Return the names of a named tuple's `str` fields, except "color", which may also be RGB."""
    if not hasattr(tuple_class, "_fields"):
        return []
    fields = tuple_class.__annotations__.items()
    return [name for name, field_type in fields if field_type is str and name != "color"]


def _is_sequence_of(item_type: type, values: object) -> bool:
    """Return whether `values` is a tuple or a list in which every item is an `item_type`."""
    return isinstance(values, tuple | list) and all(isinstance(item, item_type) for item in values)


def _bad_result_error(hook: Callable[..., Any], value: object, problem: str) -> TypeError:
    """Return a TypeError that names a hook, the value that it returned, and the problem."""
    if value is None:
        problem = "is a `return` missing?"
    # A Look is a tuple too, and the long repr of its shapes would bury the advice.
    description = f"a {type(value).__name__}" if isinstance(value, tuple) else f"{value!r:.60}"
    return TypeError(f"{_hook_name(hook)}() returned {description}: {problem}")


def _hook_name(hook: Callable[..., Any]) -> str:
    """Return a hook's name for an error message, such as "MyGame.look"."""
    qualified_name = getattr(hook, "__qualname__", repr(hook))
    return qualified_name.rpartition("<locals>.")[2]
