"""What a history adds to a move: seeded dice, and no trace of a move that raises."""

# ruff: noqa: NPY002

import random
import sys
import threading
from dataclasses import dataclass

import numpy as np
import pytest

from mplgames import evaluate, game2048, minesweeper
from mplgames.core.agents import Player
from mplgames.core.history import History
from mplgames.core.rules import new_board
from mplgames.core.storage.saves import from_bytes, to_bytes
from mplgames.toolkit import Rules, move


def followed(board):
    history = History(board)
    history.listen(lambda *events: None)
    return history


@dataclass
class Pawn:
    place: float = 0


class Derby(Rules):
    shape, actions = (1, 1), (("roll",),)

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.pawns = [Pawn(place) for place in random.sample(range(10**6), 2)]

    @property
    def score(self):
        return self.pawns[0].place

    @property
    def status(self):
        return "won" if self.turn >= 70 else "playing"

    @move
    def roll(self):
        self.pawns[0].place += random.randint(1, 6)
        self.pawns[1].place += np.random.normal()

    @move
    def roll_a_six(self):
        if random.randint(1, 6) != 6:
            return False
        self.pawns[0].place += self.chance(random.random) + random.random()


def test_plain_dice_come_back_in_undo_redo_and_a_save():
    history = followed(board := new_board(Derby))
    keys = [board.key()]
    while not board.over:
        board.roll()
        keys.append(board.key())
    assert (
        len({round(np.diff([history.board_at(n).score for n in (k, k + 1)])[0]) for k in range(20)})
        > 3
    )
    for cursor in (69, 64, 3, 0, 63, 70):
        history.seek(cursor)
        assert board.key() == keys[cursor]
    assert from_bytes(to_bytes(history)).board.key() == keys[-1]
    assert not board.known


@pytest.mark.parametrize("seed", [1, None])
def test_a_board_that_was_shuffled_by_plain_random_follows_its_seed(seed):
    board = new_board(Derby, seed=seed)
    assert board.key() == new_board(Derby, seed=board.seed).key()
    assert board.known == (seed is not None)
    assert from_bytes(to_bytes(followed(board))).board.key() == board.key()


def test_a_seed_gives_the_dice_that_an_evaluation_had():
    results = evaluate(lambda board: ("roll",), Derby(), games=1)
    board = followed(Derby()).board.fresh(int(results.seeds[0]))
    followed(board)
    board.play([("roll",)] * 70)
    assert board.score == results.scores[0]


def test_the_global_generators_are_left_as_they_were_found():
    def draws(between):
        random.seed(1)
        np.random.seed(1)
        first = random.gauss(), np.random.normal()  # each keeps a spare number
        between()
        return first, random.gauss(), random.random(), *np.random.normal(size=2)

    def play():
        history = followed(board := new_board(Derby))
        board.play(board.legal_moves * 2)
        history.seek(1)
        with pytest.raises(TypeError):
            board.roll("too many")

    assert draws(play) == draws(lambda: None)


def test_a_board_with_no_history_draws_as_any_code_does():
    board = Derby()
    before = board.score
    random.seed(5)
    board.roll()
    assert board.score - before == random.Random(5).randint(1, 6)


def test_a_move_that_a_bad_roll_refuses_gets_another_roll():
    history = followed(board := new_board(Derby, seed=1))
    made = [board.roll_a_six() for _ in range(60)]
    assert 3 < sum(made) == history.cursor < 20
    assert history.board_at(history.cursor).key() == board.key()
    assert from_bytes(to_bytes(history)).board.key() == board.key()


def test_an_agent_that_is_thinking_cannot_take_a_moves_numbers():
    asked, taken, done = threading.Semaphore(0), threading.Semaphore(0), []

    def agent(board):
        taken.release()
        while asked.acquire() and not done:
            random.random()
            taken.release()

    class Interrupted(Derby):
        def roll(self):
            if self.turn == 0 and not interruptions:
                interruptions.append(asked.release())
                taken.acquire()
            super().roll()
            self.pawns[0].place += random.random()

    interruptions = []
    history = followed(board := Interrupted())
    thread = threading.Thread(target=Player(agent, seed=1).ask, args=[None], daemon=True)
    thread.start()
    taken.acquire()
    board.roll()
    done.append(True)
    asked.release()
    thread.join()
    assert interruptions and history.board_at(1).key() == board.key()


class Leaky(minesweeper.Board):
    def flood(self, row, col):
        if row == 0:
            raise IndexError("off the edge")
        return super().flood(row, col)


def test_a_flood_that_fails_lays_no_mines():
    history, straight = followed(board := Leaky(seed=1)), Leaky(seed=1)
    with pytest.raises(IndexError):
        board.reveal(0, 0)
    assert (board.status, board.mines.any(), history.cursor) == ("ready", False, 0)
    board.reveal(5, 5)
    straight.reveal(5, 5)
    assert board.key() == straight.key() == from_bytes(to_bytes(history)).board.key()


def test_a_move_after_which_the_status_fails_is_taken_back():
    class Fragile(Derby):
        status = property(lambda self: "win" if self.turn else "playing")

    history = followed(board := Fragile())
    with pytest.raises(ValueError, match="status must be one of"):
        board.roll()
    assert (board.key(), board.turn, history.cursor) == (history.start.key(), 0, 0)


def test_a_move_stands_if_only_a_listener_fails():
    history = followed(board := Derby())
    history.listen(lambda *events: "move" in events and 1 / 0)
    with pytest.raises(ZeroDivisionError):
        board.roll()
    assert (board.turn, history.cursor) == (1, 1)


def interrupt_at(line_number, files):
    """Return a trace function that interrupts at the nth line that runs in some files."""
    lines = iter(range(1, 10**9))

    def trace(frame, event, argument):
        if event == "line" and next(lines) == line_number:
            raise KeyboardInterrupt
        return trace

    return lambda frame, *_: trace if frame.f_code.co_filename.endswith(files) else None


@pytest.mark.parametrize(
    ("make", "moves"),
    [
        (lambda: minesweeper.Board(seed=1), [("flag", 0, 0), ("reveal", 3, 3)]),
        (
            lambda: minesweeper.Board(rows=101, cols=101, mines=2500, seed=1),
            [("flag", 0, 0), ("reveal", 3, 3)],
        ),
        (lambda: game2048.Board(seed=1), [("move", "left"), ("move", "down")]),
        (lambda: new_board(Derby, seed=1), [("roll",), ("roll",)]),
    ],
)
def test_an_interrupt_at_any_line_of_a_move_changes_nothing(make, moves):
    history, straight = followed(board := make()), followed(make()).board
    board.play(moves[0])
    before, tracer = board.key(), sys.gettrace()
    for line_number in range(1, 1000):
        sys.settrace(interrupt_at(line_number, ("board.py", "test_moves.py")))
        try:
            board.play(moves[1])
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(tracer)
        if history.cursor == 2:
            break
        assert (board.key(), board.turn) == (before, 1)
    straight.play(moves)
    assert line_number > 2 and board.key() == straight.key()


def test_a_click_on_a_huge_built_in_board_copies_nothing(monkeypatch):
    board = followed(minesweeper.Board(rows=300, cols=300, mines=9)).board
    monkeypatch.setattr(minesweeper.Board, "_take_state", None)
    assert board.flag(0, 0)
    with pytest.raises(ValueError, match="off the"):
        board.flag(300, 0)


@pytest.mark.parametrize("make", [lambda: [[0, 0]], lambda: {0: [0, 0]}, lambda: np.zeros((1, 2))])
@pytest.mark.parametrize("use", [lambda b: b.legal_moves, lambda b: followed(b).board.mark(0)])
def test_a_move_that_changes_its_class_is_named_and_taken_back(make, use):
    class Marks(Rules):
        shape, actions = (1, 2), [("mark", 0), ("mark", 1)]
        cells = make()

        @move
        def mark(self, col):
            self.cells[0][col] = 1

    board = Marks()
    for _ in range(2):
        with pytest.raises(ValueError, match="changed `cells`, which is kept on the class Marks"):
            use(board)
        assert (list(board.cells[0]), board.turn) == ([0, 0], 0)


def test_a_class_may_keep_a_cache_and_its_tables_may_be_edited_between_moves():
    class Jumps(Derby):
        lengths, seen_cache = [1], set()

        def roll(self):
            self.seen_cache.add(self.turn)
            self.pawns[0].place = self.lengths[0]

    board = Jumps()
    assert board.legal_moves == [("roll",)]
    Jumps.lengths[0] = 2
    assert board.legal_moves == [("roll",)] and Jumps.lengths == [2]


def test_an_action_that_raises_halfway_does_not_spoil_the_next_trial():
    class Steps(Rules):
        actions, place = (("step", -1), ("step", 0), ("step", 1)), 0

        @move
        def step(self, way):
            self.place += way
            if self.place < 0:
                raise ValueError("off the board")

    assert Steps().legal_moves == [("step", 0), ("step", 1)]
