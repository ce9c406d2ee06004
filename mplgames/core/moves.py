"""The `move` decorator, and the extra steps around each move in a game with a history.

In such a game, a move that raises changes nothing. A user's rules also find `random` and
`numpy.random` seeded, so that a move has the same result when it is replayed.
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
#: The values that `Rules.chance` returned during one move.
Outcomes = tuple[Any, ...]

#: A built-in board with more cells is not copied before each move. If a move fails, the board is
#: rebuilt from its history instead.
_MOST_CELLS_COPIED = 10_000
#: The most times that a move is repeated to get a result that no agent's thread has disturbed.
_MOST_REPEATS = 5
#: Saves hold ``(_ATTEMPT, n)`` as the first outcome of a move that was refused n times before.
_ATTEMPT = "attempt at this move"

_NUMPY_FALSE: object = np.False_


def move(method: Callable[Concatenate[_B, _P], bool | None]) -> Callable[Concatenate[_B, _P], bool]:
    """Mark a method of a `Rules` class as a move, so that figures, undo and saves follow it.

    The method takes plain values (numbers and strings). It returns False if it changed nothing,
    and raises ValueError for bad arguments before it changes anything.
    """
    call: Callable[..., bool | None] = method

    @wraps(method)
    def make_move(*args: Any, **kwargs: Any) -> bool:
        """Run the move, count the turn, and return whether the board changed."""
        board: BoardBase = args[0]  # `self` stays in `args`, which is quicker to pass on whole
        if board._move_outcomes is not None:  # called by another move, which alone is recorded
            result = method(*args, **kwargs)
            return result is not False and result is not _NUMPY_FALSE
        is_built_in = board._is_built_in
        if board._observers or (not is_built_in and board._recorded_outcomes is not None):
            return _make_recorded_move(method, board, args[1:], kwargs)
        # Searches spend their time here, so the rest is `_run_move` inlined. A user's board has a
        # slow `__setattr__`, which writing to `__dict__` avoids. A built-in board has none, and
        # there touching `__dict__` would slow down every later read of an attribute.
        if board._move_rng is not None:  # left from `__init__`
            board._move_rng = None
        try:
            if is_built_in:
                board._move_outcomes = []
            else:
                board.__dict__["_move_outcomes"] = []
            # A call without `*args` is faster.
            has_one_argument = len(args) == 2 and not kwargs
            result = call(board, args[1]) if has_one_argument else call(*args, **kwargs)
        finally:
            if is_built_in:
                board._move_outcomes = board._recorded_outcomes = None
            else:
                board.__dict__["_move_outcomes"] = None
            if board._move_rng is not None:
                board._move_rng = None
        if result is False or result is _NUMPY_FALSE:
            return False
        if is_built_in:
            board.turn += 1
        else:
            board.__dict__["turn"] += 1
        return True

    make_move.is_move = True  # type: ignore[attr-defined]
    return make_move


def register_moves(rules: type[BoardBase]) -> None:
    """Add a new class's moves to its `move_names`. An override of a move needs no decorator."""
    for name, member in list(vars(rules).items()):
        if getattr(member, "is_move", False):
            rules.move_names |= {name}
        elif name in rules.move_names:
            setattr(rules, name, move(member))


def history_of(board: BoardBase) -> Any:
    """Return the `History` that records a board's moves, or None."""
    for observer in board._observers:
        if hasattr(observer, "board_at"):
            return observer
    return None


def _make_recorded_move(
    method: Any, board: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> bool:
    """Make a move on a board that has observers, or replay a move of a user's rules.

    Notifies the observers, and returns whether the board changed. If the board has a history, a
    move that raises is rolled back.
    """
    recorded = None
    if board._recorded_outcomes is not None:
        recorded = tuple(board._recorded_outcomes)
        board._recorded_outcomes = None
    if not board._observers:
        body = partial(method, board, *args, **kwargs)
        return _run_seeded_move(body, board, recorded) is not None

    args = _recorded_arguments(method, board, args, kwargs)
    made: Move = (method.__name__, *args)
    body = partial(method, board, *args)
    history = history_of(board)
    if history is None:
        is_replay = recorded is not None and not board._is_built_in
        call = _run_seeded_move if is_replay else _run_move
        return _notify_observers(board, made, call(body, board, recorded))

    cursor = history.cursor
    is_huge = board._is_built_in and prod(board.shape) > _MOST_CELLS_COPIED
    before = None if is_huge else _complete_copy(board)
    try:
        if board._is_built_in:
            return _notify_observers(board, made, _run_move(body, board, recorded))
        return _notify_observers(board, made, _run_users_move(body, board, recorded, made))
    except BaseException as error:
        # If the history has recorded the move, the error came from a listener: the move stands.
        if history.cursor == cursor:
            if before is not None:
                board.restore(before)
            elif not isinstance(error, IllegalMoveError):  # that is raised before any change
                board.restore(history.board_at(cursor))
        raise


def _recorded_arguments(
    method: Any, board: BoardBase, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """Return a move's arguments as a history stores them: positional, with no numpy scalars.

    The move is called with these, so that it gets the same arguments when it is replayed.
    """
    if kwargs:
        bound = inspect.signature(method).bind(board, *args, **kwargs)
        bound.apply_defaults()
        if kwargs.keys() & bound.kwargs:
            raise TypeError(f"undo cannot keep keyword-only arguments of {method.__name__}")
        args = bound.args[1:]
    return tuple([arg.item() if isinstance(arg, np.generic) else arg for arg in args])


def _notify_observers(board: BoardBase, made: Move, outcomes: Outcomes | None) -> bool:
    """Call the board's observers and return True, unless `outcomes` is None: a refused move."""
    if outcomes is None:
        return False
    for observer in board._observers:
        observer(made, outcomes)
    return True


def _run_move(
    body: Callable[[], Any], board: BoardBase, recorded: Outcomes | None
) -> Outcomes | None:
    """Run the body of a move, and count the turn.

    Returns the move's random outcomes, or None if the move returned False. To replay a move, pass
    its `recorded` outcomes.
    """
    outcomes: list[Any] = []
    try:
        board._move_outcomes = outcomes
        board._recorded_outcomes = None if recorded is None else iter(recorded)
        board._move_rng = None
        result = body()
    finally:
        board._move_outcomes = board._recorded_outcomes = board._move_rng = None
    if result is False or result is _NUMPY_FALSE:
        return None
    object.__setattr__(board, "turn", board.turn + 1)
    return tuple(outcomes)


def _run_users_move(
    body: Callable[[], Any], board: Any, recorded: Outcomes | None, made: Move
) -> Outcomes | None:
    """Run a move of a user's rules in a game with a history, and return its outcomes or None.

    Seeds the global generators, and raises if the move changes a table on the class.
    """
    tables = tables_of(board.__class__)
    tables.snapshot()
    try:
        # A move that is refused after a bad roll must get another roll when it is tried again.
        attempt = board._refused_moves.count(repr(made))
        outcomes = _run_seeded_move(body, board, recorded, attempt)
    finally:
        tables.check()
    if outcomes is None:
        board._refused_moves += (repr(made),)
    else:
        board._refused_moves = ()
        _ = board.over  # if `status` raises on the new board, this move must be rolled back
    return outcomes


def _run_seeded_move(
    body: Callable[[], Any], board: Any, recorded: Outcomes | None, attempt: int = 0
) -> Outcomes | None:
    """Run a move with `random` and `numpy.random` seeded, and return its outcomes or None.

    The seed depends on the board's seed, the turn and `attempt`, which is how often this move has
    just been refused. A replay reads the attempt from the recorded outcomes.
    """
    match recorded:
        case [[str(word), int(number)], *rest] if word == _ATTEMPT:
            attempt = number
            recorded = tuple(rest)
        case [*_]:
            attempt = 0
    seed = move_seed(board.seed, board.turn + 1)
    if attempt:
        seed = unrelated_seed(seed, attempt) % 2**32

    def call() -> Outcomes | None:
        """Run the move once, with the global generators seeded."""
        with seeded(seed):
            return _run_move(body, board, recorded)

    is_agent_thinking = bool(AGENT_THREADS - {threading.get_ident()})
    outcomes = _repeat_until_two_runs_agree(call, board) if is_agent_thinking else call()
    if attempt and outcomes is not None:
        return (_ATTEMPT, attempt), *outcomes
    return outcomes


def _repeat_until_two_runs_agree(
    call: Callable[[], Outcomes | None], board: Any
) -> Outcomes | None:
    """Repeat a move from the same state until two runs in a row give the same board.

    All threads share the global generators, so an agent that is thinking on another thread can
    take a random number that was meant for the move. Returns the last run's outcomes.
    """
    before = _complete_copy(board)
    outcomes = call()
    for _ in range(_MOST_REPEATS):
        previous = fingerprint(board)
        board.restore(before)
        outcomes = call()
        if fingerprint(board) == previous:
            break
    return outcomes


def _complete_copy(board: _B) -> _B:
    """Return a complete copy of a board, even if its class overrides `copy` to omit things."""
    clone = object.__new__(type(board))
    clone._take_state(board)
    return clone
