"""Whose fault it is when a move raises an error: the agent's, or that of a user's rules."""

from contextlib import suppress
from reprlib import repr as brief
from typing import Any

from ...core.rules import Move, Rules
from ...core.validation import UnplayableError
from .errors import describe
from .schedule import GameInPlay

#: What a move usually raises when it is given arguments that make no sense.
BAD_ARGUMENTS = (ValueError, TypeError, LookupError)


def check_failed_move(game: GameInPlay, move: Move, error: Exception) -> None:
    """Raise UnplayableError if the rules are to blame for the error that `move` raised."""
    listed = _moves_of(game.board, game.board.actions)
    if move in listed:
        problem = _problem_with_action(game, move, error)
    elif isinstance(error, BAD_ARGUMENTS) or any(each[:1] == move[:1] for each in listed):
        problem = ""
    else:
        problem = "failed on"
    if problem:
        message = f"the rules of {game.board.name} {problem} {brief(move)}: {describe(error)}"
        raise UnplayableError(message) from error


def check_next_moves(game: GameInPlay) -> None:
    """Raise any mistake that `Rules` detects in the next move. An agent that looks ahead met it."""
    for action in game.board.actions:
        try:
            game.board.copy().play(action)
        except UnplayableError:
            raise
        except Exception:
            continue


def _problem_with_action(game: GameInPlay, move: Move, error: Exception) -> str:
    """Return what the rules did wrong with one of their own actions, or "" if they refused it."""
    try:
        before = game.replayed()  # the failed move may have left the board half changed
    except Exception:
        return ""
    try:
        legal = _moves_of(before.board, before.legal_moves())
    except Exception:
        return "failed on"
    if move in legal:
        return "failed on the legal move"
    if not legal:
        return "allow no move in a game that is not over, not even"
    state = repr(before.board.get_state())
    with suppress(Exception):
        before.play(move)
    is_default = type(before.board).legal_moves is Rules.legal_moves
    if is_default and repr(before.board.get_state()) != state:
        return "changed the board and then refused"
    return ""


def _moves_of(board: Rules, actions: Any) -> list[Move]:
    moves = []
    for action in actions:
        with suppress(ValueError):  # an action that stands for no move just now
            moves += board.moves_for(action)
    return moves
