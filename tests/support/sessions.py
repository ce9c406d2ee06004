"""Ways to play that the storage tests share."""

import numpy as np

from mplgames import game2048, minesweeper
from mplgames.core.history import History
from mplgames.core.session import Session


def unseen(board):
    """Pass a seeded board off as one that the player cannot know."""
    vars(board)["known"] = False
    return board


def mines(seed=1, **settings):
    return unseen(minesweeper.Board(seed=seed, **settings))


def tiles(seed=1, **settings):
    return unseen(game2048.Board(seed=seed, **settings))


def start(board):
    return Session(History(board))


def slide(session, count=10**9):
    """Play 2048 by hand for `count` moves, or to the end."""
    for _ in range(count):
        if not (legal := session.board.legal_moves):
            return
        session.history.play(("move", legal[session.board.turn % len(legal)]))


def lose(session):
    session.history.play(("reveal", 0, 0))
    session.history.play(("reveal", *np.argwhere(session.board.mines)[0]))


def win(session):
    session.history.play(("reveal", 0, 0))
    for cell in np.argwhere(~session.board.mines):
        session.history.play(("reveal", *cell))


def course(history):
    """All that two copies of one game must agree on."""
    states = history.start.get_state(), history.board.get_state()
    counts = history.board.turn, history.cursor, history.clicks, history.ended
    return states, list(history.steps), counts
