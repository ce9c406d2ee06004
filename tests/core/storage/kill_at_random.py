"""Kill a playing process again and again, and check what each death leaves behind.

It runs in a process of its own, because forking is safe only where there are no other threads.
"""

import os
import random
import signal
import time

import filelock  # noqa: F401  (imported once here, not in every child)
from sessions import slide, start, tiles

from mplgames.core.records import Recorder, summaries
from mplgames.core.storage.journal import Journal, resume


def play_until_killed(pipe):
    """Report each move once it has been made."""
    session = resume(tiles(size=3)) or start(tiles(None, size=3))
    Recorder(session, print)
    Journal(session, print)
    while True:
        if session.board.over:
            session.restart(tiles(None, size=3))
        slide(session, 1)
        history, board = session.history, session.board
        os.write(pipe, f"{history.id} {history.cursor} {board.score} {board.over:d}\n".encode())


def reports_of_one_life(seconds):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            play_until_killed(writer)
        finally:
            os._exit(1)
    os.close(writer)
    with open(reader) as pipe:
        first = [pipe.readline()] if seconds > 0.002 else []  # the others die while resuming
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        return [line.split() for line in first + pipe.readlines()]


def main(kills):
    chance, finished, resumed, last = random.Random(0), set(), 0, None
    for _ in range(kills):
        reports = reports_of_one_life(chance.uniform(0, 0.015))
        finished |= {game for game, _, _, over in reports if over == "1"}
        recorded = {game.id for s in summaries() for game in s.games if game.result}
        assert finished <= recorded
        last = reports[-1] if reports else last
        if last and last[0] not in recorded:
            session = resume(tiles(size=3))
            assert session.history.id == last[0]
            assert session.history.board_at(int(last[1])).score == int(last[2])
            assert session.history.cursor >= int(last[1])
            session.slot.close()
            resumed += 1
    print(resumed, len(finished))
