"""Deciding whether the agent or a user's rules are at fault when a move raises an error."""

from contextlib import suppress
from reprlib import repr as brief
from typing import Any

from ...core.rules import Move, Rules
from ...core.validation import UnplayableError
from .game_in_play import GameInPlay
from .tracebacks import describe

#: What a move usually raises when it is given arguments that make no sense.
BAD_ARGUMENTS = (ValueError, TypeError, LookupError)


def check_failed_move(game: GameInPlay, move: Move, error: Exception) -> None:
    """Raise UnplayableError if the rules are to blame for the error that `move` raised."""
    listed = _moves_for_actions(game.board, game.board.actions)
    if move in listed:
        problem = _problem_with_action(game, move, error)
    elif isinstance(error, BAD_ARGUMENTS) or any(other[:1] == move[:1] for other in listed):
        problem = ""  # the agent gave a move arguments that the rules do not list
    else:
        problem = "failed on"
    if problem:
        message = f"the rules of {game.board.name} {problem} {brief(move)}: {describe(error)}"
        raise UnplayableError(message) from error


def check_next_moves(game: GameInPlay) -> None:
    """Try each action on a copy of the board, and let any UnplayableError propagate.

    An agent that looks ahead may have raised only because it met this mistake in the rules.
    """
    for action in game.board.actions:
        try:
            game.board.copy().play(action)
        except UnplayableError:
            raise
        except Exception:
            continue


def _problem_with_action(game: GameInPlay, move: Move, error: Exception) -> str:
    """Describe how the rules mishandled a move from their own `actions`.

    Return "" if they refused the move properly.
    """
    try:
        before = game.replayed()  # the failed move may have left the board half changed
    except Exception:
        return ""
    try:
        legal = _moves_for_actions(before.board, before.legal_moves())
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


def _moves_for_actions(board: Rules, actions: Any) -> list[Move]:
    """Return all the moves that these actions stand for on this board."""
    moves = []
    for action in actions:
        with suppress(ValueError):  # an action that stands for no move just now
            moves += board.moves_for(action)
    return moves
