import copy

import numpy as np
import pytest

from mplgames import Game2048, Minesweeper, game2048, load, minesweeper
from mplgames.toolkit import Rules, move


class Bonus(game2048.Board):
    def __init__(self, bonus=0, **settings):
        super().__init__(**settings)
        self.bonus = bonus


class PassedOn(Bonus):
    def __init__(self, *args, **settings):
        super().__init__(*args, **settings)


class Dice(Rules):
    shape, status = (1, 1), "playing"

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.rolls = [self.stable_rng().integers(1000), self.stable_rng().integers(1000)]

    @move
    def roll(self, keep):
        number = self.stable_rng().integers(1000)
        return keep and self.rolls.append(number)


@pytest.mark.parametrize("make", [lambda: Bonus(bonus=7), lambda: Bonus(7), lambda: PassedOn(7)])
def test_a_subclass_keeps_its_own_keyword(make, tmp_path):
    game = Game2048(board=make())
    game.save(tmp_path / "game.json")
    game.new_game(size=5)
    assert (game.board.bonus, game.board.label) == (7, "5x5, bonus 7")
    assert load(tmp_path / "game.json").board.bonus == 7


def test_an_own_keyword_at_its_default_shares_records_with_none():
    assert Bonus(bonus=0).settings == Bonus().settings == game2048.Board().settings


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_moves_on_a_copy_leave_the_original_alone(duplicate):
    game = Minesweeper(seed=1)
    duplicate(game.board).reveal(3, 3)
    assert (game.board.clicked.sum(), game.history.cursor) == (0, 0)


def test_the_game_after_a_given_board_is_unknown_unless_there_was_a_seed():
    given = "4x4:0,0,u0001"
    assert minesweeper.Board.from_id(given).fresh().help_used is None
    seeds = {minesweeper.Board.from_id(given, seed=1).fresh().seed for _ in range(2)}
    assert seeds == {minesweeper.Board(seed=1).fresh().seed}


def test_stable_chance_depends_on_the_seed_and_the_turn_alone():
    plain, wasteful = Dice(seed=1), Dice(seed=1)
    for _ in range(2):
        plain.roll(True)
        wasteful.roll(False)
        wasteful.roll(True)
    sequences = [np.random.SeedSequence(1, spawn_key=(1003, stage)) for stage in range(3)]
    first, *later = (np.random.PCG64(each).random_raw(2).tolist() for each in sequences)
    draws = [*first, *(pair[0] for pair in later)]
    assert plain.rolls == wasteful.rolls == [draw * 1000 // 2**64 for draw in draws]


def test_what_a_student_forgot_is_named():
    class Forgetful(Rules):
        def __init__(self):
            pass

        def press(self):
            pass

    with pytest.raises(AttributeError, match=r"super\(\).__init__"):
        Forgetful().fresh()
    with pytest.raises(ValueError, match="put @move above `def press`"):
        Forgetful().play(("press",))


@pytest.mark.parametrize("rules", [minesweeper.Board, game2048.Board])
def test_each_setting_reads_what_it_shows_and_steps_within_its_limits(rules):
    for setting in rules.setting_table:
        if not setting.shorthand:
            value = rules().settings[setting.name]
            for direction in [1] * 60 + [-1] * 120:
                value = setting.step(value, direction)
                assert setting.parse(setting.show(value)) == value


def test_an_agents_answer_may_be_a_set_and_may_flag():
    board = minesweeper.Board.from_text("* . . F")
    assert board.moves_for({("flag", 0, 0), (0, 2), ("flag", 0, 3)}) == [
        ("flag", 0, 0),
        ("reveal", 0, 2),
    ]
    assert game2048.Board().moves_for(np.int64(3)) == [("move", "left")]
