import os
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from playing import RIGHT, Player

from mplgames import Game2048, Minesweeper
from mplgames.minesweeper import Position, hint, solver
from mplgames.minesweeper.__main__ import main
from mplgames.minesweeper.analysis.editor import Editor
from mplgames.toolkit import cli

START = Position.from_text("1 2 1 0\n. . 1 0\n. . 1 0\n. . . .", mine_count=3)
PATTERN = Position.from_text(". . . . .\n1 1 2 1 1\n0 0 0 0 0", mine_count=2)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def edit(timers):
    """Open a position for a player who never double-clicks, and waits for the solver."""

    class Unhurried(Player):
        def click(self, *args, **options):
            timers.wait(1)
            super().click(*args, **options)

        def type(self, cell, *keys):
            self.move(cell)
            self.keys(*keys)

        @property
        def words(self):
            self.game._control.annotator.collect(None)
            return super().words

    return lambda position=PATTERN, **options: Unhurried(position.edit(**options))


def first_words(position):
    found = hint(position, want="safe")
    return found.on_screen if len(found.steps) > 1 else found.steps[0].words


def test_clicks_count_up_as_far_as_a_cell_has_neighbours(edit):
    player, seen = edit(), ""
    for _ in range(5):
        player.click((0, 0))
        seen += player.game.position.symbols()[0, 0]
    assert seen == "0123."
    for cell in (0, 1), (1, 1):
        player.click(cell, RIGHT)
    assert str(player.game.position) == ". F . . .\n1 . 2 1 1\n0 0 0 0 0"
    assert str(PATTERN) == ". . . . .\n1 1 2 1 1\n0 0 0 0 0"


def test_a_finger_can_set_everything(edit):
    player = edit()
    for target in "flag", (0, 1), (1, 0), "■", (2, 0), "■", (0, 0), "+✹", "+✹", "−✹":
        player.click(target)
    assert player.game.position == Position.from_text("0 F . . .\nF 1 2 1 1\n. 0 0 0 0", 3)


def test_keys_can_set_everything_and_undo_takes_it_back(edit):
    player = edit()
    player.keys("up", "8", "up", "f", "left", "0", "down", "backspace", "]", "9")
    assert player.game.position == Position.from_text(". 0 F . .\n1 . 8 1 1\n0 0 0 0 0", 3)
    player.keys(*"[[[[[")
    assert player.game.position.mine_count == 0
    player.keys("n")
    assert player.game.position.covered.all()
    player.keys(*"u" * 9)
    assert player.game.position == PATTERN


def test_odds_and_hints_follow_the_edits(edit):
    player = edit()
    player.keys("i")
    assert player.words.startswith(first_words(PATTERN))
    player.type((0, 2), "2")
    assert player.words.startswith(first_words(player.game.position))
    assert player.game.highlights().keys() == hint(player.game.position, "safe").outlines.keys()
    player.type((0, 0), "1")
    player.type((0, 4), "1")
    assert player.words == "Every safe cell is open."
    player.keys("u", "i")
    assert player.words.startswith("Chance of a mine")
    with_odds = player.game.squares[0, 4].get_facecolor()
    player.keys("o")
    assert player.words == ""
    assert player.game.squares[0, 4].get_facecolor() != with_odds


def test_a_contradiction_is_outlined_and_explained_even_without_odds(edit):
    player = edit()
    player.keys("o")
    for _ in range(2):  # the second changes nothing
        player.type((2, 2), "1")
        assert player.words == "Impossible: the outlined 1 does not fit: only 0 can stand there."
        assert player.game.highlights() == {(2, 2): player.game.theme.danger}
    player.keys("u", "]")
    assert player.words.startswith("Impossible: the mine count is 3")
    assert not player.game.highlights()


def colors_across(player, cell):
    half = player.scene.geometry.size // 2
    return {to_hex(np.divide(player.color_at(cell, dx), 255)) for dx in range(-half, 0)}


def test_the_cursor_does_not_hide_what_the_words_point_at(edit):
    player = edit()
    player.keys("i")
    player.type((0, 2), "f")
    assert "green" in player.words
    assert {player.game.theme.good, player.game.theme.text} <= colors_across(player, (0, 2))
    player.type((2, 2), "1")
    assert player.words.startswith("Impossible")
    assert {player.game.theme.danger, player.game.theme.text} <= colors_across(player, (2, 2))


def test_editing_goes_on_while_the_solver_is_busy(edit, monkeypatch):
    may_finish, probabilities = threading.Event(), solver.probabilities
    player = edit()
    assert player.words.startswith("Chance")
    monkeypatch.setattr(solver, "probabilities", lambda p: may_finish.wait(9) and probabilities(p))
    player.type((2, 2), "5")
    player.type((2, 2), "0")
    player.type((2, 0), "3")
    assert player.game._control.annotator.is_busy
    may_finish.set()
    assert "outlined 3" in player.words
    assert player.game.highlights().keys() == {(2, 0)}


def test_settings_keep_the_cells_and_the_mine_count(edit):
    player = edit()
    player.keys("]", ",", "4", "down", "3", "enter")
    assert player.game.position == Position.from_text(". . .\n1 1 2\n0 0 0\n. . .", 3)
    player.keys(",", "down", "down", "9", "9", "enter")
    assert "12" in player.panel.error
    player.keys("escape", "u", "u")
    assert player.game.position == PATTERN
    assert player.game.board.settings["mines"] == 2


def test_saving_replaces_a_file_only_when_told_to(edit):
    Path("position.mine").write_text("not ours")
    player = edit()
    player.keys("ctrl+s")
    assert Position.read("position-2.mine") == PATTERN
    player.keys("]", "ctrl+s", "escape", "ctrl+s", "enter")
    assert Position.read("position-2.mine") == PATTERN
    assert Position.read("position-3.mine").mine_count == 3
    player.keys("]", "m")
    player.click("Save")
    player.click("Replace")
    assert Position.read("position-3.mine").mine_count == 4
    assert Path("position.mine").read_text() == "not ours"
    assert not player.game.has_unsaved_edits


def test_a_failed_save_says_why(edit):
    player = edit(path="gone/a.mine")
    player.keys("]", "ctrl+s")
    assert player.words == "Not saved: No such file or directory"
    assert player.game.has_unsaved_edits


@pytest.mark.parametrize(
    "options", [{"grid": "hex"}, {"wrap": True}, {"grid": "hex", "wrap": True}]
)
def test_other_grids_are_saved_as_text(edit, options):
    player = edit(Position(np.full((4, 5), -1), 3, **options))
    player.type((0, 0), "0")
    player.keys("i")
    assert player.words.startswith(first_words(player.game.position))
    player.keys("ctrl+s")
    assert "A .mine file cannot hold" in player.words
    assert Position.read("position.txt") == player.game.position
    with pytest.raises(ValueError, match=r"ends in \.txt"):
        player.game.save("a.mine")


def test_opening_a_file_loses_no_edits(edit):
    for number in range(9):
        START.write(f"{number}.mine")
    Path("bad.mine").write_text("2x1x1\nH\n")
    player = edit()
    player.keys("]", "ctrl+o")
    edited = player.game.position
    player.click("More")
    player.click("bad.mine")
    assert player.words.startswith("bad.mine was not opened: the header says")
    assert (player.game.position, player.panel) == (edited, None)
    player.keys("ctrl+o")
    player.click("3.mine")
    assert player.game.position == START
    assert "Undo brings back your edits" in player.words
    player.keys("u")
    assert (player.game.position, player.game.path) == (edited, None)
    player.keys("r")
    assert player.game.path.name == "3.mine"


@pytest.mark.slow
def test_random_input_breaks_nothing(edit, home):
    player, rng = edit(START), random.Random(1)
    keys = [*"0112f.[]iouurxcnt?m", "space", "escape", "left", "down", "ctrl+o"]
    for _ in range(150):
        if rng.random() < 0.3 and not player.panel:
            player.click((rng.randrange(4), rng.randrange(4)), rng.choice([1, 2, 3]))
        else:
            player.keys(rng.choice(keys))
        assert "Error" not in player.words
    player.game.close()
    assert not home.exists()


def test_numbers_that_the_solver_cannot_read_are_refused():
    with pytest.raises(ValueError, match="its own way"):
        Editor(Position([[12, -1]], 1, usual_numbers=False))


def run(monkeypatch, words, *keys):
    """Run the command, press some keys, close the window, and return the last position."""
    players = []

    def play(game, snapshot):
        players.append(Player(game))
        players[0].keys(*keys)

    monkeypatch.setattr(cli, "choose_backend", lambda *args, **options: None)
    monkeypatch.setattr(cli, "show_game", play)
    main(words.split())
    return players[0].game.position


def test_closing_keeps_unsaved_edits_apart(monkeypatch, home, capsys):
    PATTERN.write("a.mine")
    assert run(monkeypatch, "--edit a.mine", "]", "u") == PATTERN
    assert not list(home.rglob("*.*"))
    for key in "[]":
        edited = run(monkeypatch, "--edit a.mine", key)
        assert Position.read(capsys.readouterr().err.split("kept as ")[1].strip()) == edited
    assert Position.read("a.mine") == PATTERN
    assert sorted(path.name for path in home.rglob("*.*")) == ["unsaved-2.txt", "unsaved.txt"]


def kept(home):
    return [Position.read(path) for path in sorted(home.rglob("*.*"))]


def test_every_edit_is_on_disk_at_once_until_it_is_saved(edit, home):
    player = edit(keep=True)
    for key in "]]":
        player.keys(key)
        assert kept(home) == [player.game.position]
    edited = player.game.position
    player.keys("n")  # a slip
    assert kept(home) == [edited]
    player.keys("u", "ctrl+s")
    assert kept(home) == []


def test_edits_outlast_opening_another_file(edit, home):
    START.write("a.mine")
    player = edit(keep=True)
    player.keys("]")
    first = player.game.position
    player.game.open("a.mine")
    assert kept(home) == [first]
    player.keys("]")
    assert kept(home) == [player.game.position, first]


def test_what_replace_wrote_over_is_kept_once_undo_brings_it_back(edit, home):
    PATTERN.write("a.mine")
    player = edit(path="a.mine", keep=True)
    player.keys("]", "ctrl+s")
    player.click("Replace")
    assert kept(home) == []
    player.keys("u")
    assert kept(home) == [PATTERN]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
@pytest.mark.slow
def test_closing_the_terminal_loses_no_edit(name, home):
    script = f"""if True:
        import os, signal
        from mplgames.minesweeper.__main__ import cli, main

        def play(editor, snapshot):
            editor.typed(0, 0, "1")
            os.kill(os.getpid(), signal.{name})

        cli.choose_backend, cli.show_game = lambda *args, **options: None, play
        main(["--edit"])
    """
    paths = os.pathsep.join(sys.path)
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": paths})
    assert done.returncode == -getattr(signal, name)
    assert [position.numbers[0, 0] for position in kept(home)] == [1]


def test_a_kept_position_is_offered_at_the_next_start(edit, home):
    first = edit(keep=True)
    first.keys("]")
    first.game.close()
    player = edit(START, keep=True)
    assert "has been kept" in player.words
    player.click("Open")
    assert [player.game.position] == [first.game.position] == kept(home)
    player.keys("]")
    assert kept(home) == [player.game.position]
    player.game.close()
    player = edit(START, keep=True)
    player.click("Discard")
    assert (kept(home), player.game.position) == ([], START)
    assert "kept" not in player.words


@pytest.mark.parametrize("is_pointing", [False, True])
def test_enter_opens_the_position_on_offer_and_then_counts_up(edit, is_pointing):
    first = edit(keep=True)
    first.keys("]")
    first.game.close()
    player = edit(START, keep=True)
    if is_pointing:
        player.move((3, 3))
    player.keys("enter")
    assert player.game.position == first.game.position
    player.type((0, 0), "enter")
    assert player.game.position.numbers[0, 0] == 0


def test_backups_have_a_list_of_their_own(edit, home):
    START.write("a.mine")
    (home / "positions").mkdir(parents=True)
    for number in range(2, 11):
        (home / "positions" / f"unsaved-{number}.txt").write_text(repr(START))
    player = edit(keep=True)
    player.keys("ctrl+o")
    assert [button.label for button, _ in player.panel.menu] == ["a.mine"]
    player.click("Unsaved")
    assert [button.label for button, _ in player.panel.menu] == ["4x4 position"] * 8
    player.click("More")
    player.click("4x4 position")
    assert player.game.position == START


@pytest.mark.parametrize("name", ["stuck", "week 1.2", "a.pos"])
def test_open_lists_a_saved_file_whatever_its_suffix(edit, name):
    Path("Makefile").write_text("all:\n")
    Path("photo.png").write_bytes(bytes(range(256)))
    Path("folder.txt").mkdir()
    edit(START, path=name).keys("ctrl+s")
    player = edit()
    player.keys("ctrl+o")
    assert [button.label for button, _ in player.panel.menu] == [name]
    player.click(name)
    assert player.game.position == START


@pytest.fixture
def start_game(monkeypatch):
    """Return a function that starts the game's command, and plays it with a function."""

    def start(play):
        monkeypatch.setattr(cli, "show_game", lambda game, snapshot: play(Player(game)))
        main([])

    monkeypatch.setattr(cli, "choose_backend", lambda *args, **options: None)
    return start


def test_the_games_next_start_offers_a_kept_position_once(start_game):
    panels = []
    start_game(lambda player: player.keys("q", "up", "1"))
    for _ in range(2):
        start_game(lambda player: panels.append(player.panel))
    assert "has been kept" in panels[0].rows[0][0] and panels[1] is None


def test_the_offer_opens_the_kept_position_and_is_no_help(start_game, home):
    def go_on(player):
        player.click("Open")
        player.keys("]")
        assert not player.game.history.help_used

    start_game(lambda player: player.keys("q", "up", "1"))
    start_game(go_on)
    (position,) = map(Position.read, home.glob("positions/*.txt"))
    assert (position.numbers[4, 4], position.mine_count) == (1, 11)


def test_a_board_that_is_reached_from_a_game_offers_a_kept_position(edit):
    edit(keep=True).keys("]")
    assert "has been kept" in edit(START, keep=True, on_leave=print).words


def test_a_kept_position_remembers_its_file(edit):
    PATTERN.write("week 12.mine")
    first = edit(path="week 12.mine", keep=True)
    first.keys("]")
    player = edit(START, keep=True)
    player.click("Open")
    player.keys("ctrl+s")
    player.click("Replace")
    assert Position.read("week 12.mine") == first.game.position


def test_a_data_folder_that_cannot_be_written_stops_no_edit(edit, home, capsys):
    home.write_text("a file, not a folder")
    player = edit(keep=True)
    player.keys("]", "]")
    assert player.game.position.mine_count == 4
    assert capsys.readouterr().err.count("not being saved") == 1


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.txt", "a.mine"])
def test_replace_keeps_the_notes_around_a_position(edit, name, end):
    lines = [
        "Week one",
        "--------",
        "",
        "5x2x2",
        ".....  <- look here",
        "11211",
        "",
        "Good luck",
        "",
    ]
    Path(name).write_bytes(end.join(lines).encode())
    player = edit()
    player.game.open(name)
    for _ in range(2):
        player.keys("]", "ctrl+s")
        player.click("Replace")
        assert Position.read(name) == player.game.position
        now = Path(name).read_bytes().decode().split(end)
        assert (now[:3], now[6:], now[4].endswith("  <- look here")) == (lines[:3], lines[6:], True)


def test_a_saved_game_opens_and_is_never_replaced(edit, monkeypatch):
    game = Minesweeper(seed=3)
    game.reveal(3, 3)
    game.save("game.json")
    Game2048().save("other.json")
    saved, player = Path("game.json").read_bytes(), edit()
    player.game.open("other.json")
    assert "not of Minesweeper" in player.words
    player.keys("ctrl+o")
    player.click("game.json")
    assert player.game.position == game.board.position
    assert run(monkeypatch, "--edit game.json", "ctrl+s") == game.board.position
    assert Position.read("game.mine") == game.board.position
    assert Path("game.json").read_bytes() == saved


def test_a_contradiction_marks_the_number_just_typed(edit):
    player = edit(Position.from_text(". . . . .\n1 1 . 1 1\n0 0 0 0 0", mine_count=2))
    for cell, digit in [((1, 2), "3"), ((0, 0), "3")]:
        player.type(cell, digit)
        assert f"the outlined {digit} does not fit" in player.words
        assert player.game.highlights().keys() == {cell}
        player.keys("u")


def test_the_command_makes_a_new_file(monkeypatch):
    position = run(monkeypatch, "--edit new.mine --level expert", "up", "3", "ctrl+s")
    assert (position.shape, position.mine_count) == ((16, 30), 99)
    assert Position.read("new.mine") == position


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--edit gone/a.mine", "No such file"),
        ("--edit b.mine --snapshot a.png", "No such file"),
        ("--edit a.mine --rows 3", "--rows does not go with --edit FILE"),
        ("--edit --no-guess", "--no-guess does not go with --edit"),
        ("--edit --cols 300 --snapshot a.png", "255x255"),
    ],
)
def test_bad_options(words, cause, capsys):
    PATTERN.write("a.mine")
    with pytest.raises(SystemExit):
        main(words.split())
    assert cause in capsys.readouterr().err


def test_a_game_sends_its_position_here_and_takes_over_again(home):
    game = Minesweeper(seed=3)
    player = Player(game)
    player.click((3, 3))
    before, position = player.pixels(), game.board.position
    player.keys("m")
    player.click("Analyse this position")
    assert (player.pixels() != before).any()
    player.keys("]")
    assert kept(home) == [Position(position.numbers, position.mine_count + 1)]
    player.click((0, 0), RIGHT)
    assert kept(home)[0].flags[0, 0] and game.board.position == position
    player.keys("q")
    assert (game.fig.axes, player.stale_pixels()) == ([game.ax], 0)
    assert player.words.startswith("Your edits are kept")
    player.keys("u")
    assert game.board.status == "ready"


def test_own_values_replace_the_findings_until_one_is_switched(edit):
    player = edit()
    player.game.annotate(np.ones(PATTERN.shape))
    assert "Chance" not in player.words
    player.keys("i")
    assert player.words.startswith(first_words(PATTERN))
    player.keys(">", "i")
    assert player.words.startswith("Chance of a mine")
