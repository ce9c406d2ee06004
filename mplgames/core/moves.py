"""The `move` decorator, and what a game with a history adds to each move.

There, a move that raises changes nothing, and a user's rules find `random` and `numpy.random`
seeded, so that the move does the same when it is played again.
"""

import inspect
import threading
from collections.abc import Callable
from functools import partial, wraps
from math import prod
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from .board_base import BoardBase, Move
from .fingerprints import fingerprint
from .global_random import AGENT_THREADS, move_seed, seeded
from .guards import tables_of
from .rng import unrelated_seed
from .validation import IllegalMoveError

_B = TypeVar("_B", bound=BoardBase)
_P = ParamSpec("_P")
#: What chance decided in a move.
Outcomes = tuple[Any, ...]

#: A built-in board with more cells is not copied before each move. Its history rebuilds it.
_MOST_CELLS_COPIED = 10_000
#: The most times that a move is played to get a result that no agent's thread has disturbed.
_MOST_REPEATS = 5
#: Saves hold ``(_ATTEMPT, n)`` as the first outcome of a move that was refused n times before.
_ATTEMPT = "attempt at this move"

_NUMPY_FALSE: object = np.False_


def move(method: Callable[Concatenate[_B, _P], bool | None]) -> Callable[Concatenate[_B, _P], bool]:
    """Mark a method of a `Rules` class as a move, which views, history and saves then follow.

    The method takes plain values (numbers and strings). It returns False if it changed nothing,
    and raises ValueError for bad arguments before it changes anything.
    """
    call: Callable[..., bool | None] = method

    @wraps(method)
    def make_move(*args: Any, **kwargs: Any) -> bool:
        board: BoardBase = args[0]  # left among `args`, which is quicker to pass on whole
        if board._move_outcomes is not None:  # part of a larger move, which alone is announced
            result = method(*args, **kwargs)
            return result is not False and result is not _NUMPY_FALSE
        is_ours = board._is_built_in
        if board._observers or (not is_ours and board._move_script is not None):
            return _make_with_care(method, board, args[1:], kwargs)
        # Searches spend their time here, so this is `_call` written out. A user's board checks each
        # assignment, which `__dict__` avoids, but on our boards `__dict__` would slow every read.
        if board._move_rng is not None:  # left from `__init__`
            board._move_rng = None
        try:
            if is_ours:
                board._move_outcomes = []
            else:
                board.__dict__["_move_outcomes"] = []
            # Python calls a function sooner when it is not handed `*args`.
            is_usual = len(args) == 2 and not kwargs
            result = call(board, args[1]) if is_usual else call(*args, **kwargs)
        finally:
            if is_ours:
                board._move_outcomes = board._move_script = None
            else:
                board.__dict__["_move_outcomes"] = None
            if board._move_rng is not None:
                board._move_rng = None
        if result is False or result is _NUMPY_FALSE:
            return False
        if is_ours:
            board.turn += 1
        else:
            board.__dict__["turn"] += 1
        return True

    make_move.__dict__["is_move"] = True
    return make_move


def register_moves(rules: type[BoardBase]) -> None:
    """Add a new class's moves to its `move_names`. An override of a move needs no decorator."""
    for name, member in list(vars(rules).items()):
        if getattr(member, "is_move", False):
            rules.move_names |= {name}
        elif name in rules.move_names:
            setattr(rules, name, move(member))


def history_of(board: BoardBase) -> Any:
    """Return the `History` that follows a board, or None."""
    for observer in board._observers:
        if hasattr(observer, "board_at"):
            return observer
    return None


def _make_with_care(method: Any, board: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """Make a move that is observed, or play a user's move again, and tell any observers."""
    script = None
    if board._move_script is not None:
        script = tuple(board._move_script)
        board._move_script = None
    if not board._observers:
        return _call_with_dice(partial(method, board, *args, **kwargs), board, script) is not None

    args = _recorded_arguments(method, board, args, kwargs)
    made: Move = (method.__name__, *args)
    body = partial(method, board, *args)
    history = history_of(board)
    if history is None:
        is_replay = script is not None and not board._is_built_in
        call = _call_with_dice if is_replay else _call
        return _announce(board, made, call(body, board, script))

    cursor = history.cursor
    is_huge = board._is_built_in and prod(board.shape) > _MOST_CELLS_COPIED
    before = None if is_huge else _copy(board)
    try:
        if board._is_built_in:
            return _announce(board, made, _call(body, board, script))
        return _announce(board, made, _call_users_move(body, board, script, made))
    except BaseException as error:
        # Once the history has the move, an error is a listener's, and the move stands.
        if history.cursor == cursor:
            if before is not None:
                board.restore(before)
            elif not isinstance(error, IllegalMoveError):  # which our moves raise before any change
                board.restore(history.board_at(cursor))
        raise


def _recorded_arguments(
    method: Any, board: BoardBase, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """Return the very arguments that a move will get when it is played again."""
    if kwargs:
        bound = inspect.signature(method).bind(board, *args, **kwargs)
        bound.apply_defaults()
        if kwargs.keys() & bound.kwargs:
            raise TypeError(f"undo cannot keep keyword-only arguments of {method.__name__}")
        args = bound.args[1:]
    return tuple([each.item() if isinstance(each, np.generic) else each for each in args])


def _announce(board: BoardBase, made: Move, outcomes: Outcomes | None) -> bool:
    if outcomes is None:
        return False
    for observer in board._observers:
        observer(made, outcomes)
    return True


def _call(body: Callable[[], Any], board: BoardBase, script: Outcomes | None) -> Outcomes | None:
    """Run the body of a move and count the turn. Return its outcomes, or None if it is refused."""
    outcomes: list[Any] = []
    try:
        board._move_outcomes = outcomes
        board._move_script = None if script is None else iter(script)
        board._move_rng = None
        result = body()
    finally:
        board._move_outcomes = board._move_script = board._move_rng = None
    if result is False or result is _NUMPY_FALSE:
        return None
    object.__setattr__(board, "turn", board.turn + 1)
    return tuple(outcomes)


def _call_users_move(
    body: Callable[[], Any], board: Any, script: Outcomes | None, made: Move
) -> Outcomes | None:
    """Do what `_call` does for a user's rules in a game with a history."""
    tables = tables_of(board.__class__)
    tables.note()
    try:
        # A move that is refused after a bad roll must get another roll when it is tried again.
        outcomes = _call_with_dice(body, board, script, board._refusals.count(repr(made)))
    finally:
        tables.check()
    if outcomes is None:
        board._refusals += (repr(made),)
    else:
        board._refusals = ()
        _ = board.over  # a `status` that fails on the new board is this move's failure
    return outcomes


def _call_with_dice(
    body: Callable[[], Any], board: Any, script: Outcomes | None, attempt: int = 0
) -> Outcomes | None:
    """Do what `_call` does, with the global generators seeded for this turn and attempt."""
    match script:
        case [[str(word), int(number)], *rest] if word == _ATTEMPT:
            attempt, script = number, tuple(rest)
        case [*_]:
            attempt = 0
    seed = move_seed(board.seed, board.turn + 1)
    if attempt:
        seed = unrelated_seed(seed, attempt) % 2**32

    def call() -> Outcomes | None:
        with seeded(seed):
            return _call(body, board, script)

    is_disturbed = bool(AGENT_THREADS - {threading.get_ident()})
    outcomes = _until_two_agree(call, board) if is_disturbed else call()
    return ((_ATTEMPT, attempt), *outcomes) if attempt and outcomes is not None else outcomes


def _until_two_agree(call: Callable[[], Outcomes | None], board: Any) -> Outcomes | None:
    """Repeat a move until it gives the same board twice running.

    The global generators are one for all threads, so an agent that is thinking on another thread
    now and then takes a number that was meant for the move.
    """
    before = _copy(board)
    outcomes = call()
    for _ in range(_MOST_REPEATS):
        previous = fingerprint(board)
        board.restore(before)
        outcomes = call()
        if fingerprint(board) == previous:
            break
    return outcomes


def _copy(board: _B) -> _B:
    """Return a whole copy of a board, even if its class has a `copy` that leaves things out."""
    twin = object.__new__(type(board))
    twin._take_state(board)
    return twin
