import os
import random
import re
import shutil
import subprocess
import sys

import matplotlib.pyplot as plt
import pytest
from browser import ROOT, chromium, wait_until
from PIL import Image
from playing import Player

from mplgames import Game2048
from mplgames.__main__ import main
from mplgames.core.storage.journal import resume
from mplgames.core.storage.last_played import recall
from mplgames.game2048 import Board
from mplgames.toolkit import Game, Look, Rules, cli


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.switch_backend("agg")


def test_no_command_lists_the_games(capsys):
    main([])
    assert {"mplgames.minesweeper", "mplgames.game2048"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    "words",
    [
        "minesweeper --level Advanced --theme DARK --labels",
        "minesweeper --rows 255 --cols 255 --mines 9000 --head-start 50",
        "minesweeper --grid hex --wrap --no-guess --question-marks --seed 1 --autoplay",
        "minesweeper --board 4x4:0,0,u0001 --first-click safe",
        "2048 --size 3x2 --target 16 --four-odds 0.5 --autoplay greedy --theme classic",
    ],
)
def test_snapshots(words, home):
    main([*words.split(), "--snapshot", "game.png"])
    with Image.open("game.png") as picture:
        assert len(picture.getcolors(10**6)) > 50
    assert not home.exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("minesweeper --level hard", "unknown level"),
        ("minesweeper --mines 64", "too many mines"),
        ("minesweeper --rows 0", "rows"),
        ("minesweeper --rows 2.5", "--rows"),
        ("minesweeper --cols 256 --snapshot a.png", "255x255"),
        ("minesweeper --board nothing", "neither a file nor"),
        ("minesweeper --board 4x4:0,0,u0001 --level expert", "--level"),
        ("minesweeper --backend svg", "--snapshot"),
        ("minesweeper --backend nonsense", "nonsense"),
        ("minesweeper --autoplay genius", "unknown agent"),
        ("minesweeper --snapshot no/such/folder.png", "No such file"),
        ("minesweeper --snapshot game.xyz", "xyz"),
        ("2048 --size 17", "from 2 to 16"),
        ("2048 --size big", "ROWSxCOLS"),
        ("2048 --target 1000", "power of two"),
        ("2048 --theme pink --snapshot a.png", "unknown theme"),
        ("2048 --music missing.ogg --snapshot a.png", "missing.ogg"),
        ("replay missing.json --gif a.gif", "missing.json"),
    ],
)
def test_bad_input_is_one_line_and_status_2(words, cause, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert (stop.value.code, cause in line) == (2, True)


def test_scores_and_replay(capsys):
    main(["scores"])
    assert "No records" in capsys.readouterr().out
    game = Game2048(2)
    player = Player(game)
    while not game.board.over:
        player.keys(game.board.legal_moves[0])
    game.save("game.json")
    main(["scores", "--snapshot", "scores.png"])
    assert capsys.readouterr().out.split()[-1] == str(game.board.score)
    main(["replay", "game.json", "--gif", "game.gif", "--snapshot", "end.png"])
    with Image.open("game.gif") as gif:
        assert gif.n_frames == game.board.turn + 1
    assert {"scores.png", "end.png"} <= set(os.listdir())


@pytest.mark.slow
def test_with_no_display_the_game_is_served_on_loopback(tmp_path):
    pytest.importorskip("playwright")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND")
    env = {key: value for key, value in os.environ.items() if key not in hidden}
    command = [sys.executable, "-m", "mplgames.game2048"]
    server = subprocess.Popen(
        command, env=env | {"PYTHONPATH": str(ROOT)}, stdout=subprocess.PIPE, text=True
    )
    with server, chromium() as browser:
        try:
            page = browser.new_page()
            page.goto(re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0])
            page.wait_for_function("() => document.querySelector('canvas')?.width > 400")
            page.wait_for_timeout(1000)
            # Whatever the start, at least one key of each opposite pair makes a move.
            for key in ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"):
                page.keyboard.press(key)
            home = tmp_path / "home"
            wait_until(lambda: any(f.read_text().count("\n") > 1 for f in home.rglob("*.json*")))
        finally:
            server.kill()
    assert resume(Board()).board.turn >= 2


def test_with_no_settings_the_last_game_comes_back(monkeypatch):
    started = []

    def run(words, play=lambda player: None):
        def show(game, snapshot):
            started.append((game.board.label, game.board.turn, game.theme.bevel))
            play(Player(game))

        monkeypatch.setattr("mplgames.toolkit.cli.choose_backend", lambda *args, **options: None)
        monkeypatch.setattr("mplgames.toolkit.cli.show_game", show)
        main(["minesweeper", *words.split()])
        return started[-1]

    run("", lambda player: (player.keys("3", "t", "t"), player.click((3, 3))))
    assert run("") == ("expert", 1, True)
    assert run("--snapshot a.png") == ("beginner", 0, False)
    assert run("--level beginner", lambda player: player.keys("3")) == ("beginner", 0, True)
    assert run("") == ("expert", 1, True)
    assert run("--seed 1") == ("beginner", 0, False)
    assert run("") == ("expert", 1, True)


@pytest.mark.parametrize(("name", "keys"), [("minesweeper", ["up", " "]), ("2048", ["up", "down"])])
def test_a_resume_adds_nothing_to_the_clock(name, keys, timers, monkeypatch):
    clocks, make_figure = [], plt.figure

    def slow_figure(*args, **options):
        timers.now += 0.5
        return make_figure(*args, **options)

    def show(game, snapshot):
        clocks.append(game.elapsed)
        if not game.history.cursor:
            Player(game).keys(*keys)
            timers.wait(2)

    monkeypatch.setattr("mplgames.core.rules.fresh_seed", lambda: 3)
    monkeypatch.setattr("matplotlib.pyplot.figure", slow_figure)
    monkeypatch.setattr("mplgames.toolkit.cli.choose_backend", lambda *args, **options: None)
    monkeypatch.setattr("mplgames.toolkit.cli.show_game", show)
    for _ in range(3):
        main([name])
    assert clocks == [0, 2, 2]


def test_the_theme_and_labels_are_stored_as_they_change(monkeypatch):
    stored = []

    def show(game, snapshot):
        player = Player(game)
        for keys in (["t"], [",", "up", "up", "right", "enter"]):
            player.keys(*keys)
            stored.append(recall(Board)[1])

    monkeypatch.setattr("mplgames.toolkit.cli.choose_backend", lambda *args, **options: None)
    monkeypatch.setattr("mplgames.toolkit.cli.show_game", show)
    main(["2048"])
    assert [(each["theme"], each["labels"]) for each in stored] == [("dark", False), ("dark", True)]


def play_with_script(monkeypatch, view, board, script):
    """Run `cli.play`, and call ``script(game)`` in place of showing the window."""
    monkeypatch.setattr(cli, "choose_backend", lambda *args, **options: None)
    monkeypatch.setattr(cli, "show_game", lambda game, snapshot: script(game))
    cli.play(view, board, cli.game_parser().parse_args([]))


def test_a_seed_decides_a_shuffle_in_init(monkeypatch):
    class Cards(Rules):
        shape = (1, 30)

        def __init__(self, *, seed=None):
            super().__init__(seed)
            self.deck = random.sample(range(30), 30)

    class CardsGame(Game):
        rules = Cards

        def codes(self, board, view):
            return [board.deck]

        def look(self, code):
            return Look("white")

    shown = []
    for seed in (1, 1, 2):
        board = cli.new_board(Cards, seed=seed)
        board.jokers = 2
        play_with_script(monkeypatch, CardsGame, board, lambda game: shown.append(game.board))
    assert shown[0].deck == shown[1].deck != shown[2].deck
    assert [board.jokers for board in shown] == [2, 2, 2]  # the script's own set-up is kept


def test_a_resumed_game_says_that_it_had_help(monkeypatch):
    def move_with_help(game):
        game.play("move", game.board.legal_moves[0])
        game.note_help("a hint")

    words = []
    play_with_script(monkeypatch, Game2048, Board(), move_with_help)
    play_with_script(monkeypatch, Game2048, Board(), lambda game: words.append(Player(game).words))
    assert words[0].startswith("Here is your unfinished game.")
    assert words[0].endswith("It sets no record, because it used a hint.")


def test_the_last_settings_are_written_once_the_disk_has_room(monkeypatch):
    def change_size_on_a_full_disk(game):
        with monkeypatch.context() as patch:
            patch.setattr(cli, "remember", lambda board, options: False)
            game.new_game(size=5)
        before = recall(Board)[0]
        game.play("move", game.board.legal_moves[0])
        assert before != recall(Board)[0] == game.board.settings

    play_with_script(monkeypatch, Game2048, Board(), change_size_on_a_full_disk)
