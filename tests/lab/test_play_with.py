"""A student's functions in the real figure, with the mistakes that students make."""

import random

import numpy as np
import pytest
from scipy.signal import convolve2d

from mplgames import Game2048, Minesweeper, game2048, load, minesweeper
from mplgames.lab.exercises import check_flood_fill, check_merge, play, play_with
from tests.support.playing import Player


def count(mines):
    return convolve2d(mines, [[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode="same")


def flood(counts, row, col):
    opened = np.zeros(counts.shape, bool)
    opened[row, col] = True
    for _ in range(30):
        opened |= count(opened & (counts == 0)) > 0
    counts[:] = 9  # its own copy
    return opened


def merge(line):
    merged, points = game2048.merge_line(line)
    return list(merged), points


def shown(player):
    return " ".join(player.words.split())


def test_right_functions_play_the_usual_minesweeper(tmp_path):
    game = play_with(
        count_neighbours=count, flood=flood, level="intermediate", seed=4, theme="dark"
    )
    usual, player = minesweeper.Board("intermediate", seed=4), Player(game)
    assert isinstance(game, Minesweeper)
    for cell in [(3, 3), (12, 12), (0, 15)]:
        player.click(cell)
        usual.reveal(*cell)
    assert str(game.board) == str(usual) and game.undo() and game.redo()
    game.save(tmp_path / "game.json")
    assert str(load(tmp_path / "game.json").board) == str(usual)


def test_a_save_finds_its_own_functions_after_another_game_was_made(tmp_path):
    first = play_with(flood=flood, seed=3)
    play_with(flood=lambda counts, row, col: [(row, col)])
    first.reveal(3, 3)
    first.save(tmp_path / "game.json")
    assert str(load(tmp_path / "game.json").board) == str(first.board)


def test_a_merge_of_ones_own_decides_the_game_and_the_next():
    game = play_with(merge=lambda line: (merge(line)[0], 1), size=3, seed=1)
    assert isinstance(game, Game2048)
    game.new_game()
    Player(game).keys(game.board.legal_moves[0])
    assert game.board.score == 3


def test_dice_in_a_function_survive_undo():
    game = play_with(merge=lambda line: (merge(line)[0], random.randint(1, 1000)))
    for _ in range(3):
        game.board.play(game.board.legal_moves[0])
    score = game.board.score
    assert game.undo() and game.redo() and game.board.score == score


def visits_twice(counts, row, col):
    return visits_twice(counts, row, col)


FLOODS = [
    (lambda *click: flood(*click) * 1, "make it boolean with .astype(bool)"),
    (lambda *click: np.where(flood(*click)), "use np.argwhere"),
    (lambda counts, row, col: (row, col), "put it in a list"),
    (lambda counts, row, col: [(row, col), (-1, 0)], "Check the edges"),
    (lambda counts, row, col: [], "The clicked cell opens too"),
    (lambda counts, row, col: None, "Does it end in a return?"),
    (visits_twice, "Does it visit a cell twice?"),
]


@pytest.mark.parametrize(("function", "words"), FLOODS)
def test_a_flood_gets_one_explanation_everywhere(function, words):
    class Own(minesweeper.Board):
        def flood(self, row, col):
            return function(self.counts.astype(int), row, col)

    texts = [check_flood_fill(function).message]
    for game in (play_with(flood=function, seed=1), Minesweeper(board=Own(seed=1))):
        player = Player(game)
        player.click((2, 5))
        texts.append(shown(player))
        assert (game.board.status, game.history.cursor) == ("ready", 0)
    for text in texts:
        assert words in text


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda line: (list(filter(None, line)), 0), "Fill the line up with zeros"),
        (lambda line: merge(line)[0], "should return (line, points)"),
    ],
)
def test_a_merge_gets_one_explanation_everywhere(function, words):
    class Own(game2048.Board):
        def merge(self, line):
            return function(line)

    player = Player(play_with(merge=function))
    player.keys("left")
    assert words in shown(player) and words in check_merge(function).message
    with pytest.raises(ValueError) as raised:
        Own().move("left")
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda mines: mines[99], "IndexError"),
        (lambda mines: count(mines)[1:], "shape (7, 8), not (8, 8)"),
        (lambda mines: -count(mines), "from 0 to 127"),
        (lambda mines: [["*" if x else np.int64(0) for x in row] for row in mines], "not '*'"),
        (lambda mines: [[None] * 8] * 8, "only numbers, not None"),
    ],
)
def test_a_count_that_fails_is_explained(function, words):
    player = Player(play_with(count_neighbours=function))
    player.click((2, 5))
    assert words in shown(player) and player.game.board.status == "ready"


@pytest.mark.parametrize("side", [8, 40])
def test_only_a_large_board_is_said_to_be_too_large_for_recursion(side):
    game = play_with(flood=visits_twice, rows=side, cols=side, mines=10)
    with pytest.raises(ValueError, match="calls itself too deeply") as raised:
        game.reveal(3, 3)
    assert ("too large for recursion" in str(raised.value)) == (side == 40)


def test_a_default_argument_that_changes_is_named_everywhere():
    def remembers(counts, row, col, seen=set()):  # noqa: B006
        seen.update(map(tuple, np.argwhere(flood(counts, row, col)).tolist()))
        return seen

    class Own(minesweeper.Board):
        def flood(self, row, col, *, seen=[]):  # noqa: B006
            seen.append((row, col))
            return seen

    for game in (play_with(flood=remembers, seed=1), Minesweeper(board=Own(seed=1))):
        player = Player(game)
        for _ in range(2):
            player.click((2, 5))
            assert "write seen=None" in shown(player) and game.history.cursor == 0
    assert "write seen=None" in check_flood_fill(remembers).message


def test_a_default_argument_may_be_a_table_or_a_cache():
    def quick(line, points=[0], memo={}):  # noqa: B006
        return memo.setdefault(line, (merge(line)[0], points[0]))

    board = play_with(merge=quick).board
    assert board.play(board.legal_moves[0])


def test_an_error_in_a_subclass_names_the_method_and_the_line():
    class Own(minesweeper.Board):
        def count_neighbours(self, mines):
            return mines[99]

    with pytest.raises(IndexError) as raised:
        Own().reveal(0, 0)
    line = Own.count_neighbours.__code__.co_firstlineno + 1
    assert raised.value.__notes__ == [
        f"count_neighbours failed (in count_neighbours, line {line})."
    ]


def test_a_flood_that_reaches_too_far_opens_no_mine_and_no_flag():
    board = play_with(flood=lambda counts, row, col: counts >= 0, seed=1).board
    board.flag(3, 4)
    board.reveal(3, 3)
    assert (board.clicked == ~(board.mines | board.flags)).all() and board.status == "playing"


def test_a_flood_with_its_pairs_turned_round_is_explained():
    player = Player(play_with(flood=lambda counts, row, col: [(col, row)]))
    player.click((2, 5))
    assert "are the pairs (col, row)?" in shown(player)


def test_a_merge_that_fills_the_board_is_explained():
    with pytest.raises(ValueError, match="no room for a new tile"):
        play_with(merge=lambda line: ([2] * len(line), 0)).board.move("left")


def test_an_endless_flood_is_stopped_and_the_game_goes_on(monkeypatch):
    def endless(counts, row, col):
        while row == 0:
            pass
        return [(row, col)]

    player = Player(play_with(flood=endless, seed=1))
    with monkeypatch.context() as patch:
        patch.setattr(play, "SECONDS", 0.05)
        player.click((0, 0))
    assert "endless failed: it was still running after" in shown(player)
    player.click((3, 3))
    assert player.game.board.start == (3, 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give play_with a function"),
        ({"flood": flood, "merge": merge}, "one game at a time"),
        ({"merge": merge((2, 2))}, "the function itself"),
        ({"merge": merge, "board": game2048.Board()}, "makes the board itself"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        play_with(**options)
