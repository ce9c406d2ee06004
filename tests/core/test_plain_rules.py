"""Copies, chance, names and actions, on rules written as students write them."""

import random
import re
import threading
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pytest

from mplgames import game2048, minesweeper
from mplgames.core import agents
from mplgames.core.history import History
from mplgames.core.session import Session
from mplgames.core.storage.boards import board_document, board_from_document
from mplgames.core.storage.saves import read_save, write_save
from mplgames.toolkit import Game, Look, Rules, move

REPLAY_ERROR = "another board"


def followed(board):
    history = History(board)
    history.listen(lambda *events: None)
    return history


@dataclass(eq=False)
class Pawn:
    row: int = 0


class Stepper(Rules):
    """Each `kind` of state comes with a way to step, and a way to count the steps."""

    shape = (1, 1)

    def __init__(self, kind, *, seed=None):
        super().__init__(seed, kind=kind)
        if kind == "objects in a tuple":
            self.pawns = (Pawn(), Pawn())
            self.advance = lambda: setattr(self.pawns[0], "row", self.pawns[0].row + 1)
            self.count = lambda: self.pawns[0].row
        elif kind == "a list's methods":
            self.deck = [0] * 9
            self.advance, self.count = self.deck.pop, lambda board=self: 9 - len(board.deck)
        elif kind == "a view":
            self.padded = np.arange(9).reshape(3, 3)
            self.inner = self.padded[1:, 1:]
            self.advance = lambda: np.add(self.inner, 1, out=self.inner)
            self.count = lambda: self.padded[1, 1] - 4
        elif kind == "a read-only view":
            cells = np.zeros(1)
            self.advance = lambda: np.add(cells, 1, out=cells)
            self.shown = cells.view()
            self.shown.flags.writeable = False
            self.count = lambda: self.shown[0]
        else:
            self.settings["steps"] = []
            self.advance = lambda: self.settings["steps"].append(0)
            self.count = lambda: len(self.settings["steps"])

    @move
    def step(self):
        self.advance()


@pytest.mark.parametrize(
    "kind", ["objects in a tuple", "a list's methods", "a view", "a read-only view", "a setting"]
)
def test_a_copy_shares_nothing_that_can_change(kind):
    history = followed(board := Stepper(kind))
    board.step()
    board.step()
    history.seek(1)
    twin = board.observation()
    twin.step()
    twin.step()
    assert (board.count(), twin.count(), history.start.count()) == (1, 3, 0)


@pytest.mark.parametrize("make", [lambda: (n for n in range(3)), threading.Lock])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: (1, [x]), Pawn])
def test_what_cannot_be_copied_is_named(make, wrap):
    board = Stepper("a view")
    board.dealer = wrap(make())
    with pytest.raises(ValueError, match="cannot copy the board's `dealer`"):
        board.copy()


def test_a_board_with_objects_of_its_own_saves_while_they_follow_from_its_settings():
    board = Stepper("objects in a tuple")
    assert board_from_document(board_document(board.copy())).count() == 0
    board.step()
    with pytest.raises(ValueError, match="cannot save the attribute `pawns`"):
        board_document(board)


def test_a_view_is_never_saved_apart_from_its_array():
    board = Stepper("a view")
    loaded = board_from_document(board_document(board))
    loaded.step()
    assert loaded.count() == 1
    with pytest.raises(ValueError, match="cannot save the attribute `inner`"):
        board_document(loaded)


class Roller(Rules):
    shape = (1, 1)

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.rolls = []

    @move
    def roll(self):
        self.rolls.append(self.chance(random.random))

    @move
    def roll_twice(self):
        self.play(("roll",))
        self.copy().roll()
        self.play(("roll",))

    @move
    def deal(self):
        hand = self.chance(lambda: [self.chance(random.random) for _ in range(3)])
        self.rolls += [hand.pop(), self.chance(random.random)]


@pytest.mark.parametrize("name", ["roll_twice", "deal"])
def test_undo_and_redo_give_the_same_dice(name):
    history = followed(board := Roller())
    board.play((name,))
    board.play((name,))
    rolls = list(board.rolls)
    for cursor in (1, 0, 2, 1, 2):
        history.seek(cursor)
        assert (board.rolls, board.turn) == (rolls[: 2 * cursor], cursor)


class Walker(Rules):
    shape = (1, 1)

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.path = []

    @move
    def walk(self, steps=1, way="north", speed=1):
        self.path.append((steps, way, speed))

    @move
    def drift(self):
        self.path.append(np.random.default_rng().random())


@pytest.mark.parametrize("later_moves", [0, 62])
def test_a_game_that_would_come_back_otherwise_is_neither_undone_nor_saved(later_moves, tmp_path):
    session = Session(History(board := Walker()))
    board.drift()
    for _ in range(1 + later_moves):
        board.walk()
    path = list(board.path)
    with pytest.raises(ValueError, match=REPLAY_ERROR):
        write_save(session.history, tmp_path / "game.json")
    with pytest.raises(ValueError, match=REPLAY_ERROR):
        session.undo()
    assert board.path == path
    assert list(tmp_path.iterdir()) == []


class Garden(Rules):
    """Its moves repeat, though a replay has other caches and another order of keys."""

    shape = (1, 1)

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.plants = {(row, row * 7 % 11) for row in range(40)} - {(row, 0) for row in range(40)}
        self.heights, self.cache, self.word = {}, {}, re.compile("[a-z]+")

    @move
    def grow(self, *, twice=False):
        self.heights = {plant: self.heights.get(plant, 0) + 1 for plant in self.plants}

    @move
    def scatter(self):
        self._seeds = random.Random().random()


def test_only_moves_that_do_not_repeat_are_refused(tmp_path):
    session = Session(History(board := Garden()))
    for _ in range(3):
        board.grow()
        board.cache[board.turn] = "read by a hook"
    write_save(session.history, tmp_path / "game.json")
    assert read_save(tmp_path / "game.json").board.heights == board.heights
    assert session.undo() and set(board.heights.values()) == {2}
    with pytest.raises(TypeError, match="keyword-only arguments of grow"):
        board.grow(twice=True)
    board.scatter()
    board.grow()
    with pytest.raises(ValueError, match=REPLAY_ERROR):
        session.undo()


def test_a_replay_never_shows_another_game_than_was_played():
    class Walk(Game):
        rules = Walker

        def codes(self, board, view):
            return [[0]]

        def look(self, code):
            return Look("red")

    game = Walk()
    game.board.drift()
    with pytest.raises(ValueError, match=REPLAY_ERROR):
        game.replay()
    assert game.replayer is None


def test_a_move_is_played_again_with_the_arguments_that_it_had(tmp_path):
    session = Session(History(board := Walker()))
    board.walk(np.int64(2))
    board.walk(speed=3)
    write_save(session.history, tmp_path / "game.json")
    assert session.undo() and session.redo()
    for each in (board, read_save(tmp_path / "game.json").board):
        assert each.path == [(2, "north", 1), (1, "north", 3)]


class Coin(Rules):
    shape = (1, 1)
    actions = (("call", 0), ("call", 1))

    def __init__(self, source, *, seed=None):
        super().__init__(seed, source=source)
        self.score = 0
        self._rng = {
            "stable_rng": None,
            "a kept stable_rng": self.stable_rng(),
            "Random": random.Random(seed),
            "Generator": np.random.default_rng(seed),
            "RandomState": np.random.RandomState(seed),
        }[source]

    @move
    def call(self, side):
        self.score += side == ((self._rng or self.stable_rng()).random() < 0.5)


@pytest.mark.parametrize(
    "source", ["stable_rng", "a kept stable_rng", "Random", "Generator", "RandomState"]
)
def test_an_observation_foretells_no_chance_and_a_plain_copy_all_of_it(source):
    def calls(see):
        board = Coin(source, seed=1)
        for _ in range(100):
            (trial := see(board)).call(0)
            board.call(0 if trial.score > board.score else 1)
        return board.score

    assert calls(Coin.copy) == 100
    assert 35 <= calls(Coin.observation) == calls(Coin.observation) <= 65


def test_a_copy_with_a_seed_has_the_same_state_and_other_luck():
    board = game2048.Board(seed=1)
    futures = [board.copy(seed=seed) for seed in (*range(20), 0)]
    assert {str(each) for each in futures} == {str(board)}
    for each in futures:
        each.play(board.legal_moves[0])
    assert len({str(each) for each in futures}) > 5
    assert str(futures[0]) == str(futures[-1])


@pytest.mark.parametrize("rules", [Roller, minesweeper.Board, game2048.Board])
@pytest.mark.parametrize("name", ["turn", "seed", "known", "settings", "chance", "over", "label"])
def test_assigning_to_a_name_of_ours_says_so(rules, name):
    board = type("Mine", (rules,), {})()
    with pytest.raises(AttributeError, match=f"`{name}` clashes with a name .* in Mine"):
        setattr(board, name, 0)


@pytest.mark.parametrize("change", [lambda turn: 1 - turn, lambda turn: turn + 1])
def test_a_move_that_takes_turns_with_our_counter_is_told(change):
    class Duel(Rules):
        @move
        def wait(self):
            self.turn = change(self.turn)

    with pytest.raises(AttributeError, match=r"`turn` clashes.*`to_move`"):
        Duel().wait()


@pytest.mark.parametrize(
    ("name", "member"),
    [(name, move(lambda self: None)) for name in ("turn", "play", "copy", "score")]
    + [("observe", lambda self: None), ("turn", 0)],
)
def test_defining_a_name_of_ours_says_so(name, member):
    with pytest.raises(ValueError, match=f"`{name}` clashes"):
        type("Mine", (Rules,), {name: member})


def test_a_forgotten_property_is_named():
    with pytest.raises(ValueError, match="put @property above `def status`"):
        type("Mine", (Rules,), {"status": lambda self: "playing"})


class Nim(Rules):
    """Its status asks for the legal moves, and its move asks for the status."""

    shape = (1, 1)
    actions = (("take", 2), ("take", 3), ("take", 4))

    def __init__(self, pile=7, *, seed=None):
        super().__init__(seed, pile=pile)
        self.pile = pile

    @property
    def status(self):
        return "playing" if self.legal_moves else "won"

    @move
    def take(self, count):
        if count == 4 and self.pile == 1:
            raise ValueError("too many")
        if self.over or count > self.pile:
            return np.False_
        self.pile -= count


@pytest.mark.parametrize(("pile", "counts"), [(7, [2, 3, 4]), (3, [2, 3]), (2, [2]), (1, [])])
def test_legal_moves_are_the_actions_that_change_a_copy(pile, counts):
    board = Nim(pile)
    assert board.legal_moves == [("take", count) for count in counts]
    assert (board.pile, board.turn, board.over) == (pile, 0, not counts)


def test_a_mistake_in_actions_does_not_pass_for_an_illegal_move():
    board = Nim()
    board.actions = [("tkae", 2)]
    with pytest.raises(ValueError, match="Nim has no move"):
        _ = board.legal_moves


class NeverUp(game2048.Board):
    def move(self, direction):
        return direction != "up" and not self.over and super().move(direction)


class OddColumnsShut(minesweeper.Board):
    def reveal(self, row, col):
        return col % 2 == 0 and super().reveal(row, col)


BOARDS = [Nim, minesweeper.Board, OddColumnsShut, lambda seed: game2048.Board(3, seed=seed)]
BOARDS += [lambda seed: NeverUp(3, seed=seed)]


@pytest.mark.parametrize("make", BOARDS)
def test_a_random_agent_plays_any_game_and_the_legal_moves_are_exact(make):
    board, player = make(seed=2), agents.Player(agents.random, seed=2)
    while board.legal_moves:
        assert board.legal_moves == [each for each in board.actions if board.copy().play(each)]
        assert list(agents.play_answer(board, player.ask(player.look(board))))
    assert board.over and board.turn


@pytest.mark.parametrize("make", BOARDS)
@pytest.mark.parametrize("kind", [int, np.int64, np.array])
def test_an_agent_may_answer_with_an_actions_number(make, kind):
    board = make(seed=1)
    action = board.legal_moves[-1]
    made = agents.play_answer(board.copy(), kind(board.actions.index(action)))
    assert list(made) == board.moves_for(action)
    for number in (-1, len(board.actions)):
        with pytest.raises(ValueError, match="an action's number must be"):
            list(agents.play_answer(board, kind(number)))


def test_actions_that_are_numbers_stand_for_themselves():
    class Counted(Nim):
        actions = (2, 3, 4)

        def moves_for(self, answer):
            return [("take", answer)]

    assert list(agents.play_answer(Counted(), 2)) == [("take", 2)]


def test_slide_takes_a_directions_number():
    for number, direction in enumerate(game2048.DIRECTIONS):
        by_number, by_name = (game2048.slide([[2, 0], [0, 4]], way) for way in (number, direction))
        assert by_number[0].tolist() == by_name[0].tolist()


def test_a_subclass_of_2048_may_score_fractions_and_lose_points():
    class Taxed(game2048.Board):
        def merge(self, line):
            return game2048.merge_line(line)[0], -0.25

    board = Taxed(seed=1)
    board.play(board.legal_moves[0])
    assert board_from_document(board_document(board)).evaluation_stats()["score"] == -1.0
    assert board.score == -1.0


def test_rules_with_no_status_have_no_ending():
    assert (Roller().status, Roller().has_ending, Nim().has_ending) == ("playing", False, True)


def test_3bv_figures_leave_out_what_was_open_at_the_start():
    start = minesweeper.Board.from_text("1 * . * . * .")
    board = start.copy()
    board.reveal(0, 2)
    expected = {"3BV": 3, "3BV cleared": 1, "3BV/s": 0.5, "Efficiency %": 25}
    assert board.record_figures(2.0, 4, start) == expected
    board.reveal(0, 4)
    board.reveal(0, 6)
    assert board.record_figures(2.0, 4, start) == {"3BV": 3, "3BV/s": 1.5, "Efficiency %": 75}


class Counting(game2048.Board):
    count = 0

    def spawn(self, rows):
        self.count += 1
        return (*super().spawn(rows)[:2], 2 if self.count % 3 else 8)


class Treasure(minesweeper.Board):
    count = 0

    def lay_mines(self, row, col):
        self.count += 1
        return super().lay_mines(row, col)


class OwnGenerator(Rules):
    shape, actions = (1, 1), (("roll",),)

    def __init__(self, *, seed=None):
        super().__init__()  # it forgets to pass the seed on
        self.rng, self.count = np.random.default_rng(self.seed), 0

    @move
    def roll(self):
        self.count += self.chance(self.rng.integers, 1, high=1000)


@pytest.mark.parametrize("rules", [Counting, Treasure, OwnGenerator])
def test_undo_and_redo_keep_whatever_else_a_draw_changes(rules):
    history, straight = followed(rules(seed=1)), rules(seed=1)
    for _ in range(4):
        for board in (history.board, straight):
            board.play(board.actions[0] if rules is Treasure else board.legal_moves[0])
        history.seek(0)
        history.seek(len(history.steps))
        assert history.board.count == straight.count > 0


def test_legal_moves_never_depend_on_the_luck_to_come():
    class Archer(Rules):
        actions = (("shoot",),)

        @move
        def shoot(self):
            return self.stable_rng().random() > 1

    with pytest.raises(ValueError, match="only before drawing"):
        _ = Archer().legal_moves


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"status": "win"}, "status must be one of"),
        ({"actions": lambda self: []}, "@property"),
        ({"legal_moves": lambda self: []}, "@property"),
        ({"actions": [0, 1]}, "actions` that are moves"),
        ({"take": move(lambda self, count: False)}, "refuse them all"),
    ],
)
def test_the_usual_mistakes_are_named(members, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        agents.random(type("Mine", (Nim,), {"status": "playing"} | members)())


class Card(NamedTuple):
    rank: int


class Suit(IntEnum):
    HEARTS = 1


@pytest.mark.parametrize("card", [Card(1), Suit.HEARTS, (2, Card(1)), Pawn()])
def test_a_save_refuses_a_draw_that_would_load_without_its_type(card, tmp_path):
    class Dealer(Rules):
        shape = (1, 1)

        @move
        def deal(self):
            self.chance(lambda: card)

    history = followed(board := Dealer())
    board.deal()
    with pytest.raises(ValueError, match="let `chance` draw a number"):
        write_save(history, tmp_path / "game.json")


def test_shuffling_as_numpy_does_works_and_in_place_is_explained():
    by_number, by_range = (Walker(seed=1).stable_rng() for _ in range(2))
    assert by_number.permutation(9) == by_range.permutation(range(9))
    assert by_number.choice(np.int64(9)) == by_range.choice(range(9))
    with pytest.raises(TypeError, match=r"to shuffle, use random\.sample"):
        Walker().chance(random.shuffle, [1, 2])


def test_an_action_may_be_the_bare_name_of_a_move():
    board = Walker()
    board.actions = ["walk"]
    assert board.legal_moves == ["walk"]
    assert board.play("walk") and board.path == [(1, "north", 1)]
