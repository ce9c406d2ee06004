"""Helpers that create boards and play them, shared by the storage tests."""

import numpy as np

from mplgames import game2048, minesweeper
from mplgames.core.history import History
from mplgames.core.session import Session


def unseen(board):
    """Mark a seeded board as unknown to the player, so that it can set records."""
    board._set(known=False)
    return board


def mines(seed=1, **settings):
    """Return a Minesweeper board that can set records."""
    return unseen(minesweeper.Board(seed=seed, **settings))


def tiles(seed=1, **settings):
    """Return a 2048 board that can set records."""
    return unseen(game2048.Board(seed=seed, **settings))


def start(board):
    """Return a new session on `board`."""
    return Session(History(board))


def slide(session, count=10**9):
    """Play 2048 by hand for `count` moves, or to the end."""
    for _ in range(count):
        legal = session.board.legal_moves
        if not legal:
            return
        session.history.play(("move", legal[session.board.turn % len(legal)]))


def lose(session):
    """Lose a game of Minesweeper by hand."""
    session.history.play(("reveal", 0, 0))
    session.history.play(("reveal", *np.argwhere(session.board.mines)[0]))


def win(session):
    """Win a game of Minesweeper by hand."""
    session.history.play(("reveal", 0, 0))
    for cell in np.argwhere(~session.board.mines):
        session.history.play(("reveal", *cell))


def course(history):
    """Return the states, steps and counts that two copies of one game must agree on."""
    states = history.start.get_state(), history.board.get_state()
    counts = history.board.turn, history.cursor, history.clicks, history.ended
    return states, list(history.steps), counts
