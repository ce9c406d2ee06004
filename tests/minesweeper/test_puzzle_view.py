import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image
from playing import RIGHT, Player

from mplgames.minesweeper import probabilities, puzzles
from mplgames.minesweeper.__main__ import main
from mplgames.minesweeper.puzzles.view import Trainer
from mplgames.toolkit import cli


def first(mask):
    return tuple(np.argwhere(mask)[0].tolist())


def readouts(game):
    return {each.caption: each.value for each in game.readouts()}


@pytest.fixture(scope="module")
def puzzle():
    return puzzles(1, difficulty=2, seed=1)[0]


def test_a_puzzle_explains_every_kind_of_answer(puzzle):
    player, odds = Player(puzzle.show(theme="dark")), probabilities(puzzle.position)
    assert readouts(player.game)["MINES"] == "9"
    for cells, words in [
        (odds == 1, "Wrong."),
        ((odds > 0) & (odds < 1), "Wrong. Nothing proves"),
        (puzzle.safe, "Right."),
    ]:
        player.click(first(cells))
        assert player.words.startswith(words)
        assert "(" not in player.words
        assert first(cells) in player.game.highlights()
        assert player.stale_pixels() == 0


def test_only_a_left_click_on_a_covered_cell_is_an_answer(puzzle):
    player = Player(puzzle.show())
    player.click(first(~puzzle.position.covered))
    player.click(first(puzzle.safe), RIGHT)
    assert player.game.board.verdict is None


def test_a_puzzle_shows_its_answer_and_starts_again(puzzle):
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 5))
    other, player = puzzle.show(ax=left), Player(puzzle.show(ax=right))
    task = player.words
    player.click("hint")
    assert player.words.startswith(puzzle.on_screen)
    assert not other.highlights()
    player.keys("n", over=(0, 0))
    assert (player.words, player.game.position) == (task, puzzle.position)


def test_a_puzzle_is_a_figure_in_a_notebook(puzzle):
    formatters = pytest.importorskip("IPython.core.formatters")
    assert formatters.IPythonDisplayFormatter()(puzzle)
    assert len(plt.get_fignums()) == 1


def test_the_tally_counts_first_tries(timers):
    player = Player(Trainer(1, seed=3))
    game = player.game

    def click(target):
        timers.wait(1)
        player.click(target)

    click(first(game.board.puzzle.safe))
    click("Next")
    player.click("Next")  # a double click
    click(first(game.position.covered & ~game.board.puzzle.safe))
    click(first(game.board.puzzle.safe))
    assert readouts(game) == {"MINES": "9", "SOLVED": "1/2"}
    player.keys("n", "n", "i")  # one skipped, and one given up
    assert readouts(game)["SOLVED"] == "1/3"
    player.keys("4")
    assert (game.board.puzzle.difficulty, readouts(game)["SOLVED"]) == (4, "0/0")
    player.keys("1", "1")
    assert readouts(game)["SOLVED"] == "1/3"
    player.keys("m")
    click("Reset the tally")
    assert readouts(game)["SOLVED"] == "0/0"


def test_undo_takes_back_no_try_and_no_reset():
    player = Player(Trainer(1, seed=3))
    game = player.game
    game.click(*first(game.position.covered & ~game.board.puzzle.safe), "left")
    player.keys("u")
    game.click(*first(game.board.puzzle.safe), "left")
    assert readouts(game)["SOLVED"] == "0/1"
    game.reset_tally()
    for keys in "u", "u", "r", "2", "1", "u":
        player.keys(*keys)
        assert readouts(game)["SOLVED"] == "0/0"
    game.click(*first(game.board.puzzle.safe), "left")  # its answer has been seen
    assert readouts(game)["SOLVED"] == "0/0"


@pytest.mark.parametrize("is_right", [True, False])
def test_a_puzzle_is_as_it_was_left_after_a_visit_to_another_difficulty(is_right):
    player = Player(Trainer(1, seed=3))
    game = player.game
    player.click(first(game.position.covered & (game.board.puzzle.safe == is_right)))
    player.leave()
    before = player.pixels()
    player.keys("2")
    assert game.board.verdict is None
    player.keys("1")
    assert np.array_equal(player.pixels(), before)
    player.click("Next")
    assert (game.board.verdict, readouts(game)["SOLVED"]) == (None, f"{is_right:d}/1")


def test_a_difficulty_has_the_same_puzzles_however_it_is_chosen():
    given, chosen = Player(Trainer(3, seed=1)), Player(Trainer(seed=1))
    chosen.keys("n", "4", "m")
    chosen.click("Several numbers")
    for _ in range(2):
        assert given.game.position == chosen.game.position
        given.keys("n")
        chosen.keys("n")


def test_a_seed_gives_the_same_puzzles_whatever_the_answers():
    hasty, careful = Player(Trainer(seed=5)), Player(Trainer(seed=5))
    assert hasty.game.position == puzzles(1, seed=5)[0].position
    seen = set()
    for _ in range(3):
        careful.keys("i", "n")
        hasty.keys("n")
        assert hasty.game.position == careful.game.position
        seen.add(str(hasty.game.position))
    assert len(seen) == 3
    careful.keys("u")
    assert str(careful.game.position) in seen - {str(hasty.game.position)}


def test_the_trainer_stores_nothing_and_offers_nothing_of_a_game(home, monkeypatch):
    def play(game, snapshot):
        player = Player(game)
        player.click(first(game.board.puzzle.safe))
        player.keys("n", "3", "t", "p", "b", "v", "m")
        labels = {button.label for button, _ in player.panel.menu}
        assert not labels & {"New game", "Retry this board", "Replay", "Records", "Share or save"}
        assert game.board.puzzle.difficulty == 3

    monkeypatch.setattr(cli, "choose_backend", lambda *args, **options: None)
    monkeypatch.setattr(cli, "show_game", play)
    main(["--puzzles"])
    assert not home.exists()


def test_a_seeded_snapshot_is_always_the_same(tmp_path):
    def picture(seed):
        main(["--puzzles", "3", "--seed", seed, "--snapshot", str(tmp_path / "a.png")])
        with Image.open(tmp_path / "a.png") as image:
            return image.tobytes()

    assert picture("1") == picture("1") != picture("2")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--puzzles 5", "difficulty"),
        ("--puzzles hard", "difficulty"),
        ("--puzzles --level expert", "--level does not go with --puzzles"),
        ("--puzzles --autoplay", "--autoplay"),
        ("--puzzles --edit", "not allowed"),
    ],
)
def test_bad_options(words, cause, capsys):
    with pytest.raises(SystemExit):
        main(words.split())
    assert cause in capsys.readouterr().err
