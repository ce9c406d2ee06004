"""The games in examples/, played through real events."""

import ast
import runpy
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest
from browser import ROOT
from playing import RIGHT, Player

from mplgames import evaluate, load
from mplgames.core.records import summaries

NAMES = ["connect_four", "snake", "sudoku", "nonogram", "life", "search"]


@cache
def example(name):
    return runpy.run_path(ROOT / "examples" / f"{name}.py")


@pytest.fixture(autouse=True)
def unknown_seed(monkeypatch):
    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 1)


def check_what_comes_free(player, tmp_path, results):
    game = player.game
    assert [entry.result for each in summaries() for entry in each.games] == results
    end = game.board.get_state()
    game.save(tmp_path / "game.json")
    assert load(tmp_path / "game.json").board.get_state() == end
    for _ in range(3):
        player.keys("t")
        assert player.stale_pixels() == 0
    player.keys("v")
    assert game.shown.get_state() == game.history.start.get_state() != end
    player.keys("escape", "u")
    assert not game.board.over
    player.keys("r")
    assert (game.board.get_state(), player.stale_pixels()) == (end, 0)


@pytest.mark.parametrize("name", NAMES)
def test_an_example_is_short_and_uses_documented_names(name):
    source = (ROOT / "examples" / f"{name}.py").read_text("utf-8")
    manual = (ROOT / "docs" / "building-a-game.md").read_text("utf-8")
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    (ours,) = (node for node in imports if node.module.startswith("mplgames"))
    assert (ours.module, len(source.splitlines()) <= 120) == ("mplgames.toolkit", True)
    assert [each.name for each in ours.names if f"`{each.name}" not in manual] == []


@pytest.mark.parametrize(
    ("name", "game"), [("gridworld", "GridWorldGame"), ("connect_four", "ConnectFourGame")]
)
def test_autoplay_names_its_agent(name, game):
    words = {"gridworld": "Autoplay: best_walk", "connect_four": "Autoplay: alpha_beta"}
    player = Player(example(name)[game]())
    player.game.autoplay()
    assert words[name] in player.words


DRAW = [*"01" * 3, *"23" * 3, *"45" * 3, *"666666", *"10" * 3, *"32" * 3, *"54" * 3]


@pytest.mark.parametrize(
    ("columns", "result", "words"),
    [
        ("0101010", "won", "Red wins!"),
        ("01010121", "lost", "Yellow wins!"),
        (DRAW, "drawn", "A draw."),
    ],
)
def test_connect_four_for_two_people(columns, result, words, tmp_path):
    player = Player(example("connect_four")["ConnectFourGame"]())
    for col in columns:
        player.click((0, int(col)))
    assert player.words.splitlines()[0] == words
    check_what_comes_free(player, tmp_path, [result])


def test_the_opponent_answers_at_once_with_no_timer_and_undo_takes_back_the_pair(tmp_path):
    names = example("connect_four")
    game = names["ConnectFourGame"](opponent=names["alpha_beta"])
    player = Player(game)
    for col in (0, 0, 0):
        player.click((0, col))
    assert (game.board.turn, game.board.discs[2, 0] + game.board.discs[3, 0] < 2) == (6, True)
    while not game.board.over:
        player.click((0, int(np.flatnonzero(game.board.discs[0] == 0)[0])))
    turn = game.board.turn
    assert player.words.startswith("Yellow wins.")
    check_what_comes_free(player, tmp_path, ["lost"])
    player.keys("u", "u")
    assert (game.board.turn, game.board.to_move) == (turn - 4, 0)


def test_with_timers_the_opponent_takes_a_moment_and_its_turn_is_not_the_players(timers):
    game = example("connect_four")["ConnectFourGame"](opponent=lambda board: ("drop", 6))
    player = Player(game)
    player.click((0, 0))
    player.click((0, 1))
    player.keys("m")
    timers.wait(1)
    assert (game.board.turn, player.words) == (1, "Yellow is thinking…")
    player.keys("escape")
    while game.board.turn < 2:
        timers.wait(0.1)
    game.autoplay(lambda board: ("drop", 0)).finish()
    assert (game.board.status, game.board.discs[:, 6].sum()) == ("won", -3)


@pytest.mark.slow
def test_alpha_beta_beats_a_random_player():
    def anywhere(board, rng):
        return "drop", rng.choice(np.flatnonzero(board.discs[0] == 0))

    names = example("connect_four")
    results = evaluate(names["alpha_beta"], names["ConnectFour"](), 4, opponent=anywhere)
    assert (results.wins, results.draws, results.losses) == (4, 0, 0)


def test_snake(timers, tmp_path):
    game = example("snake")["SnakeGame"]()
    player, board = Player(game), game.board
    timers.wait(1)
    assert board.body[0] == (7, 3)
    player.keys("up", "right")  # both turns count, a tick apart
    timers.wait(0.31)
    assert board.body[0] == (6, 4)
    for stop, go in [("p", "p"), ("m", "escape")]:
        player.keys(stop)
        timers.wait(1)
        assert (board.body[0], player.scene.cells is None) == ((6, 4), False)
        player.keys(go)
    while board.score == 0:
        down, across = np.subtract(board.apple, board.body[0])
        player.keys("right" if across > 0 else "down" if down > 0 else "up")
        timers.wait(0.1501)
    timers.wait(5)
    assert (board.status, len(board.body), summaries()[0].best_score) == ("lost", 4, 1)
    check_what_comes_free(player, tmp_path, ["lost"])
    player.keys("u", "u")
    timers.wait(1)
    assert (board.status, game.ui.paused) == ("playing", True)


def test_sudoku(tmp_path):
    game = example("sudoku")["SudokuGame"]()
    player, digits = Player(game), game.board.digits
    row, col = np.argwhere(digits == 0)[0]
    player.click((row, col))
    player.keys(str(digits[row].max()))
    assert game.board.clashes[row, col]
    player.keys("backspace")
    for _ in range(81):
        for row, col in np.argwhere(digits == 0):
            box = digits[row // 3 * 3 :, col // 3 * 3 :][:3, :3]
            if len(left := set(range(1, 10)) - {*digits[row], *digits[:, col], *box.flat}) == 1:
                player.click((row, col))
                player.keys(str(left.pop()))
    check_what_comes_free(player, tmp_path, ["won"])


def test_sudoku_types_into_the_cell_that_was_clicked_wherever_the_mouse_goes():
    game = example("sudoku")["SudokuGame"]()
    player = Player(game)
    chosen, other = map(tuple, np.argwhere(game.board.digits == 0)[:2])
    player.click(chosen)
    player.move(other)
    player.keys("5")
    assert (game.board.digits[chosen], game.board.digits[other]) == (5, 0)


@pytest.mark.parametrize(("name", "kind"), [("snake", "SnakeGame"), ("life", "LifeGame")])
def test_period_steps_a_game_in_real_time(timers, name, kind):
    game = example(name)[kind]()
    player = Player(game)
    player.keys("up", ".")
    turn = game.board.turn
    player.keys(".", ".")
    timers.wait(1)
    assert (game.board.turn, game.ui.paused) == (turn + 2, True)


def test_a_paused_nonogram_looks_the_same_whatever_its_clues(timers):
    pictures = []
    for flip in (np.asarray, np.flip):  # which keeps the room that the clues need
        board = example("nonogram")["Nonogram"](seed=1)
        board.picture = flip(board.picture)
        player = Player(example("nonogram")["NonogramGame"](board=board))
        player.click((0, 0))
        playing = player.pixels()
        player.keys("p")
        pictures.append((playing, player.pixels()))
        assert player.stale_pixels() == 0
    (playing, paused), (other_playing, other_paused) = pictures
    assert not np.array_equal(playing, other_playing) and np.array_equal(paused, other_paused)


def test_the_prompt_for_the_keys_covers_no_cell(timers):
    game = example("gridworld")["GridWorldGame"](ax=plt.subplots()[1])
    game.annotate(np.arange(12.0).reshape(3, 4))
    player = Player(game)
    view, before = player.scene.geometry.view, player.scene.over
    assert player.words.startswith("Click to play")
    assert not any(picture.box.touches(view) for picture in before)


def test_nonogram(tmp_path):
    game = example("nonogram")["NonogramGame"]()
    player, picture = Player(game), game.board.picture
    player.press((0, 0), RIGHT)
    player.release((9, 0), RIGHT)
    assert (game.board.marks == 2).sum() == (game.board.marks[:, 0] == 2).sum() == 10
    player.press((0, 0), RIGHT)
    player.release((9, 0), RIGHT)
    for row, line in enumerate(picture):
        runs = np.flatnonzero(np.diff(line, prepend=False, append=False)).reshape(-1, 2)
        assert game.edge_labels()["left"][row] == " ".join(str(b - a) for a, b in runs)
        for first, beyond in runs:
            player.press((row, first))
            player.release((row, beyond - 1))
    check_what_comes_free(player, tmp_path, ["won"])


def test_a_nonograms_stroke_keeps_to_a_line_and_spares_crosses():
    game = example("nonogram")["NonogramGame"]()
    player = Player(game)
    player.click((2, 4), RIGHT)
    player.press((2, 1))
    for cell in [(2, 3), (3, 4), (4, 6), (2, 1)]:
        player.move(cell)
    player.release((2, 1))
    assert game.board.marks[2].tolist() == [0, 1, 1, 1, 2, 1, 1, 0, 0, 0]
    assert np.count_nonzero(game.board.marks) == 6
    player.keys("u")
    assert np.argwhere(game.board.marks).tolist() == [[2, 4]]


@pytest.mark.slow
def test_a_nonogram_has_one_solution():
    """Every picture of 4x4 cells is tried against the clues."""
    clue_of = [tuple(map(len, f"{line:04b}".replace("0", " ").split())) for line in range(16)]
    pictures = np.unpackbits(np.arange(2**16, dtype=">u2").view(np.uint8)).reshape(-1, 4, 4)

    def all_clues(picture):
        lines = np.concatenate([picture, picture.swapaxes(-1, -2)], axis=-2) @ [8, 4, 2, 1]
        return np.array([clue_of.index(clue) for clue in clue_of])[lines]

    every = all_clues(pictures)
    for seed in range(100):
        picture = example("nonogram")["Nonogram"](4, seed=seed).picture
        assert (every == all_clues(picture)).all(axis=1).sum() == 1


@pytest.mark.parametrize("name", ["life", "snake", "sudoku", "nonogram", "search", "dashboard"])
def test_ctrl_c_ends_an_example_quietly(name, monkeypatch):
    interrupted = []

    def show():
        interrupted.append(name)
        raise KeyboardInterrupt

    monkeypatch.setattr("matplotlib.pyplot.show", show)
    try:
        runpy.run_path(ROOT / "examples" / f"{name}.py", run_name="__main__")
    except KeyboardInterrupt:
        pytest.fail("it would print a traceback")
    assert interrupted == [name]


def test_a_game_in_real_time_waits_whenever_it_comes_back(timers, tmp_path):
    game = example("snake")["SnakeGame"](40)
    player = Player(game)
    player.keys("right")
    timers.wait(0.31)
    game.save(tmp_path / "snake.json")
    loaded = Player(load(tmp_path / "snake.json"))
    player.keys("v", "escape")
    timers.wait(2)
    assert game.board.body[0] == loaded.game.board.body[0] == (20, 5)
    again = Player(type(game)(board=game.board))  # a second view must not double the pace
    again.keys("right")
    timers.wait(0.31)
    assert game.board.body[0] == (20, 7)


def test_the_opponent_answers_whatever_else_has_gone_on():
    def last_column(board):
        return "drop", 6

    kind = example("connect_four")["ConnectFourGame"]
    game = kind(opponent=last_column)
    player = Player(game)
    game.autoplay(last_column).pause()
    player.click((0, 0))
    game.on("move", lambda game: 1 / (game.board.turn - 3))
    with pytest.raises(ZeroDivisionError):
        player.click((0, 0))
    assert game.board.turn == 4
    assert (game.recorder.summary().label, kind().recorder.summary().label) == (
        "against last_column",
        "",
    )
