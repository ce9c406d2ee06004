"""Checking what a game's author wrote, with errors that say which hook returned what."""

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


def overrides(game: GameView[Any], hook: str) -> bool:
    """Return whether a game has a hook of its own in place of the default."""
    return getattr_static(game, hook) is not vars(GameView)[hook]


def check_board(game: GameView[Any], board: object) -> None:
    """Raise ValueError unless a game's figure can show a board."""
    if not isinstance(board, game.rules):
        name, view = game.rules.__name__, type(game).__name__
        if any(each.__qualname__ == game.rules.__qualname__ for each in type(board).__mro__):
            raise ValueError(
                f"the class {name} has been defined again, so this board and {view} have different "
                f"versions of it: run the code that defines {view} and makes the board again"
            )
        raise ValueError(f"board must be a {game.title} board, not {board!r:.60}")
    if np.shape(board.shape) != (2,):
        raise ValueError(f"{board.name}.shape must be (rows, cols), not {board.shape!r:.60}")
    if not isinstance(board.score, Real | None):
        raise ValueError(f"{board.name}.score must be one number, not {board.score!r:.60}")
    if max(board.shape) > MAX_SIDE:
        size = "{}x{}".format(*board.shape)
        raise ValueError(f"a figure shows at most {MAX_SIDE}x{MAX_SIDE} cells, not {size}")


def call_for_one(kind: Any, hook: Callable[[], _T]) -> _T:
    """Call a hook that must return one value of a kind, which may be a union with None."""
    if fault := _fault(value := hook(), kind):
        raise _error(hook, value, fault)
    return value


def call_for_many(kind: type, hook: Callable[..., Iterable[_T]], *args: Any) -> tuple[_T, ...]:
    """Call a hook that must return any number of values of a kind."""
    values = hook(*args)
    # A Button alone is a tuple too, so a forgotten comma would pass for several.
    if not isinstance(values, Iterable) or hasattr(values, "_fields") or isinstance(values, str):
        raise _error(hook, values, "it must return a tuple, with a comma even after one item")
    values = tuple(values)
    for value in values:
        if fault := _fault(value, kind):
            raise _error(hook, value, fault)
    return values


def checked_codes(hook: Callable[[Any, View], Any], board: Any, view: View) -> np.ndarray:
    """Return a copy of a game's ``codes`` for a view. The hook may give the whole board's."""
    answer, shape = hook(board, view), tuple(each.stop - each.start for each in view)
    try:
        codes = np.array(answer)
    except ValueError:  # rows of unequal lengths
        codes = np.array(None)
    if codes.shape not in (shape, board.shape):
        got = f"an array of shape {codes.shape}" if codes.ndim else f"{answer!r:.80}"
        wanted = f"an integer for each cell of board[view], in shape {shape}"
        raise ValueError(f"{_name(hook)}() returned {got}: it must return {wanted}")
    return codes if codes.shape == shape else codes[view]


def checked_look(hook: Callable[[int], Look], code: int) -> Look:
    """Return a game's ``look`` for a code, in a form that can be hashed."""
    try:
        look = hook(code)
    except TypeError as error:  # such as text(3, ...)
        raise TypeError(f"{_name(hook)}({code!r}) failed: {error}") from error
    if fault := _fault(look, Look):
        raise _error(hook, look, fault)
    color = look.color if isinstance(look.color, str) else to_hex(look.color, True)
    return Look(color, tuple(look.glyph), look.raised)


def _fault(value: object, kind: Any) -> str:
    """Return what is wrong with a value, or "" if nothing is."""
    if not isinstance(value, kind):
        return f"that is not a {getattr(kind, '__args__', [kind])[0].__name__}"
    if not isinstance(value, tuple):
        return ""
    for name in _text_fields(type(value)):
        if not isinstance(getattr(value, name), str):
            return f"its {name} must be text, so use str()"
    match value:
        case Message(tone=tone) if not isinstance(getattr(Theme, tone, None), str):
            return 'its tone must name a colour of the theme, such as "good"'
        case Panel(rows=rows) if not all(_all_are(str, row) and len(row) == 2 for row in rows):
            return "its rows must be a tuple of pairs of texts"
        case Look(glyph=glyph) if not _all_are(Shape, glyph):
            return 'its glyph must be a tuple of shapes, such as (text("3", "red"),) with its comma'
        case Look(color, glyph):
            for each in (color, *(shape.color for shape in glyph)):
                if not is_color_like(each):
                    return f"{each!r} is not a colour: give a name, or three numbers from 0 to 1"
    return ""


@cache
def _text_fields(kind: type) -> list[str]:
    fields = kind.__annotations__.items() if hasattr(kind, "_fields") else ()
    return [name for name, each in fields if each is str and name != "color"]


def _all_are(kind: type, values: object) -> bool:
    return isinstance(values, tuple | list) and all(isinstance(each, kind) for each in values)


def _error(hook: Callable[..., Any], value: object, fault: str) -> TypeError:
    fault = "is a `return` missing?" if value is None else fault
    # A Look is a tuple too, and the repr of its shapes would drown the advice.
    what = f"a {type(value).__name__}" if isinstance(value, tuple) else f"{value!r:.60}"
    return TypeError(f"{_name(hook)}() returned {what}: {fault}")


def _name(hook: Callable[..., Any]) -> str:
    return getattr(hook, "__qualname__", repr(hook)).rpartition("<locals>.")[2]
